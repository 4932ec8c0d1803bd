//! The story that a brief tells of a journal, and where it says that the work stands.

use crate::sandbox::{Sandbox, assert_says};

/// The solo agent `billing`, whose journal has an entry for each of these turns.
fn with_turns<S: AsRef<str>>(turns: impl IntoIterator<Item = S>) -> Sandbox {
    let sandbox = Sandbox::with_team();
    let entry = |(index, turn): (usize, S)| {
        let steps: String = turn.as_ref().lines().map(|step| format!("- {}\n", step.trim())).collect();
        let (hour, minute, second) = (index / 3_600, index / 60 % 60, index % 60);
        format!("### 2027-02-03T{hour:02}:{minute:02}:{second:02}Z — turn\n{steps}\n")
    };
    sandbox
        .edit("billing/journal/2027-02/03.md", turns.into_iter().enumerate().map(entry).collect::<String>());
    sandbox.ok("save");
    sandbox
}

fn brief_of(turns: &[&str]) -> String {
    with_turns(turns).ok("brief billing")
}

fn standing(brief: &str) -> &str {
    brief.split_once("## Where it stands\n").map_or("", |(_, standing)| standing)
}

#[track_caller]
fn assert_lacks(brief: &str, parts: &[&str]) {
    let present: Vec<&&str> = parts.iter().filter(|part| brief.contains(**part)).collect();
    assert!(present.is_empty(), "{present:?} in\n{brief}");
}

/// Seeded sentences from a few dozen made-up words: talk that fills the room and soon says nothing new.
struct Chatter {
    random: fastrand::Rng,
    syllables: Vec<&'static str>,
    space: &'static str,
    stop: &'static str,
}

impl Chatter {
    fn latin() -> Self {
        let syllables = "ba ko li mu ne ra si to".split(' ').collect();
        Self { random: fastrand::Rng::with_seed(1), syllables, space: " ", stop: ". " }
    }

    fn japanese() -> Self {
        let syllables = "画面 の 表示 を 変更 して 設定 が".split(' ').collect();
        Self { random: fastrand::Rng::with_seed(1), syllables, space: "", stop: "。" }
    }

    fn word(&mut self) -> String {
        let length = self.random.usize(1..=2);
        (0..length).map(|_| self.syllables[self.random.usize(..self.syllables.len())]).collect()
    }

    fn sentences(&mut self, count: usize) -> String {
        let sentence = |_| (0..14).map(|_| self.word()).collect::<Vec<_>>().join(self.space) + self.stop;
        (0..count).map(sentence).collect()
    }

    /// A request, a remark and an answer, with `fact` in the middle of the answer.
    fn turn(&mut self, request: &str, fact: &str) -> String {
        let [remark, before, after] = [4, 3, 8].map(|count| self.sentences(count));
        format!("User: {request}\nSaid: {remark}\nAnswer: {before} ⏎ {fact} ⏎ {after}")
    }
}

#[test]
fn a_short_session_is_told_in_full_and_stays_short() {
    let brief = brief_of(&[
        "User: Refunds are paid twice. Find out why.
         Said: Let me look at the handler.
         Ran: grep -rn refund src
         Ran: cargo test refunds 2>&1 | tail
         Error: test pays_once ... FAILED ⏎ left: 2, right: 1
         Answer: **The cause:** a retry makes a new key. Two ways out: ⏎ 1. Key by order id ⏎ 2. Lock the row ⏎ Which one?",
        "User: do 1
         Edited: src/refund.rs (in key_of)
         Ran: cargo test
         Ran: git commit -am 'Key refunds by order' && git push
         Committed: 3f2a9c1 Key refunds by order
         Answer: A retry now reuses its key.",
        "User: Now the monthly close.
         Edited: src/close.rs
         Ran: cargo run --bin gateway (in the background)
         Ran: cargo test close (failed)
         Error: error[E0425]: cannot find value `period`
         Said: The period is no longer passed in. I'll read it from the ledger.",
    ]);
    insta::assert_snapshot!(brief);
}

/// A small version of the exam in docs/brief.md. Each fact lies in the middle of a long answer, in a session
/// that is several times as long as the brief. Cutting each answer short, or keeping the end, would lose them.
#[test]
fn a_brief_answers_what_a_colleague_must_know_in_any_language() {
    let english = [
        "The duplicate payments happen because the gateway retries after thirty seconds with another key.",
        "Locking the whole table was tried and dropped, since checkout stalled behind nightly exports.",
        "Amounts remain integers throughout, as floating arithmetic drifted across twelve currencies.",
        "Staging still rejects webhooks whose signature header arrives lowercased.",
    ];
    let german = [
        "Die doppelten Zahlungen entstehen, weil das Gateway nach dreißig Sekunden erneut sendet.",
        "Eine Sperre der ganzen Tabelle wurde verworfen, da die Kasse hinter nächtlichen Exporten wartete.",
        "Beträge bleiben ganzzahlig, denn Gleitkommazahlen wichen über zwölf Währungen hinweg ab.",
        "Die Testumgebung lehnt weiterhin Webhooks ab, deren Signatur kleingeschrieben ankommt.",
    ];
    let japanese = [
        "二重決済の原因は、決済代行が三十秒後に別の識別子で再送することでした。",
        "台帳全体の排他制御は、夜間出力で会計処理が停止したため却下しました。",
        "浮動小数点演算では通貨換算に誤差が出るので、金額は整数のままです。",
        "検証環境は、署名が小文字で届く通知を依然として拒否します。",
    ];
    for (facts, mut chatter, turns) in
        [(english, Chatter::latin(), 40), (german, Chatter::latin(), 40), (japanese, Chatter::japanese(), 60)]
    {
        let turn = |turn: usize| {
            let fact = facts.get(turn / 10).filter(|_| turn % 10 == 5).unwrap_or(&"");
            chatter.turn(&format!("Case {turn}"), fact)
        };
        let brief = with_turns((0..turns).map(turn)).ok("brief billing --budget 6000");
        assert!(brief.chars().count() <= 6_000);
        assert_says(&brief, &facts);
        assert_says(&brief, &["- User: Case 0\n", "- User: Case 15\n  You: ", "`atwz recall QUESTION`"]);
    }
}

#[test]
fn a_bare_answer_comes_with_what_it_answered() {
    let mut chatter = Chatter::latin();
    let options = "1. ba ko li ba ko li ba ko li ⏎ 2. li ko ba li ko ba li ko ba";
    let mut turns = vec![
        format!("User: Plan it\nAnswer: {} ⏎ {options} ⏎ {}", chatter.sentences(20), chatter.sentences(20)),
        format!(
            "User: do 2\nAnswer: {} ⏎ Ba ba ko ko li li mu mu ne ne ra ra si si to to ba ko li mu?",
            chatter.sentences(30)
        ),
        "User: ja".to_owned(),
    ];
    turns.extend((0..10).map(|turn| chatter.turn(&format!("Case {turn}"), "")));
    let brief = with_turns(turns).ok("brief billing --budget 4000");
    assert_says(&brief, &["2. li ko ba li ko ba", "- User: do 2\n", "to to ba ko li mu?\n- User: ja\n"]);
    assert_lacks(&brief, &["1. ba ko li"]);
}

#[test]
fn a_pasted_log_is_cut_to_its_point() {
    let lines = |from: usize| {
        (from..from + 150).map(|n| format!("Compiling part{n} v0.{n}.0 ⏎ ")).collect::<String>()
    };
    let log = format!("{}error: linker `cc` not found ⏎ {}", lines(0), lines(150));
    let brief =
        brief_of(&[&format!("User: CI is red: ⏎ {log}Can you mend it without a new image?\nAnswer: Yes.")]);
    assert_says(
        &brief,
        &["CI is red: … error: linker `cc` not found … Can you mend it without a new image?"],
    );
    assert_lacks(&brief, &["Compiling"]);
}

#[test]
fn a_failure_is_open_until_a_check_as_wide_passes() {
    let after = |steps: &str| {
        let failed = "User: Mend it\nRan: cargo test -p refunds (failed)\nError: pays_once FAILED";
        standing(&brief_of(&[&format!("{failed}\n{steps}")])).to_owned()
    };
    let open = "Fails now: `cargo test -p refunds`: pays_once FAILED";
    assert_says(&after("Ran: cargo test -p refunds rounds_down\nRan: cargo clippy"), &[open]);
    assert_lacks(&after("Ran: cargo test -p refunds pays_once\nAnswer: It was flaky."), &["Fails now"]);
    let edited = after("Edited: src/refund.rs");
    assert_says(&edited, &["not run again", "pays_once", "Not verified", "refund.rs"]);
    assert_lacks(&edited, &["Fails now"]);
    assert_lacks(
        &after("Edited: src/refund.rs\nRan: cargo test -q\nAnswer: Done."),
        &["pays_once", "Not verified"],
    );
}

#[test]
fn a_withdrawn_turn_leaves_every_part_of_the_brief() {
    let brief = brief_of(&[
        "User: Add a cache\nTasks: [ ] Evict by age\nRan: make test (failed)\nError: stale entry\nAnswer: Begun.",
        "User: WRONG way\nTasks: [ ] WRONG task\nEdited: WRONG.rs\nRan: make WRONG\nRan: make test
         Committed: 3f2a9c1 WRONG\nAnswer: WRONG answer.",
        "Requests taken back: 1\nUser: Use plain files",
    ]);
    assert_lacks(&brief, &["WRONG", "left out)"]);
    assert_says(&brief, &["Add a cache", "Use plain files", "Evict by age", "Fails now: `make test`"]);
}

#[test]
fn a_line_of_5000_turns_keeps_its_goal_its_rules_and_its_end() {
    let mut chatter = Chatter::latin();
    let turn = |turn: usize| match turn {
        0 => "User: Port the ledger to the new API".to_owned(),
        900 => "User: Never rename the exported columns, accounting imports them".to_owned(),
        _ => format!("User: Case {turn}\nAnswer: {}", chatter.sentences(1)),
    };
    let sandbox = with_turns((0..5_000).map(turn));
    let brief = sandbox.ok("brief billing");
    assert!(brief.chars().count() <= 9_500);
    assert_says(
        &brief,
        &["Port the ledger", "Never rename", "requests left out)", "- User: Case 4999\n  You: "],
    );

    let cache = sandbox.dir.join(".git/atwz/private/digests");
    let sizes = cache.read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!((1..400_000).contains(&sizes.sum::<u64>()));
    assert_eq!(sandbox.ok("brief billing"), brief);
}

#[test]
fn a_lead_hears_the_latest_from_each_teammate() {
    let mut chatter = Chatter::latin();
    let mut turns = vec!["User: Ship the release".to_owned()];
    turns.push(format!(
        "Report of docs: The manual is finished and needs a review. {}",
        chatter.sentences(20)
    ));
    for round in 0..30 {
        for name in ["api", "ui"] {
            turns.push(format!("From {name}: Round {round} of {name} is merged. {}", chatter.sentences(20)));
        }
    }
    let brief = with_turns(turns).ok("brief billing");
    let reports =
        ["From docs: The manual is finished", "From api: Round 29 of api", "From ui: Round 29 of ui"];
    assert_says(&brief, &reports);
}

#[test]
fn a_summary_stands_in_for_the_talk_that_is_gone() {
    let brief = brief_of(&["Summary: The gateway retries after thirty seconds.\nUser: Carry on"]);
    assert_says(&brief, &["summary up to here: The gateway retries after thirty seconds."]);
}

#[test]
fn a_command_that_only_looks_is_told_for_as_long_as_it_runs() {
    let begun = "User: Watch the gateway.\nRan: ls logs\nRan: tail -f gateway.log (outcome unknown)";
    let brief = brief_of(&[begun]);
    assert_says(standing(&brief), &["Was running: tail -f gateway.log (outcome unknown)"]);
    assert_lacks(&brief, &["ls logs"]);
    assert_lacks(&brief_of(&[begun, "Ended: tail -f gateway.log\nAnswer: It is quiet."]), &["tail -f"]);
}

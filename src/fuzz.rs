//! What must hold of each parser on any input. `.ci/fuzz/` looks for counterexamples, and those
//! that it found are kept in `fixtures/fuzz/`.

use std::sync::LazyLock;

use crate::clients;
use crate::format::document::{DocumentFile, DocumentStatus, edit};
use crate::format::lists::{promises, tasks};
use crate::format::redact::Redactor;
use crate::format::team::roster::RosterFile;
use crate::format::time::Edge;
use crate::format::{Checkpoint, Decision, Name, Stamp, Time, When, ZonePath, merge, text};
use crate::sealed::Key;

/// Checks one parser, by its name, on one input.
pub fn check(parser: &str, input: &[u8]) {
    match parser {
        "checkpoint" => checkpoint(input),
        "document" => document(input),
        "roster" => roster(input),
        "transcript" => clients::fuzz::transcript("claude", input),
        "codex" | "gemini" => clients::fuzz::transcript(parser, input),
        "opencode" => clients::fuzz::database(input),
        "hook" => clients::fuzz::hook_input(input),
        "sealed" => sealed(input),
        "when" => drop(When::parse(&String::from_utf8_lossy(input), Edge::End, &now())),
        _ => panic!("there is no parser called {parser}"),
    }
}

fn now() -> Time {
    Time::parse_from_rfc3339("2027-02-03T09:15:00+09:00").expect("a valid time")
}

fn checkpoint(input: &[u8]) {
    let Ok(read) = Checkpoint::read(input) else { return };
    let name = Name::parse("billing").expect("a valid name");
    let _ = (read.headline(), read.files(), read.blockers(), Redactor::default().redact(input));
    let _ = (promises::parse(&text::decode(input)), tasks::open(&text::decode(input)));
    for choice in read.decisions() {
        let decision = Decision::new(&name, choice, now());
        let kept = Decision::all_in(&decision.entry().render(), &name);
        assert_eq!(
            kept.iter().map(|kept| kept.key()).collect::<Vec<_>>(),
            [decision.key()],
            "a decision changed on record"
        );
    }
    // Whatever a checkpoint holds, an update gets through to the next reader.
    let mut updated = read;
    updated.update(Checkpoint::parse("## Cross-Session Notes\nStill here."));
    let file = updated.render(&name, &Stamp { at: now(), trigger: "manual".into(), ..Stamp::default() });
    let reread = Checkpoint::parse(&file);
    assert!(
        reread.sections().any(|section| section.standard && section.body.contains("Still here.")),
        "an update was lost"
    );
    assert_eq!(reread.part_b, updated.part_b, "Part B changed");
}

fn document(input: &[u8]) {
    let parse =
        |bytes: &[u8]| DocumentFile::parse("Shop_TASK_20270203_0915_rates.md", bytes, *now().offset());
    let before = parse(input);
    if before.flaw.is_none() {
        let after = parse(&edit::set_status(input, DocumentStatus::Resolved));
        assert_eq!(after.status, DocumentStatus::Resolved, "the status was not set");
        assert_eq!(
            (&after.from, after.to, after.subject),
            (&before.from, before.to, before.subject),
            "more than the status changed"
        );
        let after = parse(&edit::set_names(input, "to", &["Store".into()]));
        assert_eq!(after.to, ["Store"], "the recipient was not set");
        assert_eq!(
            (after.from, after.status),
            (before.from, before.status),
            "more than the recipient changed"
        );
    }
}

fn roster(input: &[u8]) {
    let Ok(read) = RosterFile::parse(input) else { return };
    let file = read.render(now());
    let reread = RosterFile::parse(file.as_bytes()).expect("a roster that we wrote");
    let names = |roster: &RosterFile| {
        roster.members.iter().map(|member| member.name().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(&reread), names(&read), "a member was lost");
    let path = ZonePath::root().join("shop_team/TEAMMATE_INFO.json");
    merge::file(&path, None, input, RosterFile::new("shop_team", "shop").render(now()).as_bytes());
}

/// Anybody who can push can put these bytes where a sealed part is expected, or change some of one.
fn sealed(input: &[u8]) {
    const PLAIN: &[u8] = b"What was said";
    static GENUINE: LazyLock<(Key, Vec<u8>)> = LazyLock::new(|| {
        let (key, mut sealed) = (Key::generate("owner".into(), "six words").expect("a key"), Vec::new());
        key.seal(PLAIN, &mut sealed).expect("a sealed file");
        (key, sealed)
    });
    let (key, genuine) = &*GENUINE;
    let mut changed = genuine.clone();
    for [high, low, mask] in input.as_chunks().0.iter().take(4) {
        changed[usize::from(u16::from_be_bytes([*high, *low])) % genuine.len()] ^= mask;
    }
    for file in [input, &changed, &genuine[..genuine.len().min(input.len())]] {
        let mut plain = Vec::new();
        let is_open = key.open(file, &mut plain).expect("damage is no failure to read");
        assert_eq!(is_open, file == genuine, "only what the key sealed opens");
        assert!(!is_open || plain == PLAIN);
    }
}

#[cfg(test)]
#[test]
fn every_input_that_once_broke_a_parser_passes() {
    use std::fs;

    for parser in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/fuzz")).unwrap().map(Result::unwrap)
    {
        for input in fs::read_dir(parser.path()).unwrap().map(Result::unwrap) {
            println!("{}", input.path().display());
            check(parser.file_name().to_str().unwrap(), &fs::read(input.path()).unwrap());
        }
    }
}

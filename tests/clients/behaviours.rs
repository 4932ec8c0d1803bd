//! One standard for every client: the table in `docs/clients.md`, with a test for each row.

use std::path::PathBuf;
use std::{fs, panic};

use super::stand_ins::Form::{self, *};
use super::stand_ins::{Ending, StandIn};
use crate::sandbox::{Sandbox, assert_says};

const CODE: &str =
    "def refund_once(order_identifier):\n    return ledger.reverse_entries(order_identifier)\n";

/// Each row names its test, says what holds, and lists the clients in which the case cannot arise.
macro_rules! behaviours {
    ($($test:ident: $title:literal, not in $lacking:expr;)*) => {
        const TABLE: &[(&str, &[Form])] = &[$(($title, &$lacking)),*];

        mod in_every_client {
            use super::*;
            $(#[test]
            fn $test() {
                run(super::$test, &$lacking);
            })*
        }
    };
}

behaviours! {
    a_lookalike_is_the_users: "A prompt is the user's, whatever it looks like", not in [];
    the_clients_words_are_left_out: "An editor's selection and the client's nudges are left out", not in [];
    a_users_command_is_kept: "A command that the user ran is kept as theirs, without its output", not in [];
    a_goal_is_a_request: "A goal is a request", not in [Gemini, OpenCode1];
    a_plan_is_kept: "A plan is kept", not in [OpenCode2];
    an_answer_is_kept: "A question is kept with the user's answer", not in [];
    a_declined_command_is_refused: "A declined command counts as refused", not in [];
    an_objection_is_kept: "The user's reason for refusing is kept", not in [Codex, CodexLegacy, Gemini];
    an_outcome_is_true: "A command is done, failed with its error, killed, timed out or unknown", not in [];
    a_background_command_is_marked: "A command that goes on in the background is marked", not in [OpenCode1];
    an_edit_is_traced: "An edit has its path in the repository, from any worktree", not in [];
    a_move_names_both_files: "A patch that moves a file names both paths", not in [Claude, Gemini];
    a_subagents_work_is_kept: "A subagent's edits, report and tokens are its parent's", not in [];
    a_compaction_repeats_nothing: "A compaction leaves its summary, and repeats nothing", not in [];
    a_rewind_withdraws: "A request that was rewound stays in the journal and leaves the brief", not in [];
    a_fork_inherits: "A fork inherits its origin, and counts no token twice", not in [Gemini];
    a_fork_forgets_too: "A fork does not bring back what was forgotten", not in [Gemini];
    growth_repeats_nothing: "A session that is read as it grows has each step once", not in [];
    a_moved_project_is_found: "A session is found after its project was moved and linked", not in [];
    the_unknown_is_named: "A record of an unknown type is counted and named", not in [];
}

struct Case {
    project: Sandbox,
    form: Form,
    session: Box<dyn StandIn>,
}

fn run(behaviour: fn(&mut Case), lacking: &[Form]) {
    let fails_in = |form: &Form| {
        println!("in {form:?}");
        let attempt = panic::catch_unwind(|| {
            let project = Sandbox::new();
            behaviour(&mut Case { session: form.start(&project), project, form: *form });
        });
        attempt.is_err()
    };
    let failed: Vec<Form> =
        Form::ALL.into_iter().filter(|form| !lacking.contains(form)).filter(fails_in).collect();
    assert_eq!(failed, [], "it does not hold in these");
}

impl Case {
    /// Every journal, after an import.
    fn imported(&self) -> String {
        self.project.ok("import --sessions");
        self.project.recorded()
    }

    fn brief(&self, session: &str) -> String {
        self.project.ok(&format!("brief {session}"))
    }

    fn tokens(&self) -> u64 {
        let sessions = self.project.json("sessions");
        sessions.as_array().unwrap().iter().filter_map(|session| session["tokens"].as_u64()).sum()
    }

    fn path(&self, file: &str) -> PathBuf {
        self.project.dir.join(file)
    }

    /// Commits `CODE` as that file, and asks which request its lines came of.
    fn why(&self, file: &str) -> String {
        self.project.write(file, CODE);
        self.project.git(&format!("add {file}"));
        self.project.git("commit -qm Refunds");
        self.project.ok(&format!("why {file}:2"))
    }
}

#[track_caller]
pub fn assert_once(text: &str, parts: &[&str]) {
    for part in parts {
        assert_eq!(text.matches(part).count(), 1, "{part} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part} in:\n{text}");
    }
}

#[test]
fn the_manual_shows_this_table() {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/clients.md")).unwrap();
    // A cell says `run` where a scenario of `tests/client` shows it on the real client too.
    let manual = manual.replace("| run ", "| yes ");
    for (title, lacking) in TABLE {
        let cells = Form::ALL.map(|form| if lacking.contains(&form) { "–" } else { "yes" });
        assert_once(&manual, &[&format!("| {title} | {} |", cells.join(" | "))]);
    }
}

fn a_lookalike_is_the_users(case: &mut Case) {
    let prompts = [
        "/api/refunds returns 500",
        "<command-line> flags are ignored",
        "System: Debian 12, with 2 GB",
        "\"Pending\" is wrong, it must say \"Paid\"",
        "I ran the following shell command: make",
        "Rename the heading ## My request for Codex: in the template",
        "<state_snapshot> is no valid tag here",
    ];
    prompts.iter().for_each(|prompt| case.session.turn(prompt));
    let journal = case.imported();
    prompts.iter().for_each(|prompt| assert_once(&journal, &[&format!("- User: {prompt}")]));
}

fn the_clients_words_are_left_out(case: &mut Case) {
    case.session.prompt_from_editor("Round the tax down", "let SELECTED = 1;");
    case.session.nudge("NUDGED to go on");
    case.session.answer("Done.", 100);
    let journal = case.imported();
    assert_once(&journal, &["- User: ", "- User: Round the tax down\n"]);
    assert_lacks(&case.project.record_git("log -p"), &["SELECTED", "NUDGED"]);
}

fn a_users_command_is_kept(case: &mut Case) {
    case.session.turn("Why is the export empty?");
    case.session.run_as_user("cat customers.csv", "FIRST-ROW");
    let journal = case.imported();
    assert_once(&journal, &["- User: ", "cat customers.csv", "- Ran by the user: cat customers.csv\n"]);
    assert_lacks(&journal, &["FIRST-ROW"]);
    assert_ne!(case.project.json("sessions")[0]["mid_turn"], true);
}

fn a_goal_is_a_request(case: &mut Case) {
    case.session.set_goal("Port the ledger");
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["- User: ", "Port the ledger"]);
    assert_says(&case.brief(&case.session.id()), &["Port the ledger"]);
}

fn a_plan_is_kept(case: &mut Case) {
    case.session.prompt("Design the cache");
    case.session.plan("# Cache\n1. Evict by age");
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["- Plan: # Cache", "Evict by age"]);
}

fn an_answer_is_kept(case: &mut Case) {
    case.session.prompt("Design the cache");
    case.session.ask("Which store?", "Plain files");
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["- Asked: Which store?\n- User, answering: Plain files\n"]);
}

fn a_declined_command_is_refused(case: &mut Case) {
    case.session.prompt("Clean up");
    case.session.run("dropdb ledger", Ending::Declined("Never drop that"));
    assert_once(&case.imported(), &["dropdb", "- Refused: dropdb ledger\n"]);
}

fn an_objection_is_kept(case: &mut Case) {
    a_declined_command_is_refused(case);
    assert_once(&case.project.recorded(), &["- User, refusing: Never drop that\n"]);
}

fn an_outcome_is_true(case: &mut Case) {
    case.session.prompt("Build it");
    let commands = [
        ("make one", Ending::Exit(0, "ALL-IS-WELL"), "\n"),
        (
            "make two",
            Ending::Exit(2, "error: cannot find tax.h"),
            " (failed)\n- Error: error: cannot find tax.h\n",
        ),
        ("make three", Ending::Killed, " (killed)\n"),
        ("make four", Ending::TimedOut, " (timed out)\n"),
        ("make five", Ending::Never, " (outcome unknown)\n"),
    ];
    commands.iter().for_each(|(command, ending, _)| case.session.run(command, *ending));
    let journal = case.imported();
    for (command, _, mark) in commands {
        assert_once(&journal, &[command, &format!("- Ran: {command}{mark}")]);
    }
    assert_lacks(&journal, &["ALL-IS-WELL"]);
}

fn a_background_command_is_marked(case: &mut Case) {
    case.session.prompt("Serve it");
    case.session.run("make serve", Ending::Background);
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["make serve", "- Ran: make serve (in the background)\n"]);
}

fn an_edit_is_traced(case: &mut Case) {
    let there = case.project.beside("refunds");
    case.project.git(&format!("worktree add -q {}", there.dir.display()));
    case.session.prompt("Add refunds");
    case.session.create(&there.dir.join("src/refund.py"), CODE);
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["refund.py", "- Edited: src/refund.py"]);
    assert_says(&case.why("src/refund.py"), &["Add refunds"]);
}

fn a_move_names_both_files(case: &mut Case) {
    case.session.prompt("Rename it");
    case.session.rename(&case.path("old.py"), &case.path("new.py"), CODE);
    case.session.answer("Done.", 100);
    assert_once(&case.imported(), &["- Edited: old.py\n", "- Edited: new.py (in refund_once)"]);
    assert_says(&case.why("new.py"), &["Rename it"]);
}

fn a_subagents_work_is_kept(case: &mut Case) {
    case.session.prompt("Add refunds");
    case.session.delegate(&case.path("refund.py"), CODE, 40, "The ledger needs a key");
    case.session.answer("Refunds are in.", 100);
    let journal = case.imported();
    assert_once(&journal, &["- User: ", "- Spawned: ", "- Edited: refund.py", "- Report of ", "needs a key"]);
    assert_once(&journal, &["- Answer: Refunds are in."]);
    assert_eq!((case.project.json("sessions").as_array().unwrap().len(), case.tokens()), (1, 140));
    assert_says(&case.why("refund.py"), &["Add refunds"]);
}

fn a_compaction_repeats_nothing(case: &mut Case) {
    case.session.turn("Port the ledger");
    case.session.compact("Half is done");
    case.session.turn("Add an index");
    assert_once(&case.imported(), &["Port the ledger", "- Summary: Half is done\n", "Add an index"]);
}

fn a_rewind_withdraws(case: &mut Case) {
    case.session.turn("Port the ledger");
    for withdrawn in ["Drop the table", "Drop the schema"] {
        case.session.turn(withdrawn);
        case.imported();
        case.session.rewind();
    }
    case.session.turn("Add an index");
    assert_once(&case.imported(), &["Port the ledger", "Drop the table", "Drop the schema", "Add an index"]);
    let brief = case.brief(&case.session.id());
    assert_says(&brief, &["Port the ledger", "Add an index"]);
    assert_lacks(&brief, &["Drop the"]);
}

fn a_fork_inherits(case: &mut Case) {
    case.session.turn("Port the ledger");
    case.imported();
    let mut fork = case.session.fork();
    case.session.turn("Drop the table");
    fork.turn("Add an index");
    assert_once(&case.imported(), &["Port the ledger", "Drop the table", "Add an index"]);
    assert_eq!(case.tokens(), 300);
    let brief = case.brief(&fork.id());
    assert_says(&brief, &["Port the ledger", "Add an index"]);
    assert_lacks(&brief, &["Drop the table"]);
}

fn a_fork_forgets_too(case: &mut Case) {
    case.session.turn("PRIVATE words");
    case.imported();
    case.project.ok(&format!("forget {} --yes", case.session.id()));
    case.session.fork().turn("Add an index");
    assert_once(&case.imported(), &["Add an index"]);
    assert_lacks(&case.project.record_git("log -p --all"), &["PRIVATE"]);
}

fn growth_repeats_nothing(case: &mut Case) {
    let file = case.path("refund.py");
    type Growth<'a> = &'a dyn Fn(&mut dyn StandIn);
    let events: [Growth; 6] = [
        &|session| session.prompt("Add refunds"),
        &|session| session.run("make one", Ending::Exit(2, "")),
        &|session| session.delegate(&file, CODE, 40, "The ledger needs a key"),
        &|session| session.run("make two", Ending::Never),
        &|session| session.turn("Go on"),
        &|session| session.compact("Half is done"),
    ];
    for event in events {
        event(&mut *case.session);
        case.project.ok("import --sessions");
    }
    let steps = ["Add refunds", "make one", "refund.py", "needs a key", "make two", "Go on", "Half is done"];
    assert_once(&case.project.recorded(), &steps);
    assert_eq!(case.tokens(), 140);
}

fn a_moved_project_is_found(case: &mut Case) {
    case.form.start(&case.project.beside("project-two")).turn("Elsewhere");
    case.session.turn("Tidy the manual");
    let moved = case.project.beside("moved");
    fs::remove_dir(&moved.dir).unwrap();
    case.project.wait_for_upkeep();
    fs::rename(&case.project.dir, &moved.dir).unwrap();
    moved.command("ln").arg("-s").args([&moved.dir, &case.project.dir]).status().unwrap();
    case.project = moved;
    assert_once(&case.imported(), &["- User: ", "Tidy the manual"]);
}

fn the_unknown_is_named(case: &mut Case) {
    case.session.turn("Tidy the manual");
    case.session.write_unknown("hologram");
    let told = case.project.run("import --sessions", "");
    assert_says(&String::from_utf8([told.stdout, told.stderr].concat()).unwrap(), &["hologram"]);
    assert_once(&case.project.recorded(), &["Tidy the manual"]);
}

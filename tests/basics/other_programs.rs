//! What editors, shells and git do to the working files while atwz is at work.

use std::fs::{self, File};
use std::io::Write;

use crate::sandbox::{Sandbox, assert_says};

fn is_stored(sandbox: &Sandbox, path: &str) -> bool {
    sandbox.stored_paths().iter().any(|stored| stored == path)
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_comes_after_a_save_is_kept() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/results.md", "first run\n");
    sandbox.ok("save");
    let mut command = File::create(sandbox.zone_path("billing/results.md")).unwrap();
    assert_eq!(sandbox.notes("save", ""), "");
    command.write_all(b"second run\n").unwrap();
    sandbox.ok("save");
    assert_eq!(sandbox.stored("billing/results.md"), "second run\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_is_being_written_catches_up_once_it_is_closed() {
    let sandbox = Sandbox::with_team();
    let mut command = File::options().append(true).open(sandbox.zone_path("billing/notes.md")).unwrap();
    command.write_all(b"early\n").unwrap();
    assert_says(&sandbox.notes("note Noted --as billing", ""), &["is writing", "billing/notes.md"]);
    assert_eq!(sandbox.notes("note Other --as shop", ""), "", "it is said once");
    command.write_all(b"late\n").unwrap();
    sandbox.ok("save");
    assert_says(&sandbox.stored("billing/notes.md"), &["early", "Noted", "late"]);
    drop(command);
    // The harness starts processes on other threads, and each holds the file until it has started.
    assert!((0..50).any(|round| {
        sandbox.ok(&format!("note Round{round} --as shop"));
        sandbox.working("billing/notes.md") == sandbox.stored("billing/notes.md")
    }));
}

#[test]
#[cfg(target_os = "linux")]
fn output_follows_its_workstation_to_a_new_name() {
    let sandbox = Sandbox::with_team();
    let mut command = File::create(sandbox.zone_path("billing/run.txt")).unwrap();
    command.write_all(b"early\n").unwrap();
    sandbox.ok("rename billing invoices");
    command.write_all(b"late\n").unwrap();
    sandbox.ok("save");
    assert_eq!(sandbox.stored("invoices/run.txt"), "early\nlate\n");
}

#[test]
fn temporary_files_are_not_saved() {
    let sandbox = Sandbox::with_team();
    let temporary = [
        "notes.md.tmp.42.1800",
        "plan.md~",
        "sedA1b2C3",
        ".plan.md.swo",
        "tmp.a1B2c3D4e5",
        "tmpk3_x9q1z",
        "__pycache__/a.pyc",
    ];
    let lasting = ["sediments", "sedate.md", "tmp-notes.md", "template.md", "tmp/kept.md"];
    for name in temporary.iter().chain(&lasting) {
        sandbox.edit(&format!("billing/{name}"), format!("in {name}\n"));
    }
    assert_eq!(sandbox.notes("save", ""), "");
    for name in temporary.iter().chain(&lasting) {
        assert_eq!(is_stored(&sandbox, &format!("billing/{name}")), lasting.contains(name), "{name}");
    }
}

#[test]
fn a_draft_of_any_name_is_gone_once_it_has_replaced_its_file() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/notes.next", "# Notes\nRewritten.\n");
    sandbox.ok("save");
    fs::rename(sandbox.zone_path("billing/notes.next"), sandbox.zone_path("billing/notes.md")).unwrap();
    sandbox.ok("save");
    assert_says(&sandbox.stored("billing/notes.md"), &["Rewritten."]);
    assert!(!sandbox.zone_path("billing/notes.next").exists() && !is_stored(&sandbox, "billing/notes.next"));
}

#[test]
fn a_gitignore_leaves_out_what_it_would_for_git() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/kept.log", "saved before the rule\n");
    sandbox.ok("save");
    sandbox.edit(
        "billing/.gitignore",
        "\u{feff}*.log\r\n!final.log\r\n/data/\r\n!data/one.csv\r\n!wanted.tmp\r\n",
    );
    sandbox.edit("billing/runs/.gitignore", "!*.log\nbig-*\n");
    let names =
        ["a.log", "final.log", "data/one.csv", "runs/b.log", "runs/big-1", "runs/data/two.csv", "wanted.tmp"];
    let oracle = sandbox.beside("oracle");
    oracle.git("init -q");
    for name in names {
        sandbox.edit(&format!("billing/{name}"), name);
        oracle.write(name, name);
    }
    for rules in [".gitignore", "runs/.gitignore"] {
        oracle.write(rules, sandbox.working(&format!("billing/{rules}")));
    }
    sandbox.edit("billing/kept.log", "and after it\n");
    sandbox.ok("save");
    let for_git = oracle.git("ls-files --others --exclude-standard");
    for name in names {
        assert_eq!(
            is_stored(&sandbox, &format!("billing/{name}")),
            for_git.lines().any(|it| it == name),
            "{name}"
        );
    }
    assert_eq!(sandbox.stored("billing/kept.log"), "and after it\n");
    assert_says(&sandbox.notes("save billing/a.log", ""), &["billing/.gitignore names it"]);
}

#[test]
fn a_gitignore_of_everything_hides_none_of_atwzs_files() {
    let sandbox = Sandbox::with_team();
    sandbox.edit(".gitignore", "*\n");
    sandbox.edit("billing/.gitignore", "*\n");
    sandbox.edit("billing/working-context.md", "## Goal\nChase invoices.\n");
    sandbox.edit("shop_team/plan.md", "Open in May.\n");
    sandbox.ok("save");
    assert!(is_stored(&sandbox, "billing/working-context.md") && is_stored(&sandbox, "shop_team/plan.md"));
}

#[test]
fn a_stash_of_the_zone_does_not_rewind_it() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Goal\nThe old goal.");
    sandbox.ok("note 'The old note' --as billing");
    sandbox.git("stash -aq");
    for round in 0..10 {
        sandbox.checkpoint("billing", &format!("## Goal\nThe new goal, {round}."));
    }
    sandbox.ok("note 'The new note' --as billing");
    sandbox.git("clean -fdxq");
    sandbox.git("stash pop -q");
    assert_says(
        &sandbox.notes("save", ""),
        &["atwz settle billing/notes.md", "working-context.md was an old copy"],
    );
    assert_says(&sandbox.working("billing/working-context.md"), &["The new goal, 9."]);
    sandbox.ok("settle billing/notes.md --keep other");
    assert_says(&sandbox.working("billing/notes.md"), &["The old note", "The new note"]);
}

#[test]
fn a_stale_buffer_with_an_edit_of_its_own_loses_neither() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("task add 'Send the totals' --as billing");
    let buffer = sandbox.working("billing/TODO.md");
    sandbox.ok("task add 'Chase the late payers' --as billing");
    sandbox.ok("task add 'Close the quarter' --as billing");
    sandbox.edit("billing/TODO.md", format!("{buffer}- [ ] Buy stamps\n"));
    assert_says(&sandbox.notes("save", ""), &["billing/TODO.md lost its latest changes"]);
    sandbox.ok("settle billing/TODO.md --keep other");
    assert_says(&sandbox.ok("task list --as billing"), &["totals", "Buy stamps", "late payers", "quarter"]);
}

#[test]
fn ordinary_edits_of_the_latest_lines_pass_without_a_word() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("task add 'Send the totls to finance' --as billing");
    for (from, to) in [("totls", "totals"), ("[ ] Send", "[x] Send"), ("finance", "the bank")] {
        sandbox.edit("billing/TODO.md", sandbox.working("billing/TODO.md").replace(from, to));
        assert_eq!(sandbox.notes("save", ""), "", "{to}");
    }
}

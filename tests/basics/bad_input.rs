use crate::sandbox::{Sandbox, assert_says};

const GOAL: &str = "## Goal\nShip.";

#[test]
fn an_empty_checkpoint_is_refused_and_leaves_pending_edits_pending() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/notes.md", "pending\n");
    for text in ["", " \r\n\t", "\u{feff}", "## Goal\n\n## Next\n", "## Current Objective\nNone", "None"] {
        assert_says(
            &sandbox.fails_with("checkpoint --as billing", text),
            &["error: the checkpoint is empty", "hint: "],
        );
    }
    assert_says(&sandbox.fails_with("checkpoint --as billing", b"\0\x01"), &["standard input", "not text"]);
    assert_says(&sandbox.fails("checkpoint --as billing --file absent.md"), &["absent.md", "No such file"]);
}

#[test]
fn the_agent_is_never_guessed_and_a_typo_gets_a_suggestion() {
    let sandbox = Sandbox::with_team();
    assert_says(
        &sandbox.fails_with("-C _agent_team_work_zone/billing checkpoint", GOAL),
        &["no agent given", "--as", "billing"],
    );
    assert_says(
        &sandbox.fails_with("checkpoint --as shop-apo", GOAL),
        &["no agent \"shop-apo\"", "did you mean shop-api?"],
    );
    let error: serde_json::Value = serde_json::from_str(&sandbox.fails("brief biling --json")).unwrap();
    assert_eq!(error["hint"], "did you mean billing?");
}

#[test]
fn a_name_cannot_leave_its_folder_or_mimic_another() {
    let sandbox = Sandbox::with_team();
    for (name, cause) in
        [("../up", "`..`"), ("a/b", "slash"), ("Billing", "case"), ("'a b'", "' '"), (".git", "starts with")]
    {
        assert_says(&sandbox.fails(&format!("onboard {name} --role Any")), &[cause]);
    }
    assert_says(&sandbox.fails("team add shop Shop-API --role Any"), &["case"]);
    assert_says(&sandbox.fails_with("checkpoint --as ../billing", GOAL), &["`..`"]);
    assert_says(&sandbox.fails("rm ../src/main.rs"), &["`..`"]);
}

#[test]
fn a_newer_format_is_refused_on_disk_and_on_the_branch() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("atwz.yaml", "format: 99\n");
    assert_says(&sandbox.fails_with("checkpoint --as billing", GOAL), &["format 99", "upgrade atwz"]);
    sandbox.commit_with_git("atwz.yaml", "format: 99\n");
    for line in ["status", "log", "init", "reactivate", "checkpoint --as billing"] {
        assert_says(&sandbox.fails_with(line, GOAL), &["format 99", "upgrade atwz"]);
    }
}

#[test]
fn a_mistyped_setting_is_named_and_stops_no_checkpoint() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("atwz.yaml", "format: 1\nrecorder: maybe\n");
    assert_says(&sandbox.fails("save"), &["atwz.yaml, line 2", "true or false"]);
    assert_says(&sandbox.notes("checkpoint --as billing", GOAL), &["not saved", "line 2"]);
    for typed in ["record: false", "recorder false", "- recorder: false"] {
        sandbox.edit("atwz.yaml", format!("format: 3\n{typed}\n"));
        assert_says(&sandbox.fails("save"), &["line 2", "no setting", "recorder"]);
    }
    sandbox.edit("atwz.yaml", "# Ours\nformat: 3\n\n  Recorder = False\n");
    sandbox.ok("save");
    sandbox.ok("install --solo");
    assert_says(&sandbox.ok("status"), &["nothing is recorded"]);
}

#[test]
fn a_file_over_the_limit_is_refused_until_the_limit_is_raised() {
    let sandbox = Sandbox::with_team();
    let large = "0123456789\n".repeat(1_000_000);
    assert_says(&sandbox.fails_with("checkpoint --as billing", &large), &["10 MB", "max_file_mb"]);
    sandbox.edit("billing/dump.txt", &large);
    assert_says(&sandbox.fails("save"), &["billing/dump.txt", "10 MB"]);
    assert_says(&sandbox.notes("checkpoint --as billing", GOAL), &["not saved", "billing/dump.txt"]);
    sandbox.edit("atwz.yaml", "Format: 1\r\nMAX_FILE_MB: 12 # for the dump\r\n");
    sandbox.ok("save atwz.yaml");
    sandbox.ok("save");
    assert_eq!(sandbox.git("cat-file -s atwz:billing/dump.txt"), "11000000");
}

#[test]
fn outside_a_zone_nothing_is_created() {
    let sandbox = Sandbox::folder();
    for line in ["status", "checkpoint --as billing", "reactivate", "log"] {
        assert_says(&sandbox.fails_with(line, GOAL), &["no zone", "atwz init"]);
    }
    assert_says(&sandbox.fails("import ."), &["no workstation"]);
    assert_eq!(std::fs::read_dir(&sandbox.dir).unwrap().count(), 0);
}

#[test]
fn escape_sequences_in_an_agents_text_are_never_printed() {
    let sandbox = Sandbox::with_team();
    let hostile = "a\x1b]0;title\x07b\u{9b}2J";
    sandbox.checkpoint("billing", &format!("## Goal\n{hostile}\n## 5. Decisions\n- {hostile}"));
    sandbox.ok_with(&format!("send --to shop --subject '{hostile}' --as billing"), hostile);
    for line in [
        "brief billing",
        "status",
        "log -p",
        "log --decisions",
        "diff billing --since 3d",
        "blame billing",
        "search title",
        "inbox --as shop",
        "reactivate",
        "status --json",
        "show billing --json",
    ] {
        assert!(!sandbox.ok(line).contains(['\x1b', '\x07', '\u{9b}']), "{line}");
    }
    assert!(!sandbox.git("log atwz").contains(['\x1b', '\x07', '\u{9b}']));
}

#[test]
fn input_that_does_not_decode_is_refused_with_its_cause() {
    let sandbox = Sandbox::with_team();
    for (input, cause) in [
        (&b"## Goal\nAsk \xd5\xc5\n"[..], "line 2 is not UTF-8"),
        (b"## Goal\nThe caf\xe9 opens\n", "line 2 is not UTF-8"),
        (b"## Goal\n\xe4\xbf\xae\xe5\xa4", "cut short"),
        (b"\xff\xfea\0b", "UTF-16LE is cut short"),
    ] {
        assert_says(&sandbox.fails_with("checkpoint --as shop", input), &["standard input", cause]);
    }
}

#[test]
fn a_stored_file_that_does_not_decode_opens_with_a_warning_and_keeps_its_bytes() {
    let sandbox = Sandbox::with_team();
    for (file, start, change) in [
        ("TODO.md", "- [ ] Ask", "task done Ask --as shop"),
        ("commitments.md", "- Ask", "promise done Ask --as shop"),
        ("decisions.md", "### 2027-02-01 — Ask", "decide Ship --why Ready --as shop"),
        ("working-context.md", "## Goal\nAsk", "checkpoint --as shop"),
    ] {
        let path = format!("shop_team/{file}");
        sandbox.edit(&path, [start.as_bytes(), b" \xd5\xc5 at the caf\xe9\n"].concat());
        sandbox.ok("save");
        assert_says(&sandbox.notes("brief shop", ""), &[&path, "is not UTF-8"]);
        assert_says(&sandbox.ok("brief shop"), &["at the caf\u{fffd}"]);
        sandbox.ok_with(change, "### 4. In-Flight Work\nRest.");
        let kept = std::fs::read(sandbox.zone_path(&path)).unwrap();
        assert!(kept.windows(14).any(|bytes| bytes == b"\xd5\xc5 at the caf\xe9"), "{file}");
    }
}

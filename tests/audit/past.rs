//! `--at`, across merges and wrong clocks, and `show`.

use super::column;
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn a_moment_holds_what_each_machine_knew_before_they_merged() {
    let here = Sandbox::with_team();
    let there = here.beside("there");
    there.git("init -q");
    there.ok(&format!("pull {}", here.dir.display()));
    here.at("2027-02-04T10:00:00Z").checkpoint("shop-api", "## Goal\nMonday's API.\n");
    there.at("2027-02-04T11:00:00Z").checkpoint("shop-ui", "## Goal\nMonday's page.\n");
    here.checkpoint("billing", "## Goal\nThe earlier of two.\n");
    there.checkpoint("billing", "## Goal\nThe later of two.\n");
    here.at("2027-02-04T12:00:00Z").ok("decide 'Something else' --why 'To be newest' --as shop");
    here.at("2027-02-05T10:00:00Z").checkpoint("shop-api", "## Goal\nTuesday's API.\n");
    there.at("2027-02-05T11:00:00Z").checkpoint("shop-ui", "## Goal\nTuesday's page.\n");
    there.at("2027-02-06T09:00:00Z").ok("pull");

    // The first of these walks the history, and the others have the index.
    for command in ["brief", "show", "blame", "brief"] {
        assert_says(&there.ok(&format!("{command} shop-api --at 2027-02-04")), &["Monday's API."]);
        assert_says(&there.ok(&format!("{command} shop-ui --at 2027-02-04")), &["Monday's page."]);
        assert_says(&there.ok(&format!("{command} billing --at 2027-02-04")), &["The later of two."]);
    }
    assert_says(&there.ok("diff shop-api --from 2027-02-04"), &["[-Monday-]{+Tuesday+}'s API."]);
    let agents = column(&there.json("log --kind checkpoint --since 2027-02-05"), "agent");
    assert_eq!(agents, ["shop-ui", "shop-api"]);
}

#[test]
fn a_commit_dated_before_its_parents_does_not_drag_their_work_into_the_past() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-01-10T10:00:00Z").checkpoint("shop-api", "## Goal\nThe tenth.\n");
    sandbox.at("2027-01-20T10:00:00Z").checkpoint("shop-api", "## Goal\nThe twentieth.\n");
    sandbox.at("2027-01-11T10:00:00Z").checkpoint("shop-ui", "## Goal\nThe eleventh.\n");

    for command in ["brief", "show"] {
        assert_says(&sandbox.ok(&format!("{command} shop-api --at 2027-01-15")), &["The tenth."]);
        assert_says(&sandbox.ok(&format!("{command} shop-ui --at 2027-01-15")), &["The eleventh."]);
    }
    assert_says(&sandbox.fails("brief shop-api --at 2026-01-01"), &["did not exist yet"]);
}

#[test]
fn a_commit_of_the_code_stands_for_its_date() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("billing", "## Goal\nBefore the release.\n");
    let checkpoint = sandbox.tip();
    sandbox.at("2027-02-04T11:00:00Z").git("commit -q --allow-empty -m Release");
    sandbox.at("2027-02-04T12:00:00Z").checkpoint("billing", "## Goal\nAfter the release.\n");

    for commit in [sandbox.git("rev-parse HEAD"), checkpoint[..7].to_owned()] {
        assert_says(&sandbox.ok(&format!("show billing --at {commit}")), &["Before the release."]);
    }
    assert_says(
        &sandbox.ok(&format!("show {}", &checkpoint[..9])),
        &["billing  checkpoint", "+Before the release."],
    );
    assert_says(&sandbox.fails("show billing --at abcdef0123"), &["there is no commit abcdef0123"]);
}

#[test]
fn a_document_is_followed_into_the_archive() {
    let sandbox = Sandbox::with_team();
    let send = "send --to billing --subject 'Check the totals' --as shop";
    let sent = sandbox.at("2027-02-04T10:00:00Z").json_with(send, "They look low.");
    let id = &sent["id"].as_str().unwrap()[..7];
    let first_path = sandbox.json(&format!("show {id}"))["path"].as_str().unwrap().to_owned();
    sandbox.at("2027-02-05T10:00:00Z").ok(&format!("mark {id} resolved --as billing"));
    sandbox.at("2027-02-06T10:00:00Z").ok(&format!("archive {id} --as shop"));

    let now = sandbox.json(&format!("show {id}"));
    assert_eq!((&now["id"], &now["status"]), (&sent["id"], &"RESOLVED".into()));
    assert!(now["path"].as_str().unwrap().starts_with("archive/"));
    for name in [&first_path, first_path.rsplit('/').next().unwrap()] {
        assert_eq!(sandbox.json(&format!("show {name}"))["text"], now["text"]);
    }
    assert_says(&sandbox.ok(&format!("show {id} --at 2027-02-04")), &["status: OPEN", "They look low."]);
    assert_eq!(column(&sandbox.json(&format!("log {id}")), "kind"), ["archive", "mark", "send"]);
    assert_says(
        &sandbox.ok(&format!("blame {id}")),
        &["billing  status: RESOLVED", "shop     They look low."],
    );
    assert_eq!(column(&sandbox.json("search 'look low'"), "kind"), ["send"]);
}

#[test]
fn a_document_is_shown_with_its_replies_and_before_it_is_saved() {
    let sandbox = Sandbox::with_team();
    sandbox.edit(
        "meeting_room/shop_TASK_20270203_0900_totals.md",
        "---\nfrom: shop\nto: billing\n---\nCheck them.\n",
    );
    let inbox = sandbox.ok("inbox --as billing");
    let id = inbox.split_whitespace().find(|word| word.bytes().all(|byte| byte.is_ascii_hexdigit())).unwrap();
    assert_says(&sandbox.ok(&format!("show {id}")), &["Check them."]);

    sandbox.at("2027-02-04T10:00:00Z").ok(&format!("reply {id} --as billing --text 'They add up.'"));
    assert_says(
        &sandbox.ok(&format!("show {id}")),
        &["Check them.", "Thread", "(above)", "billing", "  They add up."],
    );
}

#[test]
fn show_gives_a_files_exact_bytes_and_a_folders_names() {
    let sandbox = Sandbox::with_team();
    let bytes = b"\xff\xfea\0\r\0\n\0";
    sandbox.commit_with_git("billing/odd.txt", bytes);
    assert_eq!(sandbox.run("show _agent_team_work_zone/billing/odd.txt", "").stdout, bytes);
    assert_eq!(sandbox.ok("show shop_team/teammates"), "shop-api/\nshop-ui/\n");
    assert_says(&sandbox.ok("show _agent_team_work_zone"), &["atwz.yaml\n", "billing/\n"]);
    assert_says(&sandbox.fails("show billing/none.md"), &["has never held billing/none.md"]);
    assert_says(&sandbox.fails("show ../../etc/passwd"), &["cannot be a path in the zone"]);
}

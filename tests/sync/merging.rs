//! What two machines end up with after both wrote.

use super::machines::{bare, conflicts, converge, machine, pair};
use crate::sandbox::{Sandbox, assert_says};

const CHECKPOINT: &str = "billing/working-context.md";

fn paths_with(machine: &Sandbox, text: &str) -> Vec<String> {
    machine.git(&format!("grep -l '{text}' atwz")).lines().map(|line| line.replace("atwz:", "")).collect()
}

#[test]
fn checkpoints_of_different_sections_and_all_decisions_merge_without_a_conflict() {
    let (laptop, server, _) = pair();
    laptop.at("2027-02-03T11:00:00Z").checkpoint("billing", "### 1. Current Objective\nChase debtors\n");
    laptop.ok("decide 'Use cents' --why Rounding --as billing");
    server.at("2027-02-03T10:00:00Z").checkpoint("billing", "### 4. In-Flight Work\nPrint reminders\n");
    server.ok("decide 'Use UTC' --why Zones --as billing");
    converge(&laptop, &server);

    assert_says(&server.working(CHECKPOINT), &["T11:00:00Z", "Chase debtors", "Print reminders"]);
    assert_says(&server.working("billing/stamp.yaml"), &["T11:00:00"]);
    assert_says(&laptop.working("billing/decisions.md"), &["Use UTC", "Use cents"]);
    assert!(conflicts(&laptop).is_empty());
}

#[test]
fn the_later_checkpoint_wins_and_the_other_shows_until_it_is_settled() {
    let (laptop, server, _) = pair();
    laptop.at("2027-02-03T11:00:00Z").checkpoint("billing", "### 4. In-Flight Work\nLater plan\n");
    server.at("2027-02-03T10:00:00Z").checkpoint("billing", "### 4. In-Flight Work\nEarlier plan\n");
    // Neither later work elsewhere nor being the one that merges makes the server's version the later one.
    server.at("2027-02-03T12:00:00Z").checkpoint("shop", "## Goal\nSell\n");
    laptop.ok("sync");
    assert_says(
        &server.ok("sync"),
        &["Merged 1 commit", "conflict: billing/working-context.md", "atwz settle"],
    );
    laptop.ok("sync");
    assert_says(&laptop.working(CHECKPOINT), &["Later plan"]);
    for view in ["status", "brief billing"] {
        assert_says(&laptop.ok(view), &["atwz settle billing/working-context.md"]);
    }

    laptop.checkpoint("billing", "### 1. Current Objective\nWritten since\n");
    assert_says(
        &laptop.fails(&format!("settle {CHECKPOINT} --keep other --as shop-ui")),
        &["billing's workstation"],
    );
    laptop.ok(&format!("settle {CHECKPOINT} --keep other"));
    converge(&laptop, &server);
    assert_says(&server.working(CHECKPOINT), &["Written since", "Earlier plan"]);
    assert!(!server.zone_path(".conflicts").exists() && !server.ok("status").contains("settle"));
    assert_says(&server.fails(&format!("settle {CHECKPOINT} --keep current")), &["has no conflict"]);
}

#[test]
fn a_conflict_that_both_machines_merged_stays_settled() {
    let (laptop, server, _) = pair();
    laptop.checkpoint("billing", "## Next\nOne\n");
    server.checkpoint("billing", "## Next\nTwo\n");
    laptop.ok("push");
    laptop.ok("pull ../server");
    server.ok("pull");
    assert_eq!(laptop.git("rev-parse atwz^{tree}"), server.git("rev-parse atwz^{tree}"));

    laptop.ok(&format!("settle {CHECKPOINT} --keep other"));
    let settled = laptop.stored(CHECKPOINT);
    assert_eq!(server.json("pull ../project")["merged"], true);
    assert_eq!((server.stored(CHECKPOINT), conflicts(&server)), (settled, vec![]));
}

#[test]
fn unsaved_edits_are_committed_before_a_pull_and_beat_a_deletion() {
    let (laptop, server, _) = pair();
    laptop.ok("rm billing");
    laptop.ok("push");
    server.edit("billing/notes.md", "Still in use\n");
    server.ok("pull");
    assert_eq!(server.stored("billing/notes.md"), "Still in use\n");
    assert_says(&server.stored(CHECKPOINT), &["Send invoices"]);
    assert_says(&server.stored("README.md"), &["`billing/`"]);
}

#[test]
fn work_follows_a_promotion_and_a_rename() {
    let (laptop, server, _) = pair();
    for command in ["promote billing", "rename shop-api shop-core", "rename shop store"] {
        laptop.ok(command);
    }
    server.ok("decide 'Use cents' --why Rounding --as billing");
    server.checkpoint("shop-api", "## Goal\nRefunds\n");
    server.ok("team bench shop-api");
    server.ok("team add shop shop-qa --role Tests");
    converge(&laptop, &server);

    assert_eq!(paths_with(&server, "Use cents"), ["billing_team/decisions.md"]);
    assert_says(&server.working("store_team/teammates/shop-core/working-context.md"), &["Refunds"]);
    assert!(!server.zone_path("billing").exists() && !server.zone_path("shop_team").exists());
    let roster = server.stored("store_team/TEAMMATE_INFO.json");
    assert_says(&roster, &["shop-core", "benched", "shop-ui", "shop-qa"]);
    assert!(!roster.contains("shop-api") && conflicts(&server).is_empty());
}

#[test]
fn a_new_agent_under_a_freed_name_does_not_get_the_old_ones_work() {
    let (laptop, server, _) = pair();
    laptop.ok("rename billing invoices");
    laptop.ok("onboard billing --role 'Someone new'");
    server.ok("decide 'Use cents' --why Rounding --as billing");
    converge(&laptop, &server);
    assert_eq!(paths_with(&server, "Use cents"), ["invoices/decisions.md"]);

    laptop.ok("rename invoices accounts");
    server.ok("decide 'Use UTC' --why Zones --as billing");
    converge(&laptop, &server);
    assert_eq!(paths_with(&server, "Use UTC"), ["billing/decisions.md"]);
}

#[test]
fn an_agent_renamed_two_ways_stays_one_agent() {
    let (laptop, server, _) = pair();
    laptop.ok("rename billing accounts");
    laptop.ok("decide 'Use cents' --why Rounding --as accounts");
    server.ok("rename billing invoices");
    converge(&laptop, &server);
    assert_eq!(paths_with(&server, "Use cents"), ["invoices/decisions.md"]);
    assert_says(&server.stored("invoices/former-homes.txt"), &["accounts"]);
    let table = server.stored("README.md");
    assert!(table.contains("`invoices/`") && !table.contains("`accounts/`"), "{table}");
}

#[test]
fn a_teammate_renamed_to_a_name_that_the_other_side_gave_out_is_listed_once() {
    let (laptop, server, _) = pair();
    laptop.ok("rename shop-api shop-core");
    server.ok("team add shop Shop-Core --role 'Builds the core'");
    laptop.ok("rename shop-ui shop-web");
    server.ok("team remove shop-ui");
    converge(&laptop, &server);

    let roster: serde_json::Value =
        serde_json::from_str(&server.stored("shop_team/TEAMMATE_INFO.json")).unwrap();
    let [member] = &roster["active_teammates"].as_array().unwrap()[..] else { panic!("{roster}") };
    server.stored(&format!("shop_team/teammates/{}/README.md", member["name"].as_str().unwrap()));
    assert_eq!(roster["offboarded_teammates"][0]["name"], "shop-web");
}

#[test]
fn a_promise_made_while_another_machine_removed_its_maker_stays_before_the_lead() {
    let (laptop, server, _) = pair();
    laptop.ok("promise add 'Send the mock-ups' --to billing --as shop-ui");
    server.ok("team remove shop-ui");
    converge(&laptop, &server);

    assert_says(&server.ok("promise list --as shop"), &["shop-ui", "Send the mock-ups"]);
    assert_eq!(server.at("2027-03-01T09:00:00Z").json("status")["overdue_promises"][0]["agent"], "shop-ui");
    server.ok("report");
    let page = std::fs::read_to_string(server.zone_path("atwz-report.html")).unwrap();
    assert_says(&page, &["1 promise open"]);
    server.ok("promise void mock-ups --as shop");
    assert_says(&server.ok("promise list"), &["no open promises"]);
}

#[test]
fn settling_a_roster_follows_a_later_rename() {
    let (laptop, server, _) = pair();
    laptop.ok("team set shop-api --model haiku");
    server.at("2027-02-03T10:00:00Z").ok("team set shop-api --model opus");
    converge(&laptop, &server);
    laptop.ok("rename shop-api shop-core");
    laptop.ok("settle shop_team/TEAMMATE_INFO.json --keep other");
    let roster = laptop.stored("shop_team/TEAMMATE_INFO.json");
    assert_says(&roster, &["shop-core", "haiku", "shop-ui"]);
    assert!(!roster.contains("shop-api") && !roster.contains("opus"), "{roster}");
}

#[test]
fn an_archive_keeps_the_other_sides_note_and_reply() {
    let (laptop, server, _) = pair();
    let id = laptop.json_with("send --as billing --to shop --subject Prices", "Which?")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    converge(&laptop, &server);
    laptop.ok(&format!("mark {id} resolved --as billing"));
    laptop.ok(&format!("archive {id} --as billing"));
    server.ok(&format!("mark {id} in_progress --as shop --note 'Looking into it'"));
    server.ok_with(&format!("reply {id} --as shop"), "Net prices");
    converge(&laptop, &server);

    let [archived] = &paths_with(&server, "Looking into it")[..] else { panic!("not one document") };
    assert!(archived.starts_with("archive/") && conflicts(&server).is_empty());
    assert_says(&server.working(archived), &["status: RESOLVED", "Which?"]);
    assert_eq!(paths_with(&laptop, "Net prices").len(), 1);
}

#[test]
fn names_that_clash_only_after_the_merge_lose_nothing() {
    let (laptop, server, _) = pair();
    laptop.edit("billing/Plan.md", "Upper\n");
    server.edit("billing/plan.md", "Lower\n");
    laptop.edit("billing/data", "A file\n");
    server.edit("billing/data/one.txt", "In a folder\n");
    laptop.ok("team add shop Shop-QA --role Tests");
    server.ok("team add shop shop-qa --role Tests");
    laptop.ok("decide 'Use cents' --why Rounding --as shop-qa");
    converge(&laptop, &server);

    assert_eq!(paths_with(&laptop, "Use cents"), ["shop_team/teammates/shop-qa/decisions.md"]);
    assert!(!laptop.stored("shop_team/TEAMMATE_INFO.json").contains("Shop-QA"));
    assert_eq!(laptop.working("billing/data/one.txt"), "In a folder\n");
    for text in ["Upper", "Lower", "A file"] {
        assert!(!paths_with(&laptop, text).is_empty());
    }
    assert!(!laptop.zone_path("billing/Plan.md").exists() && laptop.zone_path("billing/plan.md").exists());
}

#[test]
fn two_machines_that_each_ran_init_become_one_zone() {
    let laptop = Sandbox::with_team();
    let server = machine(&laptop, "server");
    server.at("2027-02-04T09:00:00Z").ok("init");
    server.ok("onboard shop --role 'Runs the storefront'");
    server.ok("onboard legal --role 'Reads contracts'");
    server.ok("decide 'Use cents' --why Rounding --as shop");
    bare(&laptop, "remote.git");
    laptop.ok("push ../remote.git");
    server.ok("push ../remote.git");
    converge(&laptop, &server);

    assert_eq!(laptop.git("rev-list --count --max-parents=0 atwz"), "2");
    assert_eq!(paths_with(&laptop, "Use cents"), ["shop_team/decisions.md"]);
    let table = laptop.working("README.md");
    assert_eq!(
        ["`legal/`", "`billing/`", "`shop_team/`", "`shop/`"].map(|row| table.matches(row).count()),
        [1, 1, 1, 0]
    );
}

#[test]
fn additions_that_together_pass_the_size_limit_still_merge() {
    let (laptop, server, _) = pair();
    for (machine, word) in [(&laptop, "one\n"), (&server, "two\n")] {
        machine.edit(
            "billing/notes.md",
            format!("{}{}", machine.working("billing/notes.md"), word.replace('\n', " ").repeat(1_400_000)),
        );
    }
    converge(&laptop, &server);
    assert_eq!(conflicts(&laptop), ["billing/notes.md"]);
}

#[test]
fn a_newcomer_gets_nothing_that_a_removed_namesake_did_elsewhere() {
    let (laptop, server, _) = pair();
    for command in [
        "rm billing",
        "onboard billing --role New",
        "team remove shop-ui",
        "team add shop shop-ui --role New",
    ] {
        laptop.ok(command);
    }
    server.ok("decide 'Use cents' --why Rounding --as billing");
    server.ok("decide 'Use grids' --why Layout --as shop-ui");
    converge(&laptop, &server);
    assert_eq!(paths_with(&server, "Use cents"), ["billing.left/decisions.md"]);
    assert_eq!(paths_with(&server, "Use grids"), ["shop_team/teammates/shop-ui.left/decisions.md"]);
    assert_eq!(server.json("team list")["teams"][0]["left"], serde_json::json!(["shop-ui.left"]));
}

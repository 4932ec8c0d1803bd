//! Onboarding, rosters, revivals, moves and recipes.

use serde_json::{Value, json};

use super::{ROSTER, each};
use crate::sandbox::{Sandbox, assert_says};

const OLD_ROSTER: &str = include_str!("../../fixtures/teams/roster-v1.json");

#[test]
fn onboarding_writes_the_originals_layout_and_the_member_table() {
    let zone = Sandbox::with_team();
    let paths = zone.stored_paths();
    for path in [
        "billing/ACTIVE_JOBS.md",
        "shop_team/roundtable/README.md",
        "shop_team/teammates/shop-api/commitments.md",
    ] {
        assert!(paths.iter().any(|stored| stored == path), "{path}");
    }
    let rows = [
        "| shop | `shop_team/` | team | Runs the storefront |",
        "| billing | `billing/` | flat | Sends the invoices |",
    ];
    assert_says(&zone.stored("README.md"), &rows);
    let entry = zone.entry("shop-api");
    assert_eq!(
        [&entry["model"], &entry["status"], &entry["revived_count"]],
        [&json!("sonnet"), &json!("active"), &json!(0)]
    );
}

#[test]
fn a_name_that_would_confuse_is_refused_with_its_cause() {
    let zone = Sandbox::with_team();
    for (line, cause) in [
        ("onboard ../x", "`..`"),
        ("onboard a/b", "slash"),
        ("onboard Billing", "letter case"),
        ("onboard shop", "already exists"),
        ("onboard billing --team", "already exists"),
        ("onboard shop-api", "already exists"),
        ("onboard x_team", "`_team`"),
        ("onboard lead", "someone else"),
        ("onboard archive", "own use"),
        ("onboard Meeting_Room", "in the way"),
        ("onboard docs", "own use"),
        ("team add shop SHOP-API", "letter case"),
        ("team add shop billing", "already exists"),
        ("team add shpo x", "did you mean shop_team"),
        ("team add shop x --as shop-api", "only the lead"),
    ] {
        assert_says(&zone.fails(&format!("{line} --role r")), &[cause]);
    }
    assert_says(&zone.fails("onboard x --role ' '"), &["role is empty"]);
}

#[test]
fn a_sixth_member_brings_a_warning_unless_one_is_benched() {
    let zone = Sandbox::with_team();
    for name in ["c", "d", "e"] {
        assert_eq!(zone.notes(&format!("team add shop {name} --role r"), ""), "");
    }
    zone.ok("team bench e");
    assert_eq!(zone.notes("team add shop f --role r", ""), "");
    assert_says(&zone.notes("team add shop g --role r", ""), &["6 members", "more than 5"]);
}

#[test]
fn a_revival_counts_once_for_each_reactivation() {
    let zone = Sandbox::with_team();
    for round in 1..=2 {
        zone.ok("reactivate shop");
        zone.ok("reactivate shop");
        assert_eq!(zone.entry("shop-api")["revived_count"], round - 1, "reactivating proves nothing");
        assert_eq!(zone.json("status")["unconfirmed"], json!(["shop-api", "shop-ui"]));
        zone.ok("team confirm shop-api --as shop");
        let tip = zone.tip();
        zone.ok("team confirm shop-api --as shop");
        assert_eq!(zone.tip(), tip);
        assert_eq!(zone.entry("shop-api")["revived_count"], round);
        assert_eq!(zone.json("status")["unconfirmed"], json!(["shop-ui"]));
    }
    assert_eq!(zone.entry("shop-api")["confirmed_by"], "lead");
    zone.ok("team confirm shop-ui --failed");
    let failed = zone.entry("shop-ui");
    assert_eq!((&failed["status"], &failed["revived_count"]), (&json!("failed_to_reactivate"), &json!(0)));
    assert_says(&zone.fails("team confirm shop-ui --as shop-ui"), &["only the lead"]);
}

#[test]
fn a_benched_member_sleeps_until_it_is_named() {
    let zone = Sandbox::with_team();
    zone.ok("team bench shop-ui --why 'No design yet' --as shop");
    assert_eq!(zone.entry("shop-ui")["bench_reason"], "No design yet");
    assert_eq!(each(&zone.json("reactivate shop")["agents"], "name"), ["shop", "shop-api"]);
    assert!(each(&zone.json("reactivate shop-ui")["agents"], "name").contains(&"shop-ui"));
    zone.ok("team confirm shop-ui");
    let woken = zone.entry("shop-ui");
    assert_eq!((&woken["status"], woken.get("benched_at")), (&json!("active"), None));
}

#[test]
fn an_old_roster_keeps_its_schema_its_unknown_fields_and_their_order() {
    let zone = Sandbox::with_team();
    zone.edit(ROSTER, OLD_ROSTER);
    zone.ok("team set shop-api --model sonnet");
    let expected = OLD_ROSTER.replace("opus", "sonnet").replacen("2027-01-20T08", "2027-02-03T09", 1);
    assert_eq!(zone.stored(ROSTER), expected);
    // Mender has no folder, and shop-ui no entry.
    assert_eq!(
        each(&zone.json("team list")["teams"][0]["members"], "name"),
        ["shop-api", "Mender", "shop-ui"]
    );
}

#[test]
fn a_broken_roster_hides_nobody_and_is_never_overwritten() {
    let zone = Sandbox::with_team();
    zone.edit(ROSTER, OLD_ROSTER.replace("\"opus\",", "opus"));
    zone.ok("save");
    assert_says(&zone.ok("team list"), &["shop-api", "shop-ui", "TEAMMATE_INFO.json, line 13"]);
    assert_says(&zone.ok("status"), &["shop-api", "shop-ui", "TEAMMATE_INFO.json, line 13"]);
    zone.ok("send --to shop-ui --subject Hello");
    assert_says(&zone.fails("team add shop x --role r"), &["TEAMMATE_INFO.json, line 13", "hint: mend"]);
}

#[test]
fn a_roster_is_never_written_so_that_it_cannot_be_read() {
    let zone = Sandbox::with_team();
    zone.edit(ROSTER, r#"{"active_teammates": ["shop-api", " ", "shop-ui"]}"#);
    zone.ok("team bench shop-ui");
    assert_eq!(zone.json("team list")["teams"][0]["flaw"], json!(null));

    zone.edit(
        ROSTER,
        json!({ "remark": "a".repeat(1_048_500), "active_teammates": ["shop-api"] }).to_string(),
    );
    assert_says(&zone.fails("team bench shop-api"), &[ROSTER, "would become unreadable", "larger than"]);
}

fn team_with_open_work() -> Sandbox {
    let zone = Sandbox::with_team();
    zone.ok("send --as shop --to shop-ui --subject Alone");
    let shared = zone.id("send --as shop --to shop-ui,shop-api --subject Shared");
    zone.ok(&format!("mark {shared} resolved --as shop-api"));
    zone.ok("send --as shop-ui --to billing --subject Asked");
    let finished = zone.id("send --as shop-ui --to lead --subject Finished");
    zone.ok(&format!("mark {finished} resolved --as shop"));
    zone.ok("promise add 'Send the mock-ups' --as shop-ui");
    zone.ok("task add 'Style the cart' --as shop-ui");
    zone
}

#[test]
fn removal_lists_open_work_and_passes_it_on() {
    let zone = team_with_open_work();
    let refusal = zone.fails("team remove shop-ui --as shop");
    assert_says(
        &refusal,
        &["Alone", "Shared", "Send the mock-ups", "Style the cart", "--reassign", "--drop"],
    );
    zone.ok("team remove shop-ui --as shop --reassign shop-api");
    assert_eq!(zone.inbox("shop-api"), ["Alone", "Shared"]);
    assert_eq!(zone.open("promise", "shop-api"), ["Send the mock-ups"]);
    assert_eq!(zone.open("task", "shop-api"), ["Style the cart (from shop-ui)"]);
    assert!(zone.stored_paths().iter().any(|path| path.starts_with("shop_team/archive/2027-02/shop-ui_")));
    assert_says(&zone.fails("send --to shop-ui --subject x"), &["shop-ui has left"]);

    // The lead stands in for the sender that has left.
    let asked = each(&zone.json("inbox billing")["inbox"], "id")[0].to_owned();
    assert_eq!(
        zone.json(&format!("reply {asked} --as billing --text Yes --status resolved"))["to"],
        json!(["shop"])
    );
    zone.fails(&format!("archive {asked} --as shop-api"));
    zone.ok(&format!("archive {asked} --as shop"));
}

#[test]
fn every_item_of_every_list_reaches_the_heir() {
    let zone = Sandbox::with_team();
    let own = |file: &str| format!("shop_team/teammates/shop-ui/{file}");
    zone.edit(&own("ACTIVE_JOBS.md"), "- [ ] One\n");
    zone.edit(&own("TODO.md"), "- [ ] Two\n- [x] Old\n- [ ] Three\n");
    zone.edit(&own("commitments.md"), "- To billing: Four\n- To billing: Five\n");
    zone.ok("team remove shop-ui --reassign shop-api");
    assert_eq!(
        zone.open("task", "shop-api"),
        ["One", "Two", "Three"].map(|task| format!("{task} (from shop-ui)"))
    );
    assert_eq!(zone.open("promise", "shop-api"), ["Four", "Five"]);
    assert_eq!(zone.stored(&own("TODO.md")).matches("[HANDED OFF").count(), 2);
    assert_eq!(zone.stored(&own("commitments.md")).matches("[void").count(), 2);
}

#[test]
fn tasks_beyond_those_that_a_list_shows_reach_the_heir_too() {
    let zone = Sandbox::with_team();
    let tasks: String = (0..=10_000).map(|n| format!("- [ ] Order {n}\n")).collect();
    zone.edit("shop_team/teammates/shop-ui/TODO.md", tasks);
    zone.ok("team remove shop-ui --reassign billing");
    assert_eq!(zone.stored("billing/TODO.md").matches("(from shop-ui)").count(), 10_001);
    assert_eq!(zone.open("task", "shop-ui"), [""; 0]);
}

#[test]
fn a_removed_members_name_can_be_used_again_with_a_clean_slate() {
    let zone = team_with_open_work();
    zone.checkpoint("shop-ui", "## Goal\nThe old goal\n");
    zone.ok("rule issue 'Never push'");
    zone.ok("rule ack --as shop-ui");
    zone.ok("handoff give --to billing --why w --as shop-ui");
    zone.ok("team remove shop-ui --drop --why 'Pages are done'");
    assert_eq!(
        each(&zone.json("inbox shop")["sent"], "status"),
        ["WITHDRAWN", "RESOLVED", "WITHDRAWN", "WITHDRAWN"]
    );
    assert_says(
        &zone.stored("shop_team/teammates/shop-ui/commitments.md"),
        &["[void 2027-02-03, ruled by user"],
    );
    assert_eq!(zone.json("team list")["teams"][0]["left"], json!(["shop-ui"]));
    let removed = zone.tip();

    zone.ok("team add shop shop-ui --role 'Builds the app'");
    assert!(zone.inbox("shop-ui").is_empty() && zone.open("task", "shop-ui").is_empty());
    assert_eq!(each(&zone.json("inbox shop-ui")["rules"], "text"), ["Never push"]);
    let brief = zone.ok("brief shop-ui");
    assert!(brief.contains("Builds the app") && !brief.contains("The old goal"), "{brief}");
    assert_says(&zone.ok(&format!("show shop-ui.left --at {removed}")), &["The old goal"]);
    let roster: Value = serde_json::from_str(&zone.stored(ROSTER)).unwrap();
    assert_eq!(each(&roster["offboarded_teammates"], "reason"), ["Pages are done"]);
}

#[test]
fn promotion_keeps_the_files_and_the_mail() {
    let zone = Sandbox::with_team();
    zone.ok("task add 'Cache rates' --as billing");
    zone.ok("send --to billing --subject Before --as shop");
    assert_says(&zone.fails("promote billing --as shop"), &["only billing itself or the user"]);
    assert_says(&zone.fails("promote shop-api"), &["works alone"]);
    zone.ok("promote billing --as billing");
    assert!(!zone.zone_path("billing").exists());
    assert_eq!(
        (zone.open("task", "billing"), zone.inbox("billing")),
        (vec!["Cache rates".into()], vec!["Before".into()])
    );
    assert_says(&zone.stored("README.md"), &["| billing | `billing_team/` | team | Sends the invoices |"]);
    zone.ok("team add billing billing-tax --role r --as billing");
}

#[test]
fn mail_and_acknowledgements_follow_a_rename_and_not_the_old_name() {
    let zone = Sandbox::with_team();
    let id = zone.id("send --to shop-api,billing --subject Before --as shop");
    zone.ok("rule issue 'Never push' --as shop");
    zone.ok("rule ack --as shop-api");
    zone.ok("rename shop-api shop-core --as shop");
    zone.ok("rename shop store --as shop");
    zone.ok("onboard shop --team --role r");
    zone.ok("team add shop shop-api --role r");
    assert!(zone.inbox("shop-api").is_empty());
    assert_eq!(zone.inbox("shop-core"), ["Before"]);
    zone.ok("send --to shop_team/api --subject After");
    assert_eq!(zone.inbox("shop-api"), ["After"]);
    assert_eq!(zone.json("rule list --team store")["rules"][0]["awaiting"], json!(["shop-ui"]));
    assert_eq!(zone.json(&format!("mark {id} resolved --as shop-core"))["waiting_on"], json!(["billing"]));
    assert_eq!(each(&zone.json("inbox store")["sent"], "subject"), ["Before"]);
    assert_says(
        &zone.stored("store_team/TEAMMATE_INFO.json"),
        &["store_team", "\"store\"", "shop-core", "sonnet"],
    );
    assert_says(&zone.fails("rename billing Billing"), &["letter case"]);
    assert_says(&zone.fails("rename billing store"), &["already exists"]);
}

#[test]
fn a_recipe_starts_another_team() {
    let zone = Sandbox::with_team();
    zone.ok("team set shop-api --scope src/api/");
    zone.ok("team recipe save web --as shop");
    zone.ok("team remove shop-ui");
    let members = zone.json("team recipe apply web blog")["members"].clone();
    assert_eq!(
        (each(&members, "name"), each(&members, "model")),
        (vec!["blog-api", "blog-ui"], vec!["sonnet", "haiku"])
    );
    assert_eq!(members[0]["scope"], "src/api/");
    assert_says(&zone.stored("blog_team/teammates/blog-ui/README.md"), &["Builds the pages"]);
    assert_says(
        &zone.stored("shop_team/team_recipes/20270203_0900_web.md"),
        &["## Amendment", "remove-teammate"],
    );
    let tip = zone.tip();
    zone.ok("team recipe apply web blog");
    assert_eq!(zone.tip(), tip);
}

#[test]
fn a_recipe_is_applied_whole_or_not_at_all() {
    let zone = Sandbox::with_team();
    let recipe = |names: &[String]| {
        let seats: String =
            names.iter().map(|name| format!("## Teammate: {name}\n- Role: Checks\n")).collect();
        zone.edit("shop_team/team_recipes/20270203_0900_web.md", &seats);
        zone.ok("save");
    };
    let crowd = (0..501).map(|number| format!("m{number}")).collect();
    for (names, why) in [(vec!["api".into(), "API".into()], "letter case"), (crowd, "is full")] {
        recipe(&names);
        let tip = zone.tip();
        assert_says(&zone.fails("team recipe apply web blog"), &[why]);
        assert_eq!(zone.tip(), tip);
    }
    recipe(&["api".into(), "ui".into(), "api".into()]);
    assert_eq!(each(&zone.json("team recipe apply web blog")["members"], "name"), ["blog-api", "blog-ui"]);
}

//! Tasks, promises, notes and rules.

use serde_json::json;

use super::each;
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn tasks_are_kept_without_an_editor_and_beside_one() {
    let zone = Sandbox::with_team();
    zone.edit("billing/ACTIVE_JOBS.md", "# Jobs\r\n* [ ] Cache tax tables | ticket\r\n");
    let id = zone.id("task add 'Cache tax rates' --as billing");
    assert_eq!(zone.id("task add 'Cache tax rates' --as billing"), id);
    assert_says(&zone.fails("task done 'cache tax' --as billing"), &["fits 2 tasks", &id[..7]]);
    assert_says(&zone.fails("task done rates --as shop"), &["shop has no open task"]);
    zone.ok("task done tables --as billing --files src/tax.rs");
    assert_eq!(zone.stored("billing/ACTIVE_JOBS.md"), "# Jobs\r\n* [x] Cache tax tables | ticket\r\n");
    assert_says(
        &zone.stored("billing/COMPLETED_JOBS.md"),
        &["- 2027-02-03 | ", "Cache tax tables | ticket | files: src/tax.rs"],
    );
    zone.ok(&format!("task done {} --as billing", &id[..5]));
    assert!(zone.open("task", "billing").is_empty());
    assert_says(&zone.fails("task add x"), &["no agent given"]);
}

#[test]
fn a_short_word_never_finishes_a_task_by_the_accident_of_its_id() {
    let zone = Sandbox::with_team();
    let id = zone.id("task add 'Zip' --as billing");
    zone.ok(&format!("task add 'Fix {}' --as billing", &id[..3]));
    assert_says(&zone.fails(&format!("task done {} --as billing", &id[..3])), &["fits 2 tasks"]);
}

#[test]
fn an_open_promise_outlives_later_checkpoints() {
    let zone = Sandbox::with_team();
    let promised = "### 7. Commitments to Others\n- To shop-ui: send fixtures\n- Publish the schema\n";
    zone.checkpoint("shop-api", promised);
    zone.at("2027-02-04T09:00:00Z").checkpoint("shop-api", promised);
    zone.checkpoint("shop-api", "### 1. Current Objective\nRest\n### 7. Commitments to Others\nNone\n");
    zone.checkpoint(
        "shop-api",
        "### 7. Commitments to Others\n- [void 2027-02-04] undated → shop-ui: send fixtures\n",
    );
    assert_eq!(zone.open("promise", "shop-api"), ["send fixtures", "Publish the schema"]);
    assert_says(&zone.ok("brief shop-api"), &["send fixtures", "Publish the schema"]);

    zone.ok("promise done fixtures --as shop-api");
    zone.checkpoint("shop-api", promised);
    assert_eq!(zone.open("promise", "shop-api"), ["Publish the schema"], "repeating one does not reopen it");
    zone.checkpoint("shop-api", "### 7. Commitments to Others\n- [x] Publish the schema\n");
    assert!(zone.open("promise", "shop-api").is_empty());
}

#[test]
fn only_the_lead_or_the_user_rules_on_a_promise() {
    let zone = Sandbox::with_team();
    zone.ok("onboard blog --team --role r");
    let id = zone.id("promise add 'Publish the schema' --as shop-api");
    let overdue = |now| zone.at(now).json("promise list")["promises"][0]["overdue"].clone();
    assert_eq!([overdue("2027-02-17T09:00:00Z"), overdue("2027-02-18T09:00:00Z")], [false, true]);
    for verb in ["void", "keep"] {
        assert_says(
            &zone.fails(&format!("promise {verb} {id} --as shop-api")),
            &["only the lead or the user"],
        );
        for other in ["shop-ui", "blog"] {
            assert_says(
                &zone.fails(&format!("promise {verb} {id} --as {other}")),
                &["shop-api", "its lead or the user"],
            );
        }
    }
    zone.fails(&format!("promise done {id} --as shop-ui"));
    zone.ok(&format!("promise keep {id} --as shop"));
    assert_eq!(overdue("2027-03-04T09:00:00Z"), false);
    zone.ok(&format!("promise void {id} --why dropped --as shop"));
    let line = "- [void 2027-03-04, ruled by lead: \"dropped\"] 2027-02-03 → lead: Publish the schema\n";
    assert_eq!(zone.stored("shop_team/teammates/shop-api/commitments.md"), line);
}

#[test]
fn the_same_promise_from_two_agents_is_two_promises() {
    let zone = Sandbox::with_team();
    zone.ok("promise add 'Write tests' --as shop-api");
    let id = zone.id("promise add 'Write tests' --as shop-ui");
    assert_says(&zone.fails("promise void tests --as shop"), &["fits 2 promises"]);
    zone.ok(&format!("promise void {id} --as shop"));
    assert_eq!(each(&zone.json("promise list")["promises"], "agent"), ["shop-api"]);
}

#[test]
fn what_is_added_after_an_open_fence_or_comment_is_listed_or_refused() {
    for opener in ["```", "~~~", "<!-- old"] {
        let zone = Sandbox::with_team();
        for file in ["TODO.md", "commitments.md", "RULES_LEDGER.md"] {
            zone.edit(&format!("shop_team/{file}"), format!("# List\n{opener}\n"));
        }
        if opener.starts_with('<') {
            assert_says(&zone.fails("promise add 'Map a --> b' --as shop"), &["commitments.md", "`<!--`"]);
        }
        zone.ok("task add 'Cache rates' --as shop");
        zone.ok("promise add 'Publish it' --as shop");
        zone.checkpoint("shop", "### 7. Commitments to Others\n- To billing: send totals\n");
        zone.ok("rule issue 'Never push' --as shop");
        assert_eq!(zone.open("task", "shop"), ["Cache rates"]);
        assert_eq!(zone.open("promise", "shop"), ["Publish it", "send totals"]);
        assert_eq!(each(&zone.json("rule list")["rules"], "text"), ["Never push"]);
    }
}

#[test]
fn notes_gather_under_their_topic() {
    let zone = Sandbox::with_team();
    zone.ok("note 'Needs Redis' --topic Tests --as billing");
    zone.ok("note 'Ask finance' --as billing");
    zone.ok_with("note --topic tests --as billing", "Run serially\n");
    assert_says(
        &zone.stored("billing/notes.md"),
        &["## Tests\n\n- Needs Redis\n- Run serially\n\n## General\n\n- Ask finance"],
    );
}

#[test]
fn a_full_list_says_so() {
    let zone = Sandbox::with_team();
    zone.edit("billing/TODO.md", (0..10_000).map(|n| format!("- [ ] Order {n}\n")).collect::<String>());
    assert_says(&zone.fails("task add More --as billing"), &["10000 open tasks", "atwz task done"]);
}

#[test]
fn a_late_member_acknowledges_several_rules_at_once_and_each_only_once() {
    let zone = Sandbox::with_team();
    let ledger = "## R-1 Test\r\n\r\n## R-2 Lint\r\n| shop-ui | active | x |  |\r\n\r\n## R-3 Ask\r\n| shop-api | idle | x |  |";
    zone.edit("shop_team/RULES_LEDGER.md", ledger);
    zone.ok("rule ack R-2 R-1 R-3 R-2 --as shop-api");
    let rules = zone.json("rule list")["rules"].clone();
    assert!(rules.as_array().unwrap().iter().all(|rule| rule["awaiting"] == json!(["shop-ui"])), "{rules}");
    let stored = zone.stored("shop_team/RULES_LEDGER.md");
    assert_eq!(stored.matches("| shop-api |").count(), 3);
    assert_eq!(stored.matches('\n').count(), stored.matches("\r\n").count());
}

#[test]
fn a_member_who_was_away_finds_the_rule_in_its_brief() {
    let zone = Sandbox::with_team();
    zone.ok("team bench shop-ui");
    assert_says(&zone.fails("rule issue x --as shop-api"), &["only the lead"]);
    let id = zone.id("rule issue 'Never push to main' --as shop");
    zone.ok("team add shop shop-qa --role r");
    for member in ["shop-ui", "shop-qa"] {
        assert_says(&zone.ok(&format!("brief {member}")), &[&id, "Never push to main"]);
    }
    zone.ok(&format!("rule ack {id} --as shop-qa"));
    assert_says(&zone.ok("rule ack --as shop-api"), &["Never push to main"]);
    assert_eq!(zone.json("rule list")["rules"][0]["awaiting"], json!(["shop-ui"]));
    assert_eq!(each(&zone.json("inbox shop-ui")["rules"], "id"), [&id]);
    let rows = [
        "| shop-api | active | 2027-02-03T09:00:00Z | 2027-02-03T09:00:00Z |",
        "| shop-ui | benched | 2027-02-03T09:00:00Z |  |",
    ];
    assert_says(&zone.stored("shop_team/RULES_LEDGER.md"), &rows);
    assert_says(&zone.fails("rule issue y --amends R-1 --as shop"), &["no rule"]);
}

#[test]
fn list_items_in_fenced_code_are_not_decisions_tasks_or_promises() {
    for code in
        ["```yaml\n- [ ] SAMPLE\n```", "````md\n```\n- [ ] SAMPLE\n```\n````", "  ~~~\n  - [ ] SAMPLE\n  ~~~"]
    {
        let zone = Sandbox::with_team();
        let list = format!("- [ ] Ship it\n{code}\n- [ ] Test it\n");
        zone.edit("shop_team/TODO.md", &list);
        let saved =
            zone.json_with("checkpoint --as shop", format!("## Decisions\n{list}## Commitments\n{list}"));
        assert_eq!(saved["decisions"].as_array().unwrap().len(), 2, "{code}");
        for listed in [zone.ok("task list --as shop"), zone.ok("promise list")] {
            assert!(listed.contains("Test it") && !listed.contains("SAMPLE"), "{listed}");
        }
    }
}

#[test]
fn a_fence_left_open_in_a_checkpoint_hides_no_decision() {
    let text = "## Decisions\n- Ship it\n```sh\n- Test it\n";
    assert_eq!(
        Sandbox::with_team().json_with("checkpoint --as shop", text)["decisions"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_promise_or_a_decision_may_start_with_a_denial() {
    let zone = Sandbox::with_team();
    let meant = [
        "Nothing ships before Friday",
        "None of the routes will go",
        "No new endpoints until March",
        "没有评审不发布",
    ];
    let no_news = [
        "None since the last checkpoint.",
        "No open commitments",
        "Nothing new (all done)",
        "Unchanged; see above",
        "暂无新承诺",
    ];
    let list: String = meant.iter().chain(&no_news).map(|item| format!("- {item}\n")).collect();
    let saved = zone.json_with("checkpoint --as shop", format!("## Decisions\n{list}## Commitments\n{list}"));
    assert_eq!(saved["decisions"].as_array().unwrap().len(), meant.len());
    assert_eq!(each(&zone.json("promise list")["promises"], "text"), meant);
}

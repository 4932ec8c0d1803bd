//! Handoffs and DONE reports, which must make sense alone.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_says};

const CHECKPOINT: &str = "### 1. Current Objective\nMake refunds idempotent.\n\
    ### 3. Completed Since Last Checkpoint\nKeyed refunds by order.\n### 4. In-Flight Work\nBackfill the old rows.\n\
    ### 6. Open Questions and Blockers\n- Who owns the ledger?\n### 8. Critical File References\n- src/refund.rs: the key\n";

fn busy_team() -> Sandbox {
    let zone = Sandbox::with_team();
    zone.checkpoint("shop-api", CHECKPOINT);
    zone.ok("decide 'Key by order id' --why 'Retries reuse it' --alternative 'A nonce' --as shop-api");
    zone.ok("task add 'Backfill keys' --as shop-api");
    zone.ok("task add 'Write the runbook' --as shop-api");
    zone
}

#[test]
fn a_handoff_carries_the_givers_knowledge_and_moves_its_tasks() {
    let zone = busy_team();
    let given = zone.json("handoff give --as shop-api --to shop-ui --why 'Finance needs it' --task backfill");
    let packet = [
        "kind: HANDOFF",
        "task_count: 1",
        "# Task Handoff: shop-api → shop-ui",
        "### Task 1: Backfill keys",
        "Finance needs it",
        "Make refunds idempotent",
        "Key by order id",
        "Retries reuse it",
        "Who owns the ledger?",
        "Backfill the old rows",
        "## 7. Related file references",
        "src/refund.rs",
    ];
    assert_says(&zone.text_of(&given), &packet);
    assert_eq!(zone.open("task", "shop-api"), ["Write the runbook"]);
    assert_says(
        &zone.stored("shop_team/teammates/shop-api/TODO.md"),
        &["Backfill keys [HANDED OFF → shop-ui at 2027-02-03 09:00"],
    );

    let id = given["id"].as_str().unwrap();
    assert_says(&zone.fails(&format!("handoff take {id} --as billing")), &["addressed to shop-ui"]);
    assert_says(&zone.fails(&format!("mark {id} resolved --as shop-ui")), &["on no list", "handoff take"]);
    assert_says(&zone.ok(&format!("handoff take {id} --as shop-ui")), &["took 1 task", "Retries reuse it"]);
    assert_says(&zone.fails(&format!("handoff take {id} --as shop-ui")), &["already"]);
    let [taken] = &zone.open("task", "shop-ui")[..] else { panic!("one task") };
    assert_says(
        taken,
        &[
            "[from HANDOFF, from shop-api, date: 2027-02-03] Backfill keys — why: Finance needs it — see shop_team/",
        ],
    );
}

#[test]
fn a_withdrawn_handoff_gives_the_tasks_back() {
    let zone = busy_team();
    let id = zone.id("handoff give --as shop-api --to billing --why w");
    assert!(zone.open("task", "shop-api").is_empty());
    zone.ok(&format!("mark {id} withdrawn --as shop-api"));
    assert_eq!(zone.open("task", "shop-api"), ["Backfill keys", "Write the runbook"]);
    zone.fails(&format!("handoff take {id} --as billing"));
    assert_says(&zone.fails(&format!("mark {id} open --as shop-api")), &["handoff give"]);
}

#[test]
fn nobody_takes_a_handoff_until_its_taker_is_named() {
    let zone = busy_team();
    let id = zone.id("handoff give --as shop-api --to TBD --why w");
    assert_says(&zone.ok("status"), &["needs a taker", &id[..7]]);
    assert_says(&zone.fails(&format!("handoff take {id} --as billing")), &["no taker", "atwz reassign"]);
    zone.ok(&format!("reassign {id} --to billing --as shop-api"));
    assert_eq!(
        zone.json(&format!("handoff take {id} --as billing"))["tasks"],
        json!(["Backfill keys", "Write the runbook"])
    );
}

#[test]
fn a_handoff_names_what_it_lacks() {
    let zone = Sandbox::with_team();
    assert_says(&zone.fails("handoff give --as billing --to shop --why w"), &["no open task", "--task"]);
    let notes = zone.notes("handoff give --as billing --to shop --why w --task 'Chase invoices'", "");
    assert_says(&notes, &["new task", "lacks context, next steps, files"]);
}

#[test]
fn the_originals_handoff_can_be_taken() {
    let zone = Sandbox::with_team();
    let name = "Billing_HANDOFF_20270201_0915_to_Shop.md";
    zone.edit(&format!("meeting_room/{name}"), include_str!("../../fixtures/teams/handoff-zh.md"));
    assert_eq!(
        zone.json(&format!("handoff take {name} --as shop"))["tasks"],
        json!(["缓存税率", "补发票据"])
    );
    assert_says(&zone.open("task", "shop")[1], &["补发票据 — why: 客户在等"]);
}

#[test]
fn a_done_report_is_filled_in_from_the_zone() {
    let zone = busy_team();
    let task = zone.id("send --as shop --to shop-api --subject Refunds --text 'Customers are paid twice.'");
    zone.edit(
        "shop_team/teammates/shop-api/journal/2027-02/03.md",
        "### 2027-02-03T09:30:00Z — turn\n- Edited: src/pay.rs\n",
    );
    zone.ok("save");
    let report = zone.json(&format!(
        "reply {task} --as shop-api --type done --text 'No more doubles.\n\nNext: Tell finance.'"
    ));
    let text = zone.text_of(&report);
    let parts = [
        "## What was done\n\nNo more doubles.",
        "Next: Tell finance.",
        "## What was tried\n\n- A nonce",
        "## Where things are\n\n- src/refund.rs",
        "## Why the task exists",
        "Customers are paid twice.",
    ];
    assert_says(&text, &parts);
    assert!(!text.contains("What comes next"), "{text}");
    assert!(!text.contains("src/pay.rs"), "a journal's files stay off the branch: {text}");
    assert!(zone.inbox("shop-api").is_empty(), "the report resolves the task");
}

#[test]
fn a_done_report_names_what_is_missing() {
    let zone = Sandbox::with_team();
    let notes = zone.notes("send --as billing --to shop --type DONE --subject Invoices", "Sent them all.");
    assert_says(&notes, &["what was tried, files changed, what comes next, why the task exists"]);
}

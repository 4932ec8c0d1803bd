//! Documents written with an editor, or by the original.

use serde_json::json;

use super::each;
use crate::sandbox::{Sandbox, assert_says};

const DOCUMENT: &str = include_str!("../../fixtures/teams/document.md");

#[test]
fn the_originals_document_is_read_before_it_is_saved() {
    let zone = Sandbox::with_team();
    zone.edit("meeting_room/Billing_TASK_20270214_0915_prices.md", DOCUMENT);
    let tip = zone.tip();
    let read = &zone.json("inbox --as shop-api")["inbox"][0];
    assert_eq!(zone.tip(), tip, "reading never commits");
    assert_eq!(
        [&read["from"], &read["to"], &read["flaw"]],
        [&json!("billing"), &json!(["shop", "shop-api"]), &json!(null)]
    );
    assert!(zone.inbox("shop").is_empty(), "its row is ticked");
    assert_says(&zone.ok("inbox --as shop-ui"), &["FYI", "Café prices"]);
    assert_eq!(zone.json(&format!("mark {} resolved --as shop-api", read["id"]))["status"], "RESOLVED");
}

#[test]
fn a_status_change_alters_that_line_only() {
    let zone = Sandbox::with_team();
    let typed = "\u{feff}# Heads up\r\n\r\n---\r\nStatus:\topen  # new\r\nFrom: api\r\nto: @lead\r\n\
        subject: fix: the #42 thing\r\ndate: Feb 2, 2027\r\nmood: [grim\r\n---\r\nBody without a last newline";
    zone.edit("shop_team/roundtable/heads up.md", typed);
    let read = &zone.json("inbox --as shop")["inbox"][0];
    assert_eq!(
        [&read["subject"], &read["from"], &read["date"]],
        ["fix: the #42 thing", "shop-api", "2027-02-02T00:00:00Z"]
    );
    zone.ok(&format!("mark {} resolved --as shop", read["id"]));
    assert_eq!(zone.stored("shop_team/roundtable/heads up.md"), typed.replace("open", "RESOLVED"));
    zone.ok("archive 'heads up.md' --as shop-api");
    assert!(zone.zone_path("shop_team/archive/2027-02/heads up.md").exists());
}

#[test]
fn one_recipient_cannot_close_a_document_for_another() {
    let zone = Sandbox::with_team();
    zone.edit("meeting_room/both.md", "---\nfrom: Billing\nto: shop-api, shop-ui\n---\n# Both\n");
    zone.ok("mark both resolved --as shop-api");
    assert_eq!((zone.inbox("shop-api").len(), zone.inbox("shop-ui").len()), (0, 1));
}

#[test]
fn names_from_the_member_table_are_addresses() {
    let zone = Sandbox::with_team();
    zone.edit("README.md", zone.working("README.md").replace("|  | billing |", "| 账房 | Price Bot |"));
    zone.ok("save");
    zone.edit("meeting_room/a.md", "---\nfrom: Shop\nto: Price Bot\nsubject: a\n---\n");
    zone.edit("meeting_room/b.md", "---\nfrom: Shop\nto: 账房\nsubject: b\n---\n");
    assert_eq!(zone.inbox("billing"), ["a", "b"]);
}

#[test]
fn a_document_that_is_not_understood_shows_up_and_stops_nothing() {
    let zone = Sandbox::with_team();
    zone.ok("send --to shop-api --subject Fine");
    zone.edit("shop_team/roundtable/prose.md", "Could someone look at the cart?\n");
    zone.edit("shop_team/roundtable/status.md", "---\nfrom: lead\nto: api\nstatus: perhaps\n---\n");
    zone.edit("shop_team/roundtable/typo.md", "---\nfrom: lead\nto: shop-apu\n---\n");
    zone.edit("shop_team/roundtable/when.md", "---\nfrom: lead\nto: api\ndate: 01/02/2027\n---\n");
    zone.edit("shop_team/roundtable/zeros.md", [0, 159, 146, 150]);
    let flaws = [
        "prose.md, line 1",
        "status.md, line 4",
        "perhaps",
        "typo.md, line 3",
        "shop-apu",
        "when.md, line 4",
        "zeros.md, line 1",
    ];
    assert_says(&zone.ok("inbox --as shop-api"), &[&["Fine"][..], &flaws].concat());
    assert_says(&zone.ok("status"), &flaws);

    assert_eq!(zone.json("mark status.md open --as shop")["flaw"], json!(null));
    assert_eq!(zone.json("reassign typo.md --to shop-ui --as shop")["flaw"], json!(null));
    assert!(each(&zone.json("inbox shop-ui")["inbox"], "subject").contains(&"typo"));
}

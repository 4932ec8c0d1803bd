use super::each;
use crate::sandbox::{Sandbox, assert_says};

/// Gives the agent a past in which every text holds `OLD`, and returns the id of its archived question.
fn live(zone: &Sandbox, agent: &str) -> String {
    zone.checkpoint(agent, "## Goal\nOLD goal\n");
    zone.ok(&format!("decide 'OLD decision' --why Because --as {agent}"));
    zone.ok(&format!("note 'OLD note' --as {agent}"));
    zone.ok(&format!("promise add 'OLD favour' --to {agent} --as shop-ui"));
    let question = zone.id(&format!("send --to shop-ui --subject 'OLD question' --as {agent}"));
    zone.ok(&format!("mark {question} resolved --as shop-ui"));
    zone.ok(&format!("archive --as {agent}"));
    zone.ok(&format!("send --to shop-ui --cc {agent} --subject 'OLD copy' --as shop"));
    question
}

#[test]
fn a_newcomer_inherits_nothing_however_its_name_was_freed() {
    let (add, onboard) = ("team add shop shop-api --role New", "onboard billing --role New");
    for (agent, freeing, taking, then) in [
        ("shop-api", "rename shop-api shop-core", add, Some("shop-core")),
        ("shop-api", "team remove shop-api --drop", add, Some("shop-api.left")),
        ("billing", "rename billing invoices", onboard, Some("invoices")),
        ("billing", "rm billing", onboard, None),
        ("billing", "rm billing", "rename spare billing", None),
    ] {
        let zone = Sandbox::with_team();
        zone.ok("onboard spare --role New");
        let question = live(&zone, agent);
        let past = zone.tip();
        zone.ok(freeing);
        zone.ok(taking);
        zone.ok(&format!("reply {question} --text More --as shop-ui"));
        zone.run(&format!("restore {agent} --at {past}"), "");

        for asking in ["brief", "inbox", "log", "log --decisions", "search goal --agent"] {
            let answer = zone.ok(&format!("{asking} {agent}"));
            assert!(!answer.contains("OLD"), "{freeing}, {taking}, {asking}:\n{answer}");
        }
        let promised = zone.json("promise list shop-ui");
        assert_says(each(&promised["promises"], "to")[0], &[then.unwrap_or("billing.left")]);
        if let Some(then) = then {
            assert_says(&zone.ok(&format!("log --decisions {then}")), &["OLD decision"]);
            assert_says(&zone.ok(&format!("show {then} --at {past}")), &["OLD goal"]);
        }
    }
}

#[test]
fn an_answer_reaches_the_agent_that_asked_under_its_present_name() {
    let zone = Sandbox::with_team();
    let question = live(&zone, "shop-api");
    zone.ok("rename shop-api shop-core");
    zone.ok("team add shop shop-api --role New");
    zone.ok(&format!("reply {question} --text More --as shop-ui"));
    assert!(zone.inbox("shop-core").contains(&"Re: OLD question".to_owned()));
}

#[test]
fn two_agents_that_had_one_name_each_get_their_own_past_back() {
    let zone = Sandbox::with_team();
    zone.checkpoint("billing", "## Goal\nThe first\n");
    let past = zone.tip();
    zone.ok("rename billing zeta");
    zone.ok("onboard billing --role New");
    zone.ok("rename billing alpha");
    zone.checkpoint("zeta", "## Goal\nLater\n");
    assert_says(&zone.fails(&format!("restore alpha --at {past}")), &["did not exist then"]);
    zone.ok(&format!("restore zeta --at {past}"));
    assert_says(&zone.ok("brief zeta"), &["The first"]);
}

#[test]
fn a_removed_agent_that_is_restored_has_its_mail_and_its_history() {
    let zone = Sandbox::with_team();
    live(&zone, "billing");
    let past = zone.tip();
    zone.ok("rm billing");
    zone.ok(&format!("restore billing --at {past}"));
    assert_eq!(zone.inbox("billing"), ["OLD copy"]);
    assert_says(&zone.ok("log --decisions billing"), &["OLD decision"]);
}

#[test]
fn a_name_that_some_disk_cannot_hold_is_refused_when_it_is_made() {
    let zone = Sandbox::with_team();
    for name in ["con", "AUX", "nul.txt", "Com1", "lpt²"] {
        for line in ["onboard NAME --role r", "team add shop NAME --role r", "rename billing NAME"] {
            assert_says(&zone.fails(&line.replace("NAME", name)), &["Windows", "device"]);
        }
    }
    assert_says(&zone.fails("onboard Docs --role r"), &["own use"]);
    for (name, twin) in [("ΟΔΟΣ", "οδοσ"), ("straße", "STRASSE"), ("café", "CAFE\u{301}")] {
        zone.ok(&format!("onboard {name} --role r"));
        assert_says(&zone.fails(&format!("onboard {twin} --role r")), &["letter case"]);
    }
    for name in ["console", "com10", "aux-api"] {
        zone.ok(&format!("onboard {name} --role r"));
    }
}

#[test]
fn a_zone_that_has_such_a_name_opens_and_can_be_mended() {
    let zone = Sandbox::with_team();
    zone.commit_with_git("aux/README.md", "# aux\n");
    zone.checkpoint("aux", "## Goal\nStill here\n");
    zone.ok("rename aux auxiliary");
    assert_says(&zone.ok("brief auxiliary"), &["Still here"]);
}

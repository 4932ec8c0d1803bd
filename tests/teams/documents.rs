//! Sending, marking, answering and archiving.

use serde_json::json;

use super::each;
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn the_room_follows_from_the_addresses() {
    let zone = Sandbox::with_team();
    for (addresses, room) in [
        ("--as shop --to shop-api", "shop_team/roundtable/"),
        ("--as shop-api --to ui", "shop_team/roundtable/"),
        ("--as shop-api --to ALL", "shop_team/roundtable/"),
        ("--as shop --to shop_team/ALL", "shop_team/roundtable/"),
        ("--as shop-api --to lead --cc billing", "meeting_room/"),
        ("--as shop --to ALL", "meeting_room/"),
        ("--as billing --to shop-api", "meeting_room/"),
    ] {
        let sent = zone.json(&format!("send {addresses} --subject s"));
        assert!(sent["path"].as_str().unwrap().starts_with(room), "{addresses}: {sent}");
    }
    assert_eq!(zone.inbox("billing").len(), 2);
}

#[test]
fn every_spelling_of_the_lead_reaches_it() {
    let zone = Sandbox::with_team();
    zone.ok("onboard blog --team --role r");
    let spellings = ["lead", "team-lead", "shop_team/lead", "@Shop", "shop_team"];
    for to in spellings {
        zone.ok(&format!("send --as shop-api --to {to} --subject {to}"));
    }
    assert_eq!(zone.inbox("shop"), spellings, "in the order sent, though within one second");
    assert!(zone.inbox("blog").is_empty());
    assert_says(&zone.fails("send --as billing --to lead --subject s"), &["could be any of"]);
}

#[test]
fn a_bad_send_commits_nothing() {
    let zone = Sandbox::with_team();
    zone.edit("shop_team/notes.md", "an unsaved edit");
    assert_says(&zone.fails("send --to shop-api,shop-iu --subject s"), &["shop-iu", "did you mean shop-ui"]);
    assert_says(&zone.fails("send --to shop --subject ' '"), &["subject is empty"]);
    assert_says(&zone.fails("send --to , --subject s"), &["no recipient"]);
    assert_says(&zone.fails("send --to TBD --subject s"), &["only a handoff"]);
    assert_says(&zone.fails("send --to shop --subject s --type memo"), &["use one of TASK"]);
}

#[test]
fn two_documents_of_one_instant_both_exist() {
    let zone = Sandbox::with_team();
    let line = "send --as shop --to billing --subject Same";
    assert_ne!(zone.id(line), zone.id(line));
    assert_eq!(zone.inbox("billing"), ["Same", "Same"]);
}

#[test]
fn the_last_recipient_to_finish_resolves_a_shared_document() {
    let zone = Sandbox::with_team();
    let sent = zone.json("send --as shop --to shop-api,shop-ui --subject Ship --priority high");
    let id = sent["id"].as_str().unwrap();
    assert_eq!(zone.json(&format!("mark {id} in-progress --as shop-ui"))["status"], "IN_PROGRESS");
    assert_eq!(
        zone.json(&format!("mark {id} resolved --as shop-api --note 'Keyed by order'"))["waiting_on"],
        json!(["shop-ui"])
    );
    assert_says(
        &zone.text_of(&sent),
        &["- [x] shop_team/shop-api: 2027", "Keyed by order", "- [ ] shop_team/shop-ui: started"],
    );
    assert!(zone.inbox("shop-api").is_empty());
    assert_says(&zone.ok("inbox --as shop"), &["Sent", "HIGH", "1/2 done", "to shop-ui", "Ship"]);
    assert_eq!(zone.json(&format!("mark {id} done --as shop-ui"))["status"], "RESOLVED");

    zone.ok(&format!("mark {id} open --as shop"));
    assert_eq!((zone.inbox("shop-api"), zone.inbox("shop-ui")), (vec!["Ship".into()], vec!["Ship".into()]));
}

#[test]
fn only_the_sender_and_the_recipients_change_a_status() {
    let zone = Sandbox::with_team();
    let id = zone.id("send --as shop-api --to shop-ui --cc billing --subject s");
    let to_all = zone.id("send --as shop --to ALL --subject s");
    for (id, agent) in [(&id, "shop"), (&id, "billing"), (&to_all, "billing")] {
        let refusal = zone.fails(&format!("mark {id} resolved --as {agent}"));
        assert_says(&refusal, &["only its sender", "named recipients", "hint:", "atwz reply"]);
    }
    assert_says(&zone.fails(&format!("mark {id} withdrawn --as shop-ui")), &["only its sender"]);
    zone.ok(&format!("mark {id} withdrawn --as shop-api"));
    assert_says(&zone.fails(&format!("mark {id} open --as shop-ui")), &["withdrawn"]);
    zone.ok(&format!("mark {to_all} resolved"));
    assert!(zone.inbox("billing").is_empty());
}

#[test]
fn only_the_sender_archives_and_only_what_is_finished() {
    let zone = Sandbox::with_team();
    let sent = zone.json("send --as shop-api --to shop-ui --subject s");
    let id = sent["id"].as_str().unwrap();
    assert_says(&zone.fails(&format!("archive {id} --as shop-api")), &["OPEN", "only a finished document"]);
    zone.at("2027-03-05T09:00:00Z").ok(&format!("mark {id} resolved --as shop-ui"));
    for agent in ["shop-ui", "shop"] {
        assert_says(&zone.fails(&format!("archive {id} --as {agent}")), &["only its sender, shop-api"]);
        assert_eq!(zone.json(&format!("archive --as {agent}"))["archived"], json!([]));
    }
    let archived = &zone.json("archive --as shop-api")["archived"][0];
    assert_eq!(archived["id"], id);
    assert_eq!(archived["path"], sent["path"].as_str().unwrap().replace("roundtable", "archive/2027-02"));
    assert!(!zone.zone_path(sent["path"].as_str().unwrap()).exists());
    assert_says(&zone.fails(&format!("mark {id} open --as shop-api")), &["is archived"]);
}

#[test]
fn a_thread_holds_together_across_the_archive() {
    let zone = Sandbox::with_team();
    let task = zone.id("send --as shop --to shop-api --subject Refunds --text First");
    let question = zone.id(&format!("reply {task} --as shop-api --text Second"));
    let answer = zone.json(&format!("reply {question} --as shop --text Third"));
    assert_eq!((&answer["subject"], &answer["to"]), (&json!("Re: Refunds"), &json!(["shop-api"])));
    assert!(zone.inbox("shop").is_empty(), "an answered reply is settled");
    assert_eq!(zone.inbox("shop-api"), ["Refunds", "Re: Refunds"]);
    zone.ok("archive --as shop-api");
    assert_says(
        &zone.ok(&format!("show {}", &task[..7])),
        &["First", &question[..7], &answer["id"].as_str().unwrap()[..7]],
    );
    assert_says(&zone.fails(&format!("reply {task} --as shop-api")), &["reply is empty"]);
}

#[test]
fn a_sender_can_pass_a_document_to_others() {
    let zone = Sandbox::with_team();
    let id = zone.id("send --as shop --to shop-api --subject s");
    zone.ok(&format!("mark {id} in-progress --as shop-api"));
    zone.fails(&format!("reassign {id} --to shop-ui --as shop-api"));
    assert_eq!(zone.json(&format!("reassign {id} --to shop-ui,billing --as shop"))["status"], "OPEN");
    assert_eq!(
        [zone.inbox("shop-api").len(), zone.inbox("shop-ui").len(), zone.inbox("billing").len()],
        [0, 1, 1]
    );
}

#[test]
fn a_secret_in_a_subject_reaches_neither_the_file_nor_its_name() {
    let zone = Sandbox::with_team();
    let secret = ["ghp_", "k3Jd8sLq0PzX7vNw2RtY5uBm9CfH1aGe4WoD"].concat();
    zone.ok(&format!("send --to shop --subject {secret}"));
    assert!(!zone.git("log -p atwz").to_lowercase().contains(&secret[4..16].to_lowercase()));
}

#[test]
fn everyday_commands_never_read_the_archives() {
    let zone = Sandbox::with_team();
    let id = zone.id("send --as shop --to billing --subject Old");
    zone.ok(&format!("mark {id} resolved"));
    zone.ok("archive");
    // With the month's tree gone from the object store, any read of it would fail.
    let month = zone.git("rev-parse atwz:archive/2027-02");
    std::fs::remove_file(zone.dir.join(".git/objects").join(&month[..2]).join(&month[2..])).unwrap();
    assert_eq!(zone.notes("send --as shop --to billing --subject New", ""), "");
    assert_eq!(each(&zone.json("status")["agents"][0]["documents"], "subject"), ["New"]);
    assert_eq!(zone.inbox("billing"), ["New"]);
}

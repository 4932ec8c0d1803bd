use std::fs;

use serde_json::{Value, json};

use super::API;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES, hook_errors, steps};
use crate::sandbox::{Sandbox, assert_says, stdout};

fn every_fixture() -> Vec<String> {
    let payloads: Value = serde_json::from_str(include_str!("../../fixtures/claude/payloads.json")).unwrap();
    payloads.as_object().unwrap().keys().cloned().collect()
}

fn files(sandbox: &Sandbox) -> String {
    stdout("find", sandbox.command("find").arg(".").output().unwrap())
}

#[test]
fn a_project_that_has_not_opted_in_gets_no_file_and_no_answer() {
    let origin = Sandbox::with_team();
    origin.git("clone -q . ../clone");
    for sandbox in [Sandbox::folder(), Sandbox::repository(), origin.beside("clone")] {
        let (client, before) = (Client::unseen(&sandbox), files(&sandbox));
        for name in every_fixture() {
            assert!(client.hook(&name, json!({})).is_null(), "{name}");
        }
        assert_eq!(sandbox.ok_with("hook", "{"), "");
        assert_eq!(files(&sandbox), before);
    }
}

#[test]
fn bad_input_exits_0_and_is_logged() {
    let sandbox = Sandbox::with_team();
    let deep = format!("{{\"tool_input\":{{\"command\":{}", "[".repeat(100_000));
    let escape = r#"{"hook_event_name":"Stop","session_id":"../x","transcript_path":"/t"}"#;
    for (line, input) in [
        ("hook", "{"),
        ("hook", ""),
        ("hook", &deep),
        ("hook", r#"{"hook_event_name":"Novel"}"#),
        ("hook --novel", r#"{"hook_event_name":"Notification"}"#),
        ("-C . hook", escape),
    ] {
        assert_eq!(sandbox.ok_with(line, input), "");
    }
    let log = hook_errors(&sandbox);
    assert_says(
        &log,
        &[
            "not a hook's JSON",
            "not a hook's JSON",
            "not a hook's JSON",
            "Novel",
            "--novel",
            "not a session id",
        ],
    );
    assert_eq!(log.lines().count(), 6);
}

#[test]
fn a_transcript_that_comes_after_the_first_turn_is_no_fault_and_loses_nothing() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.ran("quick");
        let late = fs::read_to_string(&api.transcript).unwrap();
        fs::remove_file(&api.transcript).unwrap();
        let event = if mode == Mode::InProcess { "SubagentStop.*" } else { "Stop.*" };
        api.hook(event, json!({ "last_assistant_message": "Done" }));

        api.append(&late);
        api.say("Done");
        sandbox.at("2027-02-03T10:00:00Z");
        api.kill();
        sandbox.ok("reactivate shop --take-over");
        assert_eq!(hook_errors(&sandbox), "");
        assert_eq!(steps(&sandbox, API), ["Answer: Done", "From team-lead: Be shop-api", "Ran: quick"]);
    }
}

#[test]
fn a_transcript_that_never_comes_is_logged_and_the_answers_are_still_kept() {
    for killed in [false, true] {
        let sandbox = Sandbox::with_team();
        let solo = Client::bound(&sandbox, "billing");
        fs::remove_file(&solo.transcript).unwrap();
        solo.hook("Stop.lead", json!({ "last_assistant_message": "One" }));
        solo.hook("Stop.lead", json!({ "last_assistant_message": "Two" }));
        if killed {
            solo.kill();
            sandbox.ok("reactivate");
        } else {
            sandbox.at("2027-02-03T09:01:00Z");
            assert_eq!(stdout("hook", solo.raw_hook("SessionEnd.clear.lead", json!({}))), "");
        }
        assert_says(&hook_errors(&sandbox), &["the transcript", "is missing"]);
        assert_eq!(steps(&sandbox, "billing"), ["Answer: One", "Answer: Two"]);
    }
}

#[test]
fn a_broken_store_stops_nobody_and_its_steps_are_recorded_later() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    lead.ran("during");
    let (objects, aside) = (sandbox.dir.join(".git/objects"), sandbox.dir.join(".git/aside"));
    sandbox.wait_for_upkeep();
    fs::rename(&objects, &aside).unwrap();
    for name in every_fixture() {
        assert!(lead.raw_hook(&name, json!({})).status.success(), "{name}");
    }
    assert!(hook_errors(&sandbox).contains("Stop: "));
    fs::rename(aside, objects).unwrap();
    lead.kill();
    sandbox.ok("reactivate");
    assert!(steps(&sandbox, "shop_team").contains(&"Ran: during".into()));
}

#[test]
fn what_a_hook_gave_up_waiting_to_write_is_written_later() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let alice = lead.spawn(Mode::InProcess, "alice");
    alice.ran("held up");
    let lock = sandbox.dir.join(".git/refs/heads/atwz.lock");
    fs::write(&lock, "").unwrap();
    for event in ["PreToolUse.SendMessage-shutdown_response.*", "SubagentStop.*"] {
        assert!(alice.raw_hook(event, json!({})).status.success());
    }
    assert_eq!(hook_errors(&sandbox).lines().count(), 2);
    fs::remove_file(lock).unwrap();

    // Alice's process lives on, and she will run no more hooks.
    Client::unseen(&sandbox).raw_hook("SessionStart.startup.lead", json!({}));
    assert!(steps(&sandbox, "shop_team/teammates/alice").contains(&"Ran: held up".into()));
    assert_eq!(crate::sandbox::claude::roster_entry(&sandbox, "shop_team", "alice")["status"], "benched");
}

use std::fs;

use serde_json::json;

use super::API;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES, journal, steps};
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

#[test]
fn a_turn_is_recorded_without_output_or_thinking() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.say("Let me look.");
        api.ran("cargo test");
        api.finish(&api.begin("Edit", json!({ "file_path": sandbox.dir.join("src/main.rs") })), false);
        api.finish(&api.begin("Bash", json!({ "command": "false" })), true);
        api.send("team-lead", "Refunds\nwork");
        api.end_turn("All done");
        api.hear("team-lead", "More");
        api.end_turn("All done");
        let expected = [
            "From team-lead: Be shop-api",
            "Said: Let me look.",
            "Ran: cargo test",
            "Edited: src/main.rs",
            "Ran: false (failed)",
            "To team-lead: Refunds work",
            "Answer: All done",
            "From team-lead: More",
            "Answer: All done",
        ];
        assert_eq!(steps(&sandbox, API), expected);
        assert_says(&sandbox.ok("log -n 1 --kind journal"), &["shop-api", "All done"]);
        assert!(!sandbox.git("log -p atwz").contains("All done"));
    }
}

#[test]
fn a_real_leads_transcript_reads_as_its_steps() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    lead.append(include_str!("../../fixtures/claude/lead.jsonl"));
    lead.hook("SessionEnd.prompt_input_exit.lead", json!({}));
    let steps = steps(&sandbox, "shop_team").join("\n");
    assert_says(
        &steps,
        &[
            "User: GO\nSpawned: alice, for alice work\nAnswer: spawned\nReport of alice: alice done\n",
            "To alice: job-two\n",
            "Ran: echo h\nSummary: (the summary)\nRan: echo i\nAnswer: lead four\nSummary: (the summary)\nUser: /compact keep the plan\nUser: P5\n",
        ],
    );
    assert!(!steps.replace("(the summary)", "").contains('('), "{steps}");
}

#[test]
fn compaction_and_api_failures_record_too() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.ran("one");
        api.compact();
        api.ran("two");
        api.hook("StopFailure.*", json!({}));
        assert_says(&journal(&sandbox, API), &["before compaction", "Ran: one", "API failure", "Ran: two"]);
        assert!(!journal(&sandbox, API).contains("Answer"));
    }
}

#[test]
fn a_kill_loses_no_step_and_repeats_none() {
    for (mode, by_command) in [(Mode::InProcess, true), (Mode::Tmux, false)] {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.ran("one");
        api.end_turn("First");
        api.hear("team-lead", "Next");
        api.ran("two");
        api.begin("Bash", json!({ "command": "three" }));
        api.append("not json\n{\"type\":\"new-kind\",\"message\":7}\n{\"type\":\"assistant\",\"mess");
        lead.kill();
        api.kill();
        for _ in 0..2 {
            if by_command {
                assert!(sandbox.ok("reactivate shop").contains("three (outcome unknown)"));
            } else {
                Client::start(&sandbox);
            }
            let expected = [
                "Ran: one",
                "Answer: First",
                "From team-lead: Next",
                "Ran: two",
                "Ran: three (outcome unknown)",
            ];
            assert_eq!(steps(&sandbox, API)[1..], expected);
        }
    }
}

#[test]
fn a_crash_between_the_commit_and_the_session_file_repeats_nothing() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    let file = sandbox.dir.join(format!(".git/atwz/sessions/{}.json", solo.session));
    for turn in ["one", "two"] {
        let before = fs::read(&file).unwrap();
        solo.ran(turn);
        solo.end_turn(turn);
        fs::write(&file, before).unwrap();
    }
    solo.kill();
    sandbox.ok("reactivate");
    assert_eq!(
        steps(&sandbox, "billing"),
        ["User: Get going", "Ran: one", "Answer: one", "Ran: two", "Answer: two"]
    );
}

#[test]
fn hooks_that_run_at_once_record_a_turn_once() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    solo.ran("one");
    let payload = solo.payload("Stop.lead", json!({ "last_assistant_message": "Done" })).to_string();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            let (mut command, payload) = (solo.command("atwz"), &payload);
            scope.spawn(move || feed(command.arg("hook"), payload));
        }
    });
    assert_eq!(steps(&sandbox, "billing"), ["User: Get going", "Ran: one", "Answer: Done"]);
}

#[test]
fn a_torn_record_is_read_once_it_is_whole() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    solo.append("{\"type\":\"user\",\"message\":{\"cont");
    solo.compact();
    solo.append("ent\":\"Late\"}}\r\n");
    solo.compact();
    assert_eq!(steps(&sandbox, "billing"), ["User: Get going", "User: Late"]);
}

#[test]
fn a_very_long_record_is_still_read() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    solo.finish(
        &solo.begin("Write", json!({ "content": "x".repeat(3 << 20), "file_path": "/etc/big" })),
        false,
    );
    solo.ran("after");
    solo.compact();
    assert_eq!(steps(&sandbox, "billing")[1..], ["Edited: /etc/big <!-- 1448 -->", "Ran: after"]);
}

#[test]
fn a_message_that_was_never_delivered_reaches_its_recipients_brief() {
    for killed in [true, false] {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(Mode::InProcess, "shop-api");
        for text in ["Heard", "Again", "Again", "Lost"] {
            lead.send("shop-api", text);
        }
        lead.end_turn("Sent");
        api.hear("team-lead", "Heard");
        api.hear("team-lead", "Again");
        let inbox = json!([{ "from": "team-lead", "text": "Lost" }, { "from": "shop-ui", "text": "Queued" }]);
        if killed {
            fs::write(lead.list_team(&[&api]).join("inboxes/shop-api.json"), inbox.to_string()).unwrap();
        } else {
            lead.hook("SessionEnd.prompt_input_exit.lead", json!({}));
        }
        lead.kill();
        sandbox.ok("reactivate shop");
        let mut lost = steps(&sandbox, API);
        lost.retain(|step| step.starts_with("Never delivered"));
        let expected = ["team-lead: Again", "team-lead: Lost", "shop-ui: Queued"]
            .map(|it| format!("Never delivered, from {it}"));
        assert_eq!(lost, expected[..2 + usize::from(killed)]);
        assert!(sandbox.ok("brief shop-api").contains("Never delivered, from team-lead: Lost"));
    }
}

#[test]
fn a_secret_is_redacted_before_the_cut_could_disguise_it() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6");
    solo.ran(&format!("echo {} {token}", "x".repeat(475)));
    solo.end_turn(&format!("{} {token}", "y".repeat(50)));
    assert!(!sandbox.git("log -p atwz").contains("aB3dE6"));
}

#[test]
fn the_recorder_can_be_turned_off_and_does_not_catch_up() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    sandbox.edit("atwz.yaml", "format: 1\nrecorder: false\n");
    sandbox.ok("save");
    solo.ran("private");
    solo.end_turn("Private too");
    sandbox.edit("atwz.yaml", "format: 1\n");
    sandbox.ok("save");
    solo.user("Public");
    solo.end_turn("Yes");
    assert_eq!(steps(&sandbox, "billing"), ["User: Public", "Answer: Yes"]);
}

#[test]
fn sessions_that_were_killed_under_release_0_2_are_recovered() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("install");
    let host = stdout("uname", sandbox.command("uname").arg("-n").output().unwrap());
    let leave_behind = |file: &str, request: &str| {
        let client = Client::unseen(&sandbox);
        client.user(request);
        client.ran("make");
        let file = file.replace("SESSION", &client.session).replace("HOST", host.trim());
        let file = file.replace("TRANSCRIPT", client.transcript.to_str().unwrap());
        sandbox.write(&format!(".git/atwz/sessions/{}.json", client.session), file);
        client.session
    };
    leave_behind(include_str!("../../fixtures/sessions/0.2.0-agent.json"), "Send the invoices");
    let plain = leave_behind(include_str!("../../fixtures/sessions/0.2.0-plain.json"), "Tidy the build");
    sandbox.ok("rename billing invoices");

    sandbox.ok("reactivate");
    assert_eq!(steps(&sandbox, "invoices"), ["User: Send the invoices", "Ran: make"]);
    assert_says(&sandbox.ok(&format!("brief {plain}")), &["Tidy the build", "Ran: make"]);
}

#[test]
fn a_request_is_kept_beside_a_large_image_and_half_an_emoji() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    let image = json!({ "type": "image", "source": { "data": "A".repeat(3 << 20) } });
    let content = json!([image, { "type": "text", "text": "Match this HALF" }]);
    let record = json!({ "type": "user", "message": { "content": content } }).to_string();
    solo.append(&format!("{}\n", record.replace("HALF", r"\ud83d")));
    solo.end_turn("Matched");
    assert_eq!(steps(&sandbox, "billing")[1..], ["User: Match this \u{fffd}", "Answer: Matched"]);
}

use std::fs;

use serde_json::json;

use super::API;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES};
use crate::sandbox::{Sandbox, assert_says};

const SAVE: &str = "echo '## Next action\nRest' | atwz checkpoint";
const DUE: &str = "2027-02-03T09:15:00Z";

#[test]
fn it_blocks_once_at_fifteen_minutes_and_the_real_answer_stands() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        sandbox.checkpoint("shop-api", "## Next action\nStart");
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.bash("true");
        sandbox.at("2027-02-03T09:14:59Z");
        assert_eq!(api.idle(), None);
        sandbox.at(DUE);
        assert!(api.end_turn("The real answer").is_null());
        assert!(api.idle().unwrap().contains("15m ago"));
        assert_eq!(api.bash(SAVE)["continue"], false);

        sandbox.at("2027-02-03T11:00:00Z");
        assert_eq!(api.idle(), None);
        api.bash("true");
        assert!(api.idle().is_some());
        api.bash("true");
        assert_eq!((api.idle(), api.idle()), (None, None));
    }
}

#[test]
fn each_section_that_the_gate_names_can_be_saved_alone_without_losing_the_others() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    api.bash("true");
    sandbox.at(DUE);
    let request = api.idle().unwrap();
    let headings: Vec<_> =
        request.split("## ").skip(1).filter_map(|rest| rest.split([',', ')']).next()).collect();
    assert_eq!(headings.len(), 5, "{request}");
    for (number, heading) in headings.iter().enumerate() {
        sandbox.checkpoint("shop-api", &format!("## {heading}\nText {number}\n"));
    }
    assert_says(&sandbox.ok("show shop-api"), &["Text 0", "Text 1", "Text 2", "Text 3", "Text 4"]);
}

#[test]
fn a_teammate_that_talks_over_its_answer_is_asked_to_repeat_it() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    api.bash("true");
    assert_eq!(api.idle(), None);
    sandbox.at(DUE);
    assert!(api.idle().unwrap().contains("never saved"));
    api.say("Saving now.");
    assert!(api.bash(SAVE).to_string().contains("repeating"));
    assert_eq!(api.idle(), None);
}

#[test]
fn a_waiting_teammate_is_never_nagged() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    api.bash("true");
    api.bash(SAVE);
    sandbox.at("2027-02-04T09:00:00Z");
    api.send("team-lead", "Still here");
    api.bash("atwz inbox");
    api.end_turn("Waiting");
    assert_eq!(api.idle(), None);
}

#[test]
fn fresh_files_do_not_pass_for_a_fresh_checkpoint() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## Next action\nStart");
    fs::remove_dir_all(sandbox.zone_path("")).unwrap();
    sandbox.at(DUE);
    let lead = Client::start(&sandbox);
    lead.ok("atwz reactivate shop");
    let api = lead.spawn(Mode::Tmux, "shop-api");
    api.bash(&format!("touch {}/*", sandbox.zone_path(API).display()));
    assert!(api.idle().is_some());
}

#[test]
fn the_interval_is_a_setting_and_a_failed_command_is_work() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::Tmux, "shop-api");
    api.hook("PostToolUseFailure.Bash.tmux", json!({}));
    sandbox.at("2027-02-03T09:05:00Z");
    assert_eq!(api.idle(), None);
    sandbox.edit("atwz.yaml", "format: 1\ncheckpoint_minutes: 5\n");
    sandbox.ok("save");
    assert!(api.idle().is_some());
    let checkpoint = sandbox.zone_path(API).join("working-context.md");
    assert_eq!(api.write(&checkpoint, "## Next action\nSend {\"id\": 7}\n")["continue"], false);
}

#[test]
fn a_solo_agent_is_asked_once_as_its_turn_ends() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    solo.bash("true");
    sandbox.at(DUE);
    assert_eq!(solo.end_turn("Done")["decision"], "block");
    solo.bash("true");
    assert!(solo.end_turn("No").is_null());
}

#[test]
fn a_wrong_clock_does_not_silence_the_gate() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    sandbox.at("2027-02-03T17:00:00Z");
    sandbox.checkpoint("billing", "## Next action\nStart");
    solo.bash("true");
    sandbox.at("2027-02-03T09:00:00Z");
    solo.bash("true");
    assert!(solo.end_turn("Early").is_null());
    sandbox.at(DUE);
    solo.bash("true");
    assert!(solo.end_turn("Due")["reason"].as_str().unwrap().contains("15m ago"));
}

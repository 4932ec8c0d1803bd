//! `ATWZ_LOG=debug` says why, and changes no answer.

use std::fs;
use std::path::PathBuf;
use std::process::Output;

use serde_json::{Value, json};

use crate::sandbox::claude::Client;
use crate::sandbox::{Sandbox, assert_says, feed};

fn log_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join(".local/state/atwz/hooks.log")
}

fn logged_hook(client: &Client<'_>, name: &str, changes: Value) -> Output {
    let payload = client.payload(name, changes).to_string();
    feed(client.command("atwz").arg("hook").env("ATWZ_LOG", "debug"), payload)
}

#[test]
fn a_hook_logs_to_a_file_and_answers_as_it_does_without_the_log() {
    let sandbox = Sandbox::with_team();
    let billing = Client::bound(&sandbox, "billing");
    let trespass = json!({ "tool_input": { "file_path": sandbox.zone_path("shop_team/notes.md") } });
    let quiet = billing.raw_hook("PreToolUse.Write.lead", trespass.clone());
    assert!(!quiet.stdout.is_empty() && !log_file(&sandbox).exists());
    assert_eq!(logged_hook(&billing, "PreToolUse.Write.lead", trespass), quiet);

    billing.user("PRIVATE words");
    assert!(logged_hook(&billing, "Stop.lead", json!({})).stderr.is_empty());
    sandbox.git("config atwz.recorder false");
    logged_hook(&billing, "Stop.lead", json!({}));
    let log = fs::read_to_string(log_file(&sandbox)).unwrap();
    let event = format!("Stop from Claude Code session {}", billing.session);
    assert_says(&log, &[&event, "recorded 3 steps", "not recorded: recording is turned off"]);
    assert!(!log.contains("PRIVATE"), "{log}");
}

#[test]
fn a_hook_says_that_its_project_has_not_opted_in() {
    let sandbox = Sandbox::repository();
    logged_hook(&Client::unseen(&sandbox), "Stop.lead", json!({}));
    assert_says(&fs::read_to_string(log_file(&sandbox)).unwrap(), &["ignored", "atwz install"]);
}

#[test]
fn a_command_says_whom_it_acts_as_and_which_work_it_chose() {
    let sandbox = Sandbox::with_team();
    let billing = Client::bound(&sandbox, "billing");
    billing.end_turn("Done");
    let log = |line: &str| String::from_utf8(billing.sh(line).stderr).unwrap();
    assert_says(&log("ATWZ_LOG=debug atwz use"), &["acting as billing", &billing.session]);
    assert_eq!(log("ATWZ_LOG=off atwz use"), "");

    billing.kill();
    let output = feed(sandbox.atwz("reactivate --json").env("ATWZ_LOG", "debug"), "");
    assert_says(&String::from_utf8(output.stderr).unwrap(), &["acting as the user", "chose billing"]);
    serde_json::from_slice::<Value>(&output.stdout).unwrap();
}

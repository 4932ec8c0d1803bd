//! `atwz recall`, and the reminders that hooks give unasked.

mod asked;
mod index;
mod unasked;

use std::time::{Duration, Instant};

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::sandbox::claude::Client;

const QUESTION: &str = "why did we drop the timeout for dead sessions?";
const REQUEST: &str = "Should a timeout decide that a session is dead?";
const REASON: &str =
    "I dropped the timeout: a healthy session can be silent for an hour during a long build.";

const LINKER_ERROR: &str =
    "/home/ada/shop/src/pay.c:12:5: error: cannot find libkestrel in /tmp/tmp.Xq81LmZ/9f8e7d6c";
const SAME_ERROR_ELSEWHERE: &str =
    "/srv/ci/cart.c:340:17: error: cannot find libkestrel in /var/tmp/b/41aa02be";

fn installed() -> Sandbox {
    let sandbox = Sandbox::repository();
    sandbox.ok("install --local");
    sandbox
}

/// A session of one turn. Returns the first eight characters of its id.
fn talk(sandbox: &Sandbox, request: &str, answer: &str) -> String {
    let client = Client::start(sandbox);
    client.user(request);
    client.end_turn(answer);
    client.session[..8].to_owned()
}

fn fail(client: &Client, command: &str, error: &str) {
    let call = client.begin("Bash", json!({ "command": command }));
    let content = format!("Exit code 2\n{error}");
    let result =
        json!([{ "type": "tool_result", "tool_use_id": call, "content": content, "is_error": true }]);
    client.append(&format!(
        "{}\n",
        json!({ "type": "user", "message": { "role": "user", "content": result } })
    ));
}

/// A session that meets [`LINKER_ERROR`], and solves it after a long search.
fn solve_linker_error(sandbox: &Sandbox) -> String {
    let client = Client::start(sandbox);
    client.user("Get the nightly green");
    fail(&client, "make", LINKER_ERROR);
    for step in 0..12 {
        client.say(&format!("Looking at candidate {step}. {}", "Nothing unusual so far. ".repeat(12)));
    }
    client.say("The vendored copy was never unpacked.");
    client.ran("./tools/unpack-vendor --all");
    client.ran("make");
    client.end_turn("The nightly is green.");
    client.session[..8].to_owned()
}

/// Waits until the background worker has indexed all that hooks have asked it to.
fn settle(sandbox: &Sandbox) {
    let began = Instant::now();
    while ["recall", "recall.taken"].iter().any(|it| sandbox.dir.join(".git/atwz/due").join(it).exists()) {
        assert!(began.elapsed() < Duration::from_secs(120), "the worker never finished");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn ask(sandbox: &Sandbox, question: &str) -> String {
    sandbox.ok_with("recall -", question)
}

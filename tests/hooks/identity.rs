//! A command acts as whoever typed it, or not at all, and a running session is told from a dead one.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use super::API;
use crate::sandbox::claude::{Client, Mode, steps};
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

const SUBAGENT: &str = "a0123456789abcdef";

fn author(sandbox: &Sandbox) -> String {
    sandbox.git("log -1 --format=%an atwz")
}

/// The line as the hook leaves it. `who` changes the payload.
fn asked(client: &Client<'_>, line: &str, who: &Value) -> String {
    let mut call = who.clone();
    call["tool_input"] = json!({ "command": line });
    let answer = client.hook("PreToolUse.Bash.*", call);
    answer["hookSpecificOutput"]["updatedInput"]["command"].as_str().unwrap_or(line).into()
}

fn attempt(client: &Client<'_>, line: &str, mut who: Value) -> Output {
    let line = asked(client, line, &who);
    let output = client.sh(&line);
    who["tool_input"] = json!({ "command": line });
    client.hook("PostToolUse.Bash.*", who);
    output
}

#[track_caller]
fn assert_refused(output: Output, suspect: &str) {
    assert!(!output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), &["cannot tell who is acting", suspect, "--as"]);
}

#[test]
fn a_guests_hidden_command_is_refused_and_the_leads_is_not() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    fs::write(sandbox.dir.join("save.sh"), "atwz decide Hidden --why B\n").unwrap();
    let before = sandbox.tip();
    for line in [
        "sh save.sh",
        "sh -c 'atwz decide A --why B'",
        "eval 'atwz decide A --why B'",
        "echo A | xargs atwz note",
    ] {
        assert_refused(attempt(&api, line, json!({})), "shop-api");
        assert_refused(attempt(&lead, line, json!({ "agent_id": SUBAGENT })), "a subagent");
    }
    assert_refused(attempt(&lead, "atwz decide A --why B", json!({ "agent_id": SUBAGENT })), "a subagent");
    assert!(!attempt(&lead, "atwz use billing --as user", json!({ "agent_id": SUBAGENT })).status.success());
    assert_eq!(sandbox.tip(), before);
    assert!(attempt(&api, "sh -c 'atwz brief shop-ui'", json!({})).status.success());

    api.bash("ATWZ_AGENT=shop-api sh save.sh");
    assert_eq!(author(&sandbox), "shop-api");
    lead.bash("sh save.sh");
    assert_eq!(author(&sandbox), "shop");
}

#[test]
fn the_lead_works_on_while_a_guests_command_runs() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    asked(&api, "make", &json!({}));
    lead.bash("atwz decide A --why B && atwz reactivate");
    assert_eq!(sandbox.git("log -1 --format=%an atwz -- shop_team/decisions.md"), "shop");
    assert_refused(lead.sh("atwz note Whose"), "shop-api");

    // The user refused that command, so only the end of the turn says that it is over.
    api.end_turn("Refused");
    lead.ok("atwz note Mine");
}

#[test]
fn a_command_that_a_guest_left_in_the_background_never_acts_as_the_lead() {
    for (line, response) in [("true &", json!({})), ("true", json!({ "backgroundTaskId": "b1" }))] {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(Mode::InProcess, "shop-api");
        attempt(&api, line, json!({ "tool_response": response }));
        api.end_turn("Started");
        assert_refused(api.sh("atwz note Later"), "shop-api");

        lead.kill();
        let resumed = lead.restarted();
        resumed.hook("SessionStart.resume.lead", json!({}));
        resumed.ok("atwz note Mine");
    }
}

#[test]
fn a_subagent_that_is_named_after_a_member_acts_as_that_member() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let folder = lead.transcript.with_extension("").join("subagents");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("agent-{SUBAGENT}.meta.json")), r#"{"name":"shop-api"}"#).unwrap();
    assert!(attempt(&lead, "atwz decide A --why B", json!({ "agent_id": SUBAGENT })).status.success());
    assert_eq!(author(&sandbox), "shop-api");
    let edit = json!({ "agent_id": SUBAGENT, "tool_input": { "file_path": sandbox.zone_path("shop_team/notes.md") } });
    assert_eq!(lead.hook("PreToolUse.Write.lead", edit)["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn a_failed_teammate_that_comes_back_with_a_number_is_the_same_member() {
    for mode in crate::sandbox::claude::TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        sandbox.checkpoint("shop-api", "## Next action\nAdd the index");
        let lead = Client::bound(&sandbox, "shop");
        let first = lead.spawn(mode, "shop-api");
        lead.list_team(&[&first]);
        let call = json!({ "tool_input": { "name": "shop-api", "description": "d", "prompt": "Again" } });
        assert!(!lead.hook("PreToolUse.Agent.lead", call.clone()).to_string().contains("Add the index"));

        first.hook("Stop.tmux", json!({ "hook_event_name": "StopFailure", "agent_id": first.id_within() }));
        assert!(lead.hook("PreToolUse.Agent.lead", call).to_string().contains("Add the index"));
        let second = lead.teammate(mode, "shop-api-2");
        second.hear("team-lead", "Again");
        second.bash("atwz decide A --why B");
        second.end_turn("Back");
        assert_eq!(steps(&sandbox, API).last().unwrap(), "Answer: Back");
        assert!(!sandbox.ok("team list shop").contains("shop-api-2"));
    }
}

#[test]
fn a_binding_follows_the_session_into_the_background() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    lead.hook("SessionEnd.clear.lead", json!({ "reason": "prompt_input_exit" }));
    lead.kill();
    let job = sandbox.home().join("job");
    fs::create_dir(&job).unwrap();
    fs::write(
        job.join("state.json"),
        json!({ "sessionId": "moved", "movedFromSessionId": lead.session }).to_string(),
    )
    .unwrap();
    for (id, standing) in [("fork-of-the-job", "no agent is bound"), ("moved", "the lead of shop_team")] {
        let fork = lead.restarted().moved_to(id);
        let start = fork.payload("SessionStart.resume.lead", json!({ "source": "fork" }));
        stdout("hook", feed(fork.command("atwz").arg("hook").env("CLAUDE_JOB_DIR", &job), start.to_string()));
        assert!(fork.ok("atwz use").contains(standing));
    }
}

/// Makes the session's file say that its process was seen from elsewhere.
#[cfg(target_os = "linux")]
fn seen_from(sandbox: &Sandbox, client: &Client<'_>, elsewhere: &[&str]) {
    let file = sandbox.dir.join(format!(".git/atwz/sessions/{}.json", client.session));
    let mut session: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    for field in elsewhere {
        session["process"][field] = "another".into();
    }
    fs::write(file, session.to_string()).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_counts_as_running_only_where_it_cannot_be_seen() {
    for (elsewhere, sandboxed, runs) in [
        (&["host"][..], false, false),
        (&["boot"], false, false),
        (&["space"], false, false),
        (&["space"], true, true),
        (&["host", "space"], false, true),
        (&["host", "boot", "machine"], false, true),
    ] {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        seen_from(&sandbox, &lead, elsewhere);
        lead.kill();
        let line = format!("{} atwz reactivate shop", if sandboxed { "SANDBOX_RUNTIME=1" } else { "" });
        assert_eq!(!Client::unseen(&sandbox).sh(&line).status.success(), runs, "{elsewhere:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_hook_looks_for_the_dead_on_behalf_of_a_sandboxed_command() {
    let sandbox = Sandbox::with_team();
    let (first, second) = (Client::bound(&sandbox, "shop"), Client::start(&sandbox));
    first.kill();
    seen_from(&sandbox, &first, &["space"]);
    second.bash("SANDBOX_RUNTIME=1 CLAUDE_PID=999999 atwz reactivate shop");
    assert!(sandbox.fails("reactivate shop").contains("still running"));
}

#[test]
fn a_teammate_s_powershell_commands_are_signed() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    // Each `§` marks where the flag belongs.
    for marked in [
        "atwz note§ hello",
        r"cd C:\src\; & 'C:\Program Files\atwz.exe' task add§ 'x'",
        "@'\nit's; atwz save\n'@ | atwz checkpoint§",
        "$mail = atwz inbox§; if ($?) { atwz save§ } else { Write-Host \"`\"; atwz save\" }",
        "atwz `\r\n  note§ \"é $(Get-Date)\" 2>&1 # ; atwz save",
    ] {
        let signed = asked(&api, &marked.replace('§', ""), &json!({ "tool_name": "PowerShell" }));
        assert_eq!(signed, marked.replace('§', " --as shop_team/shop-api"));
    }
}

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES, roster_entry, steps};

#[test]
fn a_native_spawn_makes_a_team_named_after_the_project() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::new();
        let lead = Client::start(&sandbox);
        lead.user("Build it");
        lead.spawn_with(
            mode,
            json!({ "name": "alice", "description": "d", "prompt": "Own the refunds", "model": "haiku" }),
        );
        lead.spawn(mode, "bob");
        lead.end_turn("Spawned");
        assert_eq!(roster_entry(&sandbox, "project_team", "alice")["model"], "haiku");
        assert_eq!(roster_entry(&sandbox, "project_team", "bob")["model"], "claude-opus-5-6");
        assert!(sandbox.ok("brief alice").contains("Own the refunds"));
        assert_eq!(steps(&sandbox, "project_team"), ["User: Build it", "Answer: Spawned"]);
    }
}

#[test]
fn two_sessions_never_share_a_team() {
    let sandbox = Sandbox::new();
    let (first, second) = (Client::start(&sandbox), Client::start(&sandbox));
    first.spawn(Mode::InProcess, "alice");
    let (_, input) =
        second.spawn_with(Mode::InProcess, json!({ "name": "alice", "description": "d", "prompt": "Other" }));
    assert!(input["prompt"].as_str().unwrap().starts_with("Other\n\n<atwz-brief>\nRules: "), "{input}");
    assert!(second.ok("atwz use").contains("project2_team"));
}

#[test]
fn new_work_that_spawns_does_not_inherit_an_idle_teams_goal() {
    let sandbox = Sandbox::repository();
    sandbox.ok("install --local");
    for (request, teammate) in
        [("Port the ledger", "reviewer"), ("Restyle the cart", "reviewer"), ("Mend CI", "bob")]
    {
        let lead = Client::start(&sandbox);
        lead.user(request);
        lead.end_turn("Under way");
        lead.spawn(Mode::InProcess, teammate);
        let brief = lead.compact();
        assert!(
            brief.contains(&format!("## What happened\n- User: {request}\n  You: Under way\n\n")),
            "{brief}"
        );
        lead.kill();
    }
}

#[test]
fn a_solo_agent_that_spawns_becomes_a_lead() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    solo.spawn(Mode::InProcess, "shop").end_turn("Done");
    assert!(solo.ok("atwz use").contains("the lead of billing_team"));
    assert_eq!(
        steps(&sandbox, "billing_team/teammates/billing-shop"),
        ["From team-lead: Be shop", "Answer: Done"]
    );
}

#[test]
fn a_members_spawn_gains_its_whole_role_its_brief_and_its_model() {
    let sandbox = Sandbox::with_team();
    let role = format!("{}THE END", "A long role. ".repeat(900));
    sandbox.ok(&format!("team add shop shop-db --role '{role}' --model claude-opus-5-6"));
    sandbox.checkpoint("shop-db", "## Next action\nAdd the index");
    sandbox.checkpoint("shop-ui", "## Next action\nPaint");
    let lead = Client::start(&sandbox);
    let call = json!({ "name": "shop-db", "description": "d", "prompt": "Go" });
    let (db, input) = lead.spawn_with(Mode::InProcess, call.clone());
    let prompt = input["prompt"].as_str().unwrap();
    assert!(prompt.starts_with("Go\n") && prompt.contains(&role) && prompt.contains("Add the index"));
    assert!(!prompt.contains("Paint"));
    assert_eq!(input["model"], "opus");
    assert!(lead.ok("atwz use").contains("the lead of shop_team"));
    db.end_turn("Up");
    assert_eq!(steps(&sandbox, "shop_team/teammates/shop-db"), ["From team-lead: Go", "Answer: Up"]);

    // The client would call this one shop-db-2.
    let second = lead.hook("PreToolUse.Agent.lead", json!({ "tool_input": call })).to_string();
    assert!(second.contains("never stash") && !second.contains("You are"), "{second}");
}

#[test]
fn plain_subagents_get_no_workstation_and_no_brief() {
    let sandbox = Sandbox::with_team();
    let (lead, before) = (Client::bound(&sandbox, "shop"), sandbox.tip());
    let isolated = json!({ "tool_input": { "name": "shop-api", "isolation": "worktree" } });
    assert!(lead.hook("PreToolUse.Agent.lead", isolated).is_null());
    for event in [
        "PostToolUse.Agent-subagent.lead",
        "SubagentStart.subagent",
        "PostToolUse.SendMessage.subagent",
        "SubagentStop.subagent",
        "SubagentStop.compactor",
    ] {
        assert!(lead.hook(event, json!({})).is_null(), "{event}");
    }
    assert!(lead.hook("SessionStart.compact.lead", json!({ "agent_id": "a24da5b226f601773" })).is_null());
    assert_eq!(sandbox.tip(), before);
}

#[test]
fn a_team_that_ran_before_the_hooks_did_is_taken_in_whole() {
    for (mode, lead_first) in
        [(Mode::InProcess, true), (Mode::InProcess, false), (Mode::Tmux, true), (Mode::Tmux, false)]
    {
        let sandbox = Sandbox::new();
        let lead = Client::unseen(&sandbox);
        let (alice, bob) = (lead.teammate(mode, "alice"), lead.teammate(mode, "bob"));
        lead.user("Build it");
        alice.hear("team-lead", "Own the refunds");
        bob.hear("team-lead", "Own the invoices");
        bob.ran("make invoices");
        lead.list_team(&[&alice, &bob]);
        if lead_first { &lead } else { &alice }.end_turn("Done");
        [&lead, &alice, &bob].into_iter().for_each(Client::kill);

        let comeback = sandbox.json("reactivate");
        let bob = &comeback["agents"][2];
        assert_eq!(
            (&bob["role"], &bob["model"]),
            (&json!("Own the invoices"), &json!("claude-haiku-5")),
            "{mode:?}"
        );
        assert!(bob["brief"].as_str().unwrap().contains("make invoices"));
    }
}

#[test]
fn a_shutdown_benches_only_a_teammate_that_a_spawn_enrolled() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let team = ["shop-api", "alice", "bob", "carol"].map(|name| lead.spawn(mode, name));
        for teammate in &team[..2] {
            teammate.hook("PreToolUse.SendMessage-shutdown_response.*", json!({}));
        }
        lead.hook(
            "PostToolUse.TaskStop.lead",
            json!({ "tool_input": { "task_id": "t1" }, "tool_response": { "command": "bob" } }),
        );
        lead.hook("PostToolUse.TaskStop.lead", json!({ "tool_input": { "task_id": "carol" } }));
        let status = |name| roster_entry(&sandbox, "shop_team", name)["status"].clone();
        assert_eq!(
            ["shop-api", "alice", "bob", "carol"].map(status),
            ["active", "benched", "benched", "benched"]
        );

        match mode {
            Mode::InProcess => drop(team[3].hook("SubagentStart.inprocess", json!({}))),
            _ => drop(lead.spawn(mode, "carol")),
        }
        assert_eq!(status("carol"), "active");
        assert!(lead.ok("atwz reactivate").ends_with("NAME`: alice, bob\n"));
    }
}

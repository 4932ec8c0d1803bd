use std::fs;

use serde_json::{Value, json};

use super::API;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES, roster_entry, steps};
use crate::sandbox::{Sandbox, assert_says, stdout};

fn calls(output: &str) -> Vec<Value> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

#[test]
fn with_no_hooks_the_lead_gets_every_prompt_whole() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## Next action\nAdd refunds");
    fs::remove_dir_all(sandbox.zone_path("")).unwrap();
    let lead = Client::unseen(&sandbox);
    let output = lead.ok("atwz reactivate shop");
    let api = [
        r#"{"name":"shop-api","model":"sonnet""#,
        "Builds the API",
        "Add refunds",
        "--as shop_team/shop-api",
    ];
    assert_says(&output, &[&["You are shop,", "atwz team confirm"], &api[..], &["\"shop-ui\""]].concat());
    assert!(sandbox.working(&format!("{API}/working-context.md")).contains("Add refunds"));
    assert_says(&lead.ok("atwz use"), &["the lead of shop_team", "not active"]);
}

#[test]
fn five_teammates_cost_the_lead_under_5000_bytes_and_all_under_45000() {
    let sandbox = Sandbox::with_team();
    for name in ["shop-db", "shop-docs", "shop-tests"] {
        sandbox.ok(&format!("team add shop {name} --role 'A role' --model opus"));
    }
    let state: String = (0..600).map(|number| format!("- fact number {number} about the work\n")).collect();
    for name in ["shop", "shop-api", "shop-ui", "shop-db", "shop-docs", "shop-tests"] {
        sandbox.checkpoint(name, &format!("## Next action\nGo on\n## State\n{state}"));
    }
    let lead = Client::start(&sandbox);
    let output = lead.ok("atwz reactivate");
    let read = output.len() + include_str!("../../src/clients/plugin/skills/reactivate-team/SKILL.md").len();
    let prompts =
        calls(&output).into_iter().map(|call| lead.spawn_with(Mode::InProcess, call).1["prompt"].clone());
    let sizes: Vec<usize> = prompts.map(|prompt| prompt.as_str().unwrap().len()).collect();
    assert!(sizes.len() == 5 && sizes.iter().all(|size| *size > 5_000), "{sizes:?}");
    assert!(read < 5_000 && read + sizes.iter().sum::<usize>() < 45_000, "{read} {sizes:?}");
}

#[test]
fn reactivating_in_a_fresh_clone_sets_the_hooks_up() {
    let origin = Sandbox::with_team();
    origin.ok("install");
    origin.git("add -A");
    origin.git("commit -qm Install");
    origin.git("clone -q . ../clone");
    let clone = origin.beside("clone");
    clone.ok("reactivate shop");
    assert_eq!(clone.git("status --porcelain"), "");
    assert!(clone.dir.join(".claude/settings.local.json").exists());
    let lead = Client::start(&clone);
    let output = lead.sh("atwz reactivate shop");
    assert!(!String::from_utf8_lossy(&output.stderr).contains("not active"));
    let (_, input) = lead.spawn_with(Mode::InProcess, calls(&stdout("reactivate", output)).remove(0));
    assert_says(input["prompt"].as_str().unwrap(), &["that you are back", "Builds the API"]);
}

#[test]
fn only_a_teammates_own_message_is_a_receipt() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::start(&sandbox);
        let spawn = |call| lead.spawn_with(mode, call).0;
        let team: Vec<_> = calls(&lead.ok("atwz reactivate shop")).into_iter().map(spawn).collect();
        team[0].send("team-lead", "Back, and so is shop-ui");
        team[1].end_turn("Back");
        lead.send("shop-ui", "Are you back?");
        assert_eq!(lead.ok("atwz reactivate"), "Back: shop-api\nSpawned, but not heard from: shop-ui\n");
        team[0].send("team-lead", "Still here");
        let count = |name| roster_entry(&sandbox, "shop_team", name)["revived_count"].clone();
        assert_eq!(["shop-api", "shop-ui"].map(count), [1, 0]);
    }
}

#[test]
fn a_running_team_is_not_duplicated_unless_taken_over() {
    let sandbox = Sandbox::with_team();
    let old = Client::bound(&sandbox, "shop");
    let api = old.spawn(Mode::Tmux, "shop-api");
    api.ran("unrecorded");
    assert_says(
        &sandbox.fails("reactivate shop"),
        &["still running: shop (process", "shop-api (process", "--take-over"],
    );
    old.kill();
    let new = Client::start(&sandbox);
    assert_eq!(new.sh("atwz reactivate shop").status.code(), Some(1));
    assert_eq!(new.sh("atwz use shop").status.code(), Some(1));

    assert_eq!(calls(&new.ok("atwz reactivate shop --take-over")).len(), 2);
    assert!(api.bash("true").to_string().contains("taken over"));
    assert!(api.bash("true").is_null());
    api.end_turn("Stopping");
    assert_eq!(steps(&sandbox, API).last().unwrap(), "Ran: unrecorded");
}

#[test]
fn a_name_that_the_client_would_refuse_gets_a_stand_in() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("team add shop 검토자 --role Reviews");
    let lead = Client::start(&sandbox);
    let call = calls(&lead.ok("atwz reactivate 검토자")).remove(0);
    assert!(call["name"].as_str().unwrap().is_ascii());
    let (reviewer, input) = lead.spawn_with(Mode::InProcess, call);
    assert!(input["prompt"].as_str().unwrap().contains("Reviews"));
    reviewer.bash("atwz decide A --why B");
    assert_eq!(sandbox.git("log -1 --format=%an atwz"), "검토자");
}

#[test]
fn launch_starts_the_client_on_the_skill_at_the_root() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("install");
    let bin = sandbox.beside("bin");
    bin.write_program("claude", "#!/bin/sh\necho \"$(pwd)|$1|$2\"\n");
    let output =
        sandbox.atwz("-C src reactivate --launch -- --verbose").env("PATH", &bin.dir).output().unwrap();
    assert_eq!(
        stdout("launch", output),
        format!("{}|/reactivate-team shop|--verbose\n", sandbox.dir.display())
    );
}

#[test]
fn json_gives_what_a_spawn_needs() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("team bench shop-ui");
    let comeback = sandbox.json("reactivate shop");
    let api = &comeback["agents"][1];
    assert_eq!([&api["name"], &api["model"], &api["role"]], ["shop-api", "sonnet", "Builds the API"]);
    assert_eq!((&comeback["asleep"][0]["name"], &comeback["running"]), (&json!("shop-ui"), &json!([])));
}

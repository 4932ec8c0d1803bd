use serde_json::json;

use super::API;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES, steps};
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

fn author(sandbox: &Sandbox) -> String {
    sandbox.git("log -1 --format=%an atwz")
}

#[test]
fn an_unbound_session_gets_one_line_and_is_left_alone() {
    let sandbox = Sandbox::with_team();
    let (client, before) = (Client::unseen(&sandbox), sandbox.tip());
    let greeting = client.context("SessionStart.startup.lead", json!({}));
    assert!(greeting.contains("shop_team") && greeting.lines().count() == 1, "{greeting}");
    client.user("Something else");
    client.bash("true");
    sandbox.at("2027-02-04T09:00:00Z");
    assert!(client.end_turn("Done").is_null());
    assert_eq!(client.compact(), "");
    client.kill();
    Client::start(&sandbox);
    assert_eq!(sandbox.tip(), before);
}

#[test]
fn recording_starts_with_the_turn_that_binds() {
    let sandbox = Sandbox::with_team();
    let client = Client::start(&sandbox);
    client.user("Private");
    client.end_turn("Yes");
    client.user("Be the clerk");
    client.bash("atwz onboard clerk --role Files");
    client.bash("atwz decide A --why B");
    assert_eq!(author(&sandbox), "clerk");
    client.end_turn("Done");
    assert_eq!(steps(&sandbox, "clerk")[0], "User: Be the clerk");
}

#[test]
fn a_teammates_commands_carry_its_name_and_are_never_approved() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        let answer = api.hook(
            "PreToolUse.Bash.*",
            json!({ "tool_input": { "command": "atwz task add x", "timeout": 5 } }),
        );
        let input = json!({ "command": "atwz task add --as shop_team/shop-api x", "timeout": 5 });
        assert_eq!(
            answer,
            json!({ "hookSpecificOutput": { "updatedInput": input, "hookEventName": "PreToolUse" } })
        );
        api.bash("cd src && atwz decide A --why B");
        assert_eq!(author(&sandbox), "shop-api");
        api.bash("! atwz use billing");
        lead.bash("atwz decide C --why D");
        assert_eq!(author(&sandbox), "shop");
    }
}

#[test]
fn a_binding_follows_clear_and_resume_but_not_a_fork() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    api.ran("before");
    lead.hook("SessionEnd.clear.lead", json!({}));
    let (lead, api) = (lead.moved_to("cleared"), api.moved_to("cleared"));
    assert!(lead.context("SessionStart.clear.lead", json!({})).contains("shop-api (running"));
    api.ran("after");
    api.end_turn("Done");
    assert_eq!(steps(&sandbox, API)[1..], ["Ran: before", "Ran: after", "Answer: Done"]);

    lead.user("Go on");
    lead.kill();
    let resumed = lead.restarted();
    assert!(resumed.context("SessionStart.resume.lead", json!({})).contains("atwz reactivate shop"));
    assert!(resumed.ok("atwz use").contains("the lead of shop_team"));
    let fork = resumed.restarted().moved_to("fork");
    fork.hook("SessionStart.resume.lead", json!({ "source": "fork" }));
    assert!(fork.ok("atwz use").contains("no agent is bound"));
}

#[test]
fn a_teammate_that_is_busy_during_clear_keeps_its_name() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    lead.hook("SessionEnd.clear.lead", json!({}));
    let api = api.moved_to("cleared");
    api.ran("busy");
    api.end_turn("Early");
    assert!(lead.moved_to("cleared").context("SessionStart.clear.lead", json!({})).contains("You are shop,"));
    assert_eq!(steps(&sandbox, API).last().unwrap(), "Answer: Early");
}

#[test]
fn a_binding_follows_a_rename_and_a_promotion() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    sandbox.ok("rename billing invoices");
    solo.bash("atwz promote invoices");
    solo.end_turn("Promoted");
    assert_eq!(steps(&sandbox, "invoices_team").last().unwrap(), "Answer: Promoted");
}

#[test]
fn a_binding_follows_a_rename_made_on_another_machine() {
    let sandbox = Sandbox::with_team();
    let solo = Client::bound(&sandbox, "billing");
    sandbox.git("clone -q . ../clone");
    sandbox.beside("clone").ok("rename billing invoices");
    sandbox.ok("pull ../clone");
    solo.end_turn("Still me");
    assert_eq!(steps(&sandbox, "invoices").last().unwrap(), "Answer: Still me");
    assert!(solo.write(&sandbox.zone_path("invoices/plan.md"), "Mine").is_null());
}

#[test]
fn use_outside_claude_code_says_what_to_do_instead() {
    assert!(Sandbox::with_team().fails("use billing").contains("ATWZ_AGENT=billing"));
}

#[test]
fn a_tmux_teammate_is_known_by_its_pane_until_its_transcript_says_otherwise() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let (api, stranger) = (lead.teammate(Mode::Tmux, "shop-api"), Client::unseen(&sandbox));
    lead.list_team(&[&api]);
    for client in [&api, &stranger] {
        let start = client.payload("SessionStart.startup.tmux", json!({})).to_string();
        assert_eq!(
            stdout("hook", feed(client.command("atwz").arg("hook").env("TMUX_PANE", "%1"), start)),
            ""
        );
    }
    stranger.user("Unrelated");
    assert_eq!(stranger.compact(), "");
    api.hear("team-lead", "Start");
    api.kill();
    stranger.kill();
    Client::start(&sandbox);
    assert_eq!(steps(&sandbox, API), ["From team-lead: Start"]);
}

#[test]
fn a_session_that_runs_the_demo_plays_no_part_in_it() {
    let sandbox = Sandbox::folder();
    let client = Client::unseen(&sandbox);
    let played = client.ok("atwz demo demo");
    assert_says(&played, &["atwz recall", "tried that timeout"]);
    // The last lines hold paths, and are there to be copied.
    let story = played.split("Explore it").next().unwrap();
    assert_eq!(story.lines().find(|line| line.chars().count() > 80), None);
    assert!(client.ok("atwz -C demo/laptop use").contains("no agent is bound"));
}

//! Bringing a team back under Claude Code: who is still running, and how to spawn the others.

use anyhow::Result;
use serde::Serialize;

use super::recorder::Occasion;
use super::recovery;
use super::state::{Displaced, Session, Sessions};
use crate::clients::ALL;
use crate::clients::claude::client;
use crate::model::{Agent, text};
use crate::store::Snapshot;
use crate::zone::brief::{self, Briefer};
use crate::zone::{Returning, Zone, staff};

/// Five such briefs, their prompts and the lead's share stay within 45,000 characters.
const SPAWN_BUDGET: usize = 7_500;

const RECEIPT: &str = "Message team-lead that you are back, with your next action. Then wait.";

/// The arguments of the Agent tool that spawn a member.
#[derive(Serialize)]
pub struct SpawnCall {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subagent_type: Option<String>,
    description: String,
    /// Absent when it is too long for a line, and is given apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
}

impl SpawnCall {
    /// For a hook to complete. Should none run, the teammate can still find its brief.
    pub fn short(member: &Returning) -> Self {
        let name = client::name_of(&member.agent);
        Self {
            model: member.model.as_deref().and_then(client::model_family),
            subagent_type: member.subagent.clone(),
            description: format!("Resume {name}"),
            prompt: Some(format!("{RECEIPT} No brief below? Run `atwz brief {}`.", member.agent.address())),
            name,
        }
    }

    /// The call and its whole prompt, for when no hook will add to it.
    pub fn whole(member: &Returning) -> (Self, String) {
        let briefing = complete(member.brief.clone(), &member.role, member.plan_approval);
        let signing = format!("Add `--as {}` to your atwz commands.", member.agent.address());
        (Self { prompt: None, ..Self::short(member) }, format!("{briefing}{signing}\n{RECEIPT}"))
    }
}

/// What the hook adds to a member's spawn.
pub(super) fn briefing(zone: &Zone, tree: &Snapshot, member: &staff::Member) -> Result<String> {
    let brief = Briefer::new(tree, zone.now())?.compose(&member.agent, SPAWN_BUDGET)?;
    Ok(complete(brief.text, &member.role(tree)?, member.plan_approval))
}

/// A brief may cut a long role short, and a spawn must not.
fn complete(mut brief: String, role: &str, plan_approval: bool) -> String {
    if !text::one_line(&brief).contains(&text::one_line(role)) {
        brief.push_str(&format!("\n## Your role, in full\n{role}\n"));
    }
    if plan_approval {
        brief.push_str("\nSend the lead your plan, and wait for its approval before you change anything.\n");
    }
    brief
}

/// The agent's brief within `limit`, as `size` measures it: a budget counts only characters.
pub fn brief_within(zone: &Zone, agent: &Agent, limit: usize, size: fn(&str) -> usize) -> Result<String> {
    let tree = zone.snapshot()?;
    let mut briefer = Briefer::new(&tree, zone.now())?;
    let mut budget = limit.min(brief::BUDGET);
    loop {
        let brief = briefer.compose(agent, budget)?.text;
        if size(&brief) <= limit || budget < limit / 4 {
            return Ok(brief);
        }
        budget = budget * 4 / 5;
    }
}

/// The running sessions of `agent` or its team: those that belong with `own`, and their rivals.
pub fn running(zone: &Zone, agent: &Agent, own: Option<&Session>) -> (Vec<Session>, Vec<Session>) {
    let ours = |session: &Session| own.is_some_and(|own| own.key == session.key || own.runs_with(session));
    Sessions::of(zone.store().location()).running_with(agent).into_iter().partition(ours)
}

/// Records what the rivals have done so far, and then no more. Their processes are not touched.
pub fn take_over(zone: &Zone, rivals: &[Session]) -> Result<()> {
    recovery::conclude(zone, ALL, rivals, Occasion::Recovery)?;
    let sessions = Sessions::of(zone.store().location());
    for rival in rivals {
        sessions.update(&rival.key, |rival| rival.displaced = Displaced::Untold)?;
    }
    Ok(())
}

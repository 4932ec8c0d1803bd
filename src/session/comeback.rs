//! Bringing a team back: who is still running, and what the others are spawned with.

use anyhow::Result;

use super::client::{Clients, Limit};
use super::recorder::Occasion;
use super::recovery;
use super::state::{Displaced, Session, Sessions};
use crate::model::{Agent, markdown, text};
use crate::store::Snapshot;
use crate::work::LineOfWork;
use crate::zone::brief::{self, Briefer};
use crate::zone::{Returning, Zone, staff};

/// Five such briefs, their prompts and the lead's share stay within 45,000 characters.
const SPAWN_BUDGET: usize = 7_500;

const RECEIPT: &str = "Message team-lead that you are back, with your next action. Then wait.";

/// The prompt of a spawn that a hook will complete. Should none run, the teammate can still find its brief.
pub fn short_prompt(member: &Returning) -> String {
    format!("{RECEIPT} No brief below? Run `atwz brief {}`.", member.agent.address())
}

/// The prompt of a spawn that no hook will add to.
pub fn whole_prompt(member: &Returning) -> String {
    let briefing = complete(member.brief.clone(), &member.role, &member.role_signature, member.plan_approval);
    format!("{briefing}Add `--as {}` to your atwz commands.\n{RECEIPT}", member.agent.address())
}

/// What the hook adds to a member's spawn.
pub(super) fn briefing(zone: &Zone, tree: &Snapshot, member: &staff::Member) -> Result<String> {
    let (mut briefer, role) = (Briefer::new(tree, zone.now())?, member.role(tree)?);
    let brief = briefer.compose(&LineOfWork::of_agent(tree, &member.agent)?, SPAWN_BUDGET)?;
    Ok(complete(brief.text, &role, &briefer.work.signature(&role)?, member.plan_approval))
}

/// A brief may cut a long role short, and a spawn must not.
fn complete(mut brief: String, role: &str, signature: &str, plan_approval: bool) -> String {
    let role = text::untagged(role);
    if !role.lines().all(|line| text::one_line(&brief).contains(&text::one_line(line))) {
        brief.push_str(&format!(
            "\n## Your role{signature}, in full\n{}\n",
            markdown::quote(&role).trim_end()
        ));
    }
    if plan_approval {
        brief.push_str("\nSend the lead your plan, and wait for its approval before you change anything.\n");
    }
    brief
}

/// A brief within `limit`, since a budget counts only characters.
pub fn brief_within(zone: &Zone, line: &LineOfWork, limit: Limit) -> Result<String> {
    let tree = zone.snapshot()?;
    let mut briefer = Briefer::new(&tree, zone.now())?;
    let mut budget = limit.characters().min(brief::BUDGET);
    loop {
        let brief = briefer.compose(line, budget)?.text;
        if limit.after(&brief).is_some() || budget < limit.characters() / 4 {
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
pub fn take_over(zone: &Zone, clients: Clients, rivals: &[Session]) -> Result<()> {
    recovery::conclude(zone, clients, rivals, Occasion::Recovery)?;
    let sessions = Sessions::of(zone.store().location());
    for rival in rivals {
        sessions.update(&rival.key, |rival| rival.displaced = Displaced::Untold)?;
    }
    Ok(())
}

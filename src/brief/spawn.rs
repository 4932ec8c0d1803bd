//! Bringing a team back: who is still running, and what the others are spawned with.

use anyhow::Result;

use super::{Audience, Briefer};
use crate::format::{markdown, text};
use crate::recorder::client::Limit;
use crate::store::Snapshot;
use crate::work::LineOfWork;
use crate::zone::Zone;
use crate::zone::directory::roster;
use crate::{brief, teams};

/// Five such briefs, their prompts and the lead's share stay within 45,000 characters.
const SPAWN_BUDGET: usize = 7_500;

/// What the hook adds to a member's spawn.
pub fn briefing(zone: &Zone, tree: &Snapshot, member: &roster::Member) -> Result<String> {
    let (mut briefer, role) =
        (Briefer::new(tree, zone.now())?, teams::role_as(tree, &member.agent, Some(member))?);
    let brief = briefer.compose(&LineOfWork::of_agent(tree, &member.agent)?, SPAWN_BUDGET)?;
    Ok(complete(brief.text, &role, &briefer.work.signature(&role)?, member.plan_approval))
}

/// A brief may cut a long role short, and a spawn must not.
pub fn complete(mut brief: String, role: &str, signature: &str, plan_approval: bool) -> String {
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
pub fn brief_within(zone: &Zone, line: &LineOfWork, limit: Limit, audience: Audience) -> Result<String> {
    let tree = zone.snapshot()?;
    let mut briefer = Briefer { audience, ..Briefer::new(&tree, zone.now())? };
    let mut budget = limit.characters().min(brief::BUDGET);
    loop {
        let brief = briefer.compose(line, budget)?.text;
        if limit.after(&brief).is_some() || budget <= 1 {
            return Ok(brief);
        }
        let starts: Vec<usize> = brief.char_indices().map(|(at, _)| at).collect();
        let fitting = starts.partition_point(|&at| limit.after(&brief[..at]).is_some());
        budget = fitting.min(budget) * 19 / 20;
    }
}

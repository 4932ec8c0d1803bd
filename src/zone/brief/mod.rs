//! The brief: what a fresh agent needs to carry on, within a budget.

mod layout;
mod parts;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use self::layout::Omission;
use self::parts::Parts;
use super::conflicts::{self, Unsettled};
use super::mail::Mail;
use super::staff::{self, Lineup};
use super::workstation::Recovered;
use super::{Scope, Workstation, Zone, lists};
use crate::model::team::ledger::Rule;
use crate::model::team::roster::Standing;
use crate::model::{Agent, Place, Team, Time, ZONE_DIR, ZonePath, text, time};
use crate::store::Snapshot;

/// In characters. It leaves room under the 10,000 that Claude Code takes from a hook.
pub const BUDGET: usize = 8_000;

/// A longer role gets a part of its own, so that the objective stays near the top.
const SHORT_ROLE: usize = 300;

#[derive(Clone, Debug, Serialize)]
pub struct Brief {
    pub agent: Agent,
    #[serde(rename = "brief")]
    pub text: String,
    pub left_out: Vec<Omission>,
    /// Why the newest checkpoint cannot be read, if the brief draws on an earlier one.
    pub damage: Option<String>,
}

impl Zone {
    /// The agent's brief as of now, with unsaved edits to the files that it draws on.
    pub fn brief(&self, agent: &Agent, budget: usize) -> Result<Brief> {
        let mut paths = vec![agent.dir(), ZonePath::root().join(Place::MEETING_ROOM)];
        paths.extend(
            agent.team().into_iter().flat_map(|team| [team.roster(), team.ledger(), team.roundtable()]),
        );
        Briefer::new(&self.present(&Scope::Paths(paths))?, self.now)?.compose(agent, budget)
    }
}

/// Composes briefs of one moment. What they share is read once, however many agents there are.
pub struct Briefer<'a, 's> {
    tree: &'a Snapshot<'s>,
    now: Time,
    mail: Mail<'s>,
    conflicts: Vec<Unsettled>,
    /// Of the teams briefed so far.
    rules: BTreeMap<Team, Vec<Rule>>,
}

impl<'a, 's> Briefer<'a, 's> {
    pub fn new(tree: &'a Snapshot<'s>, now: Time) -> Result<Self> {
        let (mail, conflicts) = (Mail::read(tree, *now.offset())?, conflicts::unsettled(tree)?);
        Ok(Self { tree, now, mail, conflicts, rules: BTreeMap::new() })
    }

    pub fn compose(&mut self, agent: &Agent, budget: usize) -> Result<Brief> {
        let Self { tree, now, .. } = *self;
        if let Some(team) = agent.team().filter(|team| !self.rules.contains_key(team)) {
            self.rules.insert(team.clone(), lists::rules::all(tree, team)?);
        }
        let name = self.mail.book.spelling(agent);
        let last = Workstation::new(tree, agent).recover()?;
        let member = self.lineup(agent).and_then(|lineup| lineup.place_of(agent));
        let role = staff::role_as(tree, agent, member.as_ref())?;
        let (short_role, long_role) = match role.chars().count() {
            ..=SHORT_ROLE => (text::one_line(&role), ""),
            _ => (String::new(), role.as_str()),
        };
        let mut head = head(tree, agent, &name, &short_role, &last, now);
        if member.is_some_and(|member| member.standing == Standing::Offboarded) {
            head.push_str("Warning: you were removed from this team.\n");
        }
        let parts = Parts { shared: self, agent, name: &name, last: &last }.in_order(long_role)?;
        let whole = |length: usize| format!("atwz brief {name} --budget {}", length.next_multiple_of(1_000));
        let (text, left_out) = layout::fit(&head, parts, budget, whole);
        Ok(Brief {
            agent: agent.clone(),
            text: text::printable(&text).into_owned(),
            left_out,
            damage: last.damage,
        })
    }

    fn lineup(&self, agent: &Agent) -> Option<&Lineup> {
        self.mail.book.lineups.iter().find(|lineup| Some(&lineup.team) == agent.team())
    }
}

/// Who the agent is, where the rest is, and what it must not take on trust.
fn head(tree: &Snapshot, agent: &Agent, name: &str, role: &str, last: &Recovered, now: Time) -> String {
    let place = match agent {
        Agent::Solo(_) => String::new(),
        Agent::Lead(team) => format!(", the lead of {team}"),
        Agent::Member(team, _) => format!(", a teammate in {team}"),
    };
    let role = if role.is_empty() { String::new() } else { format!(" Role: {role}") };
    let mut lines =
        vec![format!("You are {agent}{place}.{role}"), format!("Your files: {ZONE_DIR}/{}/", agent.dir())];
    if last.checkpoint.is_empty() {
        lines.push("No checkpoint yet.".into());
    } else {
        let date = |at: Time| match (now - at).num_days() {
            ..1 => format!(" of {}", time::minute(at)),
            days => format!(" of {}, {days}d ago", time::minute(at)),
        };
        let date = last.stamp.as_ref().map(|stamp| date(stamp.at)).unwrap_or_default();
        lines.push(format!("Checkpoint{date}; in full: `{}`", last.show_command(name)));
    }
    if let Some(damage) = &last.damage {
        let instead = if last.checkpoint.is_empty() {
            "there is no earlier one"
        } else {
            "this is your last readable one"
        };
        lines.push(format!("Warning: your newest checkpoint is unreadable ({damage}), and {instead}. Check it, then save a new one."));
    }
    let code = last.stamp.as_ref().and_then(|stamp| stamp.code.as_deref());
    if let Some(code) = code.filter(|code| !code.parse().is_ok_and(|commit| tree.store().has_commit(commit)))
    {
        lines.push(format!(
            "Warning: you were on code commit {}, which this clone lacks. Fetch it before you go on.",
            text::abbreviate(code)
        ));
    }
    lines.join("\n") + "\n"
}

impl Recovered {
    fn show_command(&self, name: &str) -> String {
        match self.found_in {
            Some(commit) => format!("atwz show {name} --at {}", commit.short()),
            None => format!("atwz show {name}"),
        }
    }
}

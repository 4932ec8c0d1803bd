//! Bringing agents back: their files, and what it takes to spawn each one.

use anyhow::Result;
use serde::Serialize;

use crate::brief::{Brief, Briefer};
use crate::error::refuse;
use crate::format::team::roster::MemberStatus;
use crate::format::{Agent, Team};
use crate::teams;
use crate::work::{LineOfWork, Work};
use crate::zone::Zone;
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workdir::Scope;

#[derive(Debug, Default, Serialize)]
pub struct Reactivation {
    /// Each lead comes before its teammates.
    pub agents: Vec<ReturningAgent>,
    /// Teammates that wake only when named.
    pub asleep: Vec<Member>,
}

#[derive(Debug, Serialize)]
pub struct ReturningAgent {
    #[serde(rename = "name")]
    pub agent: Agent,
    pub team: Option<Team>,
    pub lead: bool,
    pub model: Option<String>,
    pub role: String,
    /// ` (from NAME)` if another person wrote the role.
    #[serde(skip)]
    pub role_signature: String,
    pub scope: Option<String>,
    pub subagent: Option<String>,
    pub plan_approval: bool,
    pub brief: String,
    /// What could not be read of the agent's newest state.
    pub damage: Option<String>,
    /// What its brief says of code that is not here.
    pub code: Vec<String>,
}

/// Checks out the zone, and briefs these agents, each lead with its team.
/// Nobody counts as back until it is heard from.
pub fn reactivate(zone: &Zone, heads: &[Agent], budget: usize) -> Result<Reactivation> {
    if let [agent] = heads
        && teams::member(&zone.snapshot()?, agent)?
            .is_some_and(|member| member.status == MemberStatus::Offboarded)
    {
        let team = agent.team().map(ToString::to_string).unwrap_or_default();
        return Err(refuse(
            format!("{agent} was removed from {team}"),
            format!("add it again with `atwz team add {team} {agent} --role TEXT`"),
        ));
    }
    zone.save(&Scope::All)?;
    heads.iter().filter_map(Agent::team).try_for_each(|team| teams::revive(zone, team))?;
    zone.enable()?;
    let tree = zone.snapshot()?;

    let mut briefer = Briefer::new(&tree, zone.now())?;
    let mut returning = |agent: &Agent, member| {
        let brief = LineOfWork::of_agent(&tree, agent).and_then(|line| briefer.compose(&line, budget));
        ReturningAgent::new(&briefer.work, agent, member, brief)
    };
    let mut reactivation = Reactivation::default();
    for agent in heads {
        reactivation.agents.push(returning(agent, teams::member(&tree, agent)?));
        if let Agent::Lead(team) = agent {
            let roster = Roster::read(&tree, team)?;
            roster.problem().into_iter().for_each(|problem| zone.notice(problem));
            let (awake, asleep): (Vec<_>, Vec<_>) =
                roster.members.into_iter().partition(|member| member.status.is_awake());
            reactivation
                .agents
                .extend(awake.into_iter().map(|member| returning(&member.agent.clone(), Some(member))));
            reactivation.asleep.extend(asleep);
        }
    }
    Ok(reactivation)
}

impl ReturningAgent {
    /// One agent's damaged files must not keep the others from coming back.
    fn new(work: &Work, agent: &Agent, member: Option<Member>, brief: Result<Brief>) -> Self {
        let (brief, damage, code) = match brief {
            Ok(brief) => (brief.text, brief.damage, brief.code),
            Err(fault) => (
                format!(
                    "You are {agent}. Your saved state cannot be read: {fault:#}. Ask the user to run `atwz doctor`.\n"
                ),
                Some(format!("{fault:#}")),
                Vec::new(),
            ),
        };
        let role = teams::role_as(work.zone(), agent, member.as_ref()).unwrap_or_default();
        Self {
            agent: agent.clone(),
            team: agent.team().cloned(),
            lead: agent.is_lead(),
            role_signature: work.signature(&role).unwrap_or_default(),
            role,
            model: member.as_ref().and_then(|member| member.model.clone()),
            scope: member.as_ref().and_then(|member| member.scope.clone()),
            subagent: member.as_ref().and_then(|member| member.subagent.clone()),
            plan_approval: member.is_some_and(|member| member.plan_approval),
            brief,
            damage,
            code,
        }
    }
}

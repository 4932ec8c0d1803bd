//! Bringing back a team or an agent: whom, and what stands in the way.

use std::ffi::OsString;

use anyhow::Result;
use serde::Serialize;

use super::{Caller, binding};
use crate::clients;
use crate::error::refuse;
use crate::model::Agent;
use crate::session::{Client, Limit, Session, comeback};
use crate::zone::{Directory, Reactivation, Zone, brief, staff};

/// With the skill and five spawns, a lead reads under 5,000 bytes.
const LEADS_BRIEF: Limit = Limit::Bytes(2_400);

pub struct Request<'a> {
    pub name: Option<&'a str>,
    pub take_over: bool,
    pub launch: Option<Launch<'a>>,
}

pub struct Launch<'a> {
    pub client: Option<&'a str>,
    pub arguments: &'a [OsString],
}

#[derive(Serialize)]
pub struct Comeback {
    #[serde(flatten)]
    pub reactivation: Reactivation,
    /// Whether a hook will add each brief to its spawn.
    pub hooks: bool,
    /// The teammates that this session has spawned already.
    pub running: Vec<Running>,
    /// The brief of a session that has just become the lead.
    #[serde(skip)]
    pub own_brief: Option<String>,
    #[serde(skip)]
    pub client: &'static dyn Client,
}

#[derive(Serialize)]
pub struct Running {
    pub name: Agent,
    pub receipt: bool,
}

pub enum Outcome {
    Here(Comeback),
    /// The client, ready to start.
    Launch(&'static dyn Client, std::process::Command),
}

pub fn reactivate(caller: &Caller, request: &Request<'_>) -> Result<Outcome> {
    let zone = caller.zone_or_fetched()?;
    let location = zone.store().location();
    let session = binding::own(caller, &zone);
    let client = match (&request.launch, caller.session(location).map(|it| clients::ALL.of(&it))) {
        (Some(_), Some(client)) => {
            return Err(refuse(
                format!("--launch starts a client, and this is {}", client.title()),
                "run it without --launch",
            ));
        }
        (launch, None) => clients::ALL.named(launch.as_ref().and_then(|launch| launch.client))?,
        (None, Some(client)) => client,
    };
    binding::recover(&zone);

    let heads = heads(&zone)?;
    let target = match request.name {
        Some(name) => Some(zone.find(name)?),
        None if session.is_none() && request.launch.is_none() => None,
        None => {
            Some(session.as_ref().and_then(Session::agent).or(obvious(&heads)).ok_or_else(|| which(&heads))?)
        }
    };
    let ours = clear_the_way(
        &zone,
        request,
        target.as_ref().map_or(&heads[..], std::slice::from_ref),
        session.as_ref(),
    )?;

    // In a fresh clone no hook has acted yet, because only this command lets them.
    let about_to_start = !Zone::is_enabled(location) && client.has_hooks_in(location.worktree());
    let hooks = session.as_ref().is_some_and(|session| session.has_hooks() || about_to_start);
    let reactivation = zone.reactivate(target.as_ref(), brief::BUDGET)?;
    if let (Some(agent), Some(launch)) = (&target, &request.launch) {
        let name = Directory::read(&zone.snapshot()?)?.spelling(agent);
        let prompt = match client.skill(location.worktree(), "reactivate-team") {
            Some(skill) => format!("{skill} {name}"),
            None => format!("Run `atwz reactivate {name}` and do what it prints."),
        };
        // A client loads a project's hooks and permissions only when it starts at the top.
        let mut command = client.launch(&prompt, launch.arguments);
        command.current_dir(location.worktree()).env_remove("ATWZ_AGENT");
        return Ok(Outcome::Launch(client, command));
    }
    // Asking who is back does not start another reactivation.
    if ours.is_empty() {
        let mut teams: Vec<_> = reactivation.agents.iter().filter_map(|it| it.team.as_ref()).collect();
        teams.dedup();
        teams.into_iter().try_for_each(|team| staff::begin_reactivation(&zone, team))?;
    }

    let mut own_brief = None;
    if let (Some(session), Some(agent)) = (&session, &target) {
        let head = agent.team().map_or(agent.clone(), |team| team.lead());
        binding::bind_session(caller, &zone, session, &head)?;
        if head.is_lead() && ours.is_empty() && (hooks || head != *agent) {
            own_brief = Some(comeback::brief_within(&zone, &head, LEADS_BRIEF)?);
        }
    }
    let running = reactivation.agents.iter().filter_map(|returning| {
        let sessions = ours.iter().filter(|session| session.agent().as_ref() == Some(&returning.agent));
        Some(Running { name: returning.agent.clone(), receipt: sessions.map(|session| session.spoke).max()? })
    });
    Ok(Outcome::Here(Comeback { running: running.collect(), reactivation, hooks, own_brief, client }))
}

/// Deals with other sessions of these agents, and returns the teammates that `own` has spawned already.
fn clear_the_way(
    zone: &Zone,
    request: &Request<'_>,
    agents: &[Agent],
    own: Option<&Session>,
) -> Result<Vec<Session>> {
    let (mut ours, mut rivals) = (Vec::new(), Vec::new());
    for agent in agents {
        let (own, others) = comeback::running(zone, agent, own);
        ours.extend(own.into_iter().filter(|session| session.teammate.is_some()));
        rivals.extend(others);
    }
    let name = request.name.map(shlex::try_quote).transpose()?;
    let launch = request.launch.as_ref().map(|_| "--launch");
    let again: Vec<&str> = ["atwz reactivate"].into_iter().chain(name.as_deref()).chain(launch).collect();
    binding::refuse_rivals(zone, &rivals, request.take_over, &again.join(" "))?;
    Ok(ours)
}

/// The leads and the solo agents.
fn heads(zone: &Zone) -> Result<Vec<Agent>> {
    let mut agents = Directory::read(&zone.snapshot()?)?.agents().to_vec();
    agents.retain(|agent| !matches!(agent, Agent::Member(..)));
    Ok(agents)
}

/// The only team, or the only agent.
fn obvious(heads: &[Agent]) -> Option<Agent> {
    let leads: Vec<&Agent> = heads.iter().filter(|agent| agent.is_lead()).collect();
    match (&leads[..], heads) {
        (&[only], _) | ([], [only]) => Some(only.clone()),
        _ => None,
    }
}

fn which(heads: &[Agent]) -> anyhow::Error {
    let names: Vec<&str> = heads.iter().map(|agent| agent.name().as_str()).collect();
    match names.first() {
        Some(first) => refuse(
            format!("a session can be only one of {}", names.join(", ")),
            format!("say which, as in `atwz reactivate {first}`"),
        ),
        None => refuse("nobody works here yet", "start a team with `atwz onboard NAME --team --role TEXT`"),
    }
}

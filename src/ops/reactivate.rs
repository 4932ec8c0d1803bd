//! Bringing back a team or an agent: whom, and what stands in the way.

use std::ffi::OsString;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::{Caller, binding, install, share};
use crate::clients;
use crate::error::{ErrorKind, refuse};
use crate::model::journal::{Card, Owner};
use crate::model::worktree::Worktree;
use crate::model::{Agent, SessionDir, text, time};
use crate::session::{Client, Limit, Session, Sessions, Summons, comeback};
use crate::store::Store;
use crate::sync::{self, Exchange};
use crate::zone::journal::Journal;
use crate::zone::{self, Directory, Reactivation, Scope, Zone, brief, staff};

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

/// A plain session to carry on with.
#[derive(Serialize)]
pub struct Resumption {
    /// There is nobody to spawn, which scripts that look for agents are told too.
    #[serde(flatten)]
    reactivation: Reactivation,
    pub session: Card,
    /// As much of its id as commands need.
    #[serde(skip)]
    pub name: String,
    pub brief: String,
    /// Whether it is only the latest, which nobody has asked for yet.
    pub offered: bool,
}

pub enum Outcome {
    Here(Comeback),
    Session(Box<Resumption>),
    /// The client, ready to start.
    Launch(&'static dyn Client, std::process::Command),
}

pub fn reactivate(caller: &Caller, request: &Request<'_>) -> Result<Outcome> {
    let zone = fresh_zone(caller)?;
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
    let is_other = |(dir, card): &(SessionDir, Card)| {
        card.agent.is_none() && session.as_ref().is_none_or(|own| own.key != dir.id())
    };
    let latest =
        if heads.is_empty() { zone::sessions::recent(&zone.snapshot()?)?.find(is_other) } else { None };
    let named = request.name.map(|name| super::sessions::owner(&zone, name)).transpose()?;
    let target = match named.or(latest.map(|(dir, _)| Owner::Session(dir))) {
        Some(Owner::Session(dir)) => return resume(&zone, request, &dir, session.as_ref(), client),
        Some(Owner::Agent(agent)) => Some(agent),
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
    for returning in &reactivation.agents {
        mention_machine(&zone, &Owner::from(&returning.agent))?;
        // No teammate's brief is printed here, and nobody's before a launch.
        if !returning.code.is_empty()
            && (request.launch.is_some() || matches!(returning.agent, Agent::Member(..)))
        {
            zone.notice(format!("{}'s brief says: {}", returning.agent, returning.code.join(" ")));
        }
    }
    if let (Some(agent), Some(launch)) = (&target, &request.launch) {
        let name = Directory::read(&zone.snapshot()?)?.spelling(agent);
        let prompt =
            match client.skill(location.worktree(), "reactivate-team").filter(|_| agent.team().is_some()) {
                Some(skill) => format!("{skill} {name}"),
                None if agent.team().is_some() && client.has_teams() => {
                    format!("Run `atwz reactivate {name}` and do what it prints.")
                }
                None => Summons::Agent(&name).to_string(),
            };
        return Ok(start(&zone, client, &prompt, launch));
    }
    if !hooks && let Err(error) = install::hook_up_if_wanted(&zone, client) {
        zone.notice(format!("the hooks are not set up: {error:#}"));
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
            own_brief = Some(comeback::brief_within(&zone, &Owner::from(&head), LEADS_BRIEF)?);
        }
    }
    let running = reactivation.agents.iter().filter_map(|returning| {
        let sessions = ours.iter().filter(|session| session.agent().as_ref() == Some(&returning.agent));
        Some(Running { name: returning.agent.clone(), receipt: sessions.map(|session| session.spoke).max()? })
    });
    Ok(Outcome::Here(Comeback { running: running.collect(), reactivation, hooks, own_brief, client }))
}

/// The zone with what other machines have done, if their remote answers soon.
fn fresh_zone(caller: &Caller) -> Result<Rc<Zone>> {
    let zone = match caller.zone() {
        // This clone may be older than the zone.
        Err(absent) => Store::open(caller.dir())?.map_or(Err(absent), |_| caller.zone_or_new())?,
        zone => zone?,
    };
    let store = zone.store();
    let remote = sync::remembered(store)?.or(store.named_remotes()?.into_iter().next());
    let attendance = share::briefly(if store.tip()?.is_some() { 5 } else { 600 });
    let fetched = remote.map(|remote| (remote.label(), Exchange::new(&zone, remote, attendance).pull()));
    let Some(tip) = store.tip()? else {
        return fetched
            .and_then(|(_, outcome)| outcome.err())
            .filter(|error| ErrorKind::of(error) != ErrorKind::NotFound)
            .map_or_else(|| caller.reopened(), Err);
    };
    let newest = store.commit(tip)?.time;
    let age = format!("the state is that of {}, {} ago", time::minute(newest), time::age(newest, zone.now()));
    match fetched {
        Some((remote, Ok(outcome))) => {
            zone.notice(format!(
                "fetched {} from {remote}; {age}",
                text::count(outcome.pulled, "new commit")
            ));
            if zone.snapshot()?.is_dir(&Worktree::folder())? {
                super::code::fetch(&zone, share::briefly(5))?;
            }
        }
        Some((_, Err(error))) if ErrorKind::of(&error) == ErrorKind::NotFound => {}
        Some((_, Err(error))) => zone
            .notice(format!("{age}, as nothing could be fetched: {}", text::one_line(&format!("{error:#}")))),
        None => {}
    }
    caller.reopened()
}

/// Carries on with a plain session: in a new client, in the caller's session, or by printing its brief.
fn resume(
    zone: &Zone,
    request: &Request<'_>,
    dir: &SessionDir,
    own: Option<&Session>,
    client: &'static dyn Client,
) -> Result<Outcome> {
    let (owner, sessions) = (Owner::from(dir), Sessions::of(zone.store().location()));
    zone.save(&Scope::Live)?;
    zone.enable()?;
    let (card, brief) = (
        zone::sessions::card(&zone.snapshot()?, dir)?.unwrap_or_default(),
        zone.brief(&owner, brief::BUDGET)?,
    );
    mention_machine(zone, &owner)?;
    if sessions.get(dir.id()).is_some_and(|session| session.has_process() && session.is_running()) {
        zone.notice(format!("{owner} is still running on this machine"));
    }
    let offered = request.name.is_none();
    if !brief.code.is_empty() && (offered || request.launch.is_some()) {
        zone.notice(format!("its brief says: {}", brief.code.join(" ")));
    }
    if let Some(launch) = &request.launch {
        let client = if launch.client.is_some() {
            client
        } else {
            clients::ALL.named(Some(&card.client)).unwrap_or(client)
        };
        return Ok(start(zone, client, &Summons::Session(dir.id()).to_string(), launch));
    }
    if let Some(own) = own.filter(|own| !offered && own.key != dir.id()) {
        sessions.update(&own.key, |session| {
            (session.continues, session.client) = (Some(dir.path().clone()), own.client.clone())
        })?;
    }
    let (reactivation, name) = (Reactivation::default(), dir.short_id().into());
    Ok(Outcome::Session(Resumption { reactivation, session: card, name, brief: brief.text, offered }.into()))
}

fn start(zone: &Zone, client: &'static dyn Client, prompt: &str, launch: &Launch<'_>) -> Outcome {
    if let Err(error) = install::hook_up(zone, client) {
        zone.notice(format!("the hooks are not set up, so this session is not recorded: {error:#}"));
    }
    // A client loads a project's hooks and permissions only when it starts at the top.
    let mut command = client.launch(prompt, launch.arguments);
    command.current_dir(zone.store().location().worktree()).env_remove("ATWZ_AGENT");
    Outcome::Launch(client, command)
}

/// That machine may as well be dead, so this stops nothing.
fn mention_machine(zone: &Zone, owner: &Owner) -> Result<()> {
    if let Some(machine) = Journal::new(&zone.snapshot()?, owner.clone()).running_elsewhere(zone.now())? {
        zone.notice(format!(
            "{owner} seems to be running on another machine, {machine}: it was at work there minutes ago"
        ));
    }
    Ok(())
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
        None => refuse(
            "nobody works here yet",
            "start your client after `atwz install`, or a team with `atwz onboard NAME --team --role TEXT`",
        ),
    }
}

//! Which agent a client's session acts as.

use anyhow::Result;
use serde::Serialize;

use super::Caller;
use crate::clients;
use crate::error::{ErrorKind, refuse};
use crate::model::{Agent, Team};
use crate::session::recorder::{self, Occasion};
use crate::session::{Session, Sessions, comeback, recovery};
use crate::zone::Zone;

/// The caller's session, unless the caller is a teammate: an in-process one runs in its lead's session.
pub fn own(caller: &Caller, zone: &Zone) -> Option<Session> {
    let by_teammate = caller.explicit_agent().is_some()
        && zone.actor().is_ok_and(|actor| matches!(actor.agent(), Some(Agent::Member(..))));
    caller.session(zone.store().location()).filter(|session| {
        session.teammate.is_none() && !by_teammate && caller.suspects(zone.store().location()).is_empty()
    })
}

/// What tells one run of a team from the next: the session in which its lead was bound.
pub fn id(caller: &Caller, zone: &Zone) -> Option<String> {
    Some(caller.session(zone.store().location())?.run_id().to_owned())
}

/// Makes this session the agent's. Outside a client, and for a teammate, it does nothing.
pub fn bind(caller: &Caller, zone: &Zone, agent: &Agent) {
    if let Some(session) = own(caller, zone)
        && let Err(error) = bind_session(caller, zone, &session, agent)
    {
        zone.notice(format!("this session is not bound to {agent}: {error:#}"));
    }
}

pub fn bind_session(caller: &Caller, zone: &Zone, session: &Session, agent: &Agent) -> Result<Session> {
    let client = clients::ALL.of(session);
    let session = Sessions::of(zone.store().location()).update(&session.key, |session| {
        session.client = client.name().into();
        session.bind(agent, zone.now(), client);
        session.open(caller.process().or(session.process.clone()));
    })?;
    // The line of work that it was in is the agent's from now on.
    if session.progress.recorded_as().is_some() || session.joins.is_some() {
        recorder::record(zone, client, &session, Occasion::Meanwhile)
    } else {
        Ok(session)
    }
}

/// Keeps running sessions with an agent that was renamed or promoted.
pub fn follow(zone: &Zone, old: &Agent, new: &Agent) {
    let sessions = Sessions::of(zone.store().location());
    if let Err(error) = sessions.follow(old, new).and_then(|()| sessions.rebind(sessions.closed(), old, new))
    {
        zone.notice(format!("running sessions still know {new} as {old}: {error:#}"));
    }
}

#[derive(Serialize)]
pub struct Standing {
    pub agent: Option<Agent>,
    pub team: Option<Team>,
    pub hooks: bool,
}

/// Makes the caller's session act as `name`. With no name, only says who is acting.
pub fn act_as(caller: &Caller, name: Option<&str>, take_over: bool) -> Result<Standing> {
    let zone = caller.zone()?;
    let agent = match name {
        None => zone.actor()?.agent().cloned(),
        Some(name) => {
            let agent = zone.find(name)?;
            let session =
                own(caller, &zone).ok_or_else(|| match caller.session(zone.store().location()) {
                    Some(_) => ErrorKind::Forbidden.refuse(
                        "a teammate or a subagent cannot become another agent",
                        "see who you are with `atwz use`",
                    ),
                    None => refuse(
                        "`use` binds a session of an agent client, such as Claude Code, and this is not one",
                        format!("add `--as {0}` to a command, or `export ATWZ_AGENT={0}`", agent.address()),
                    ),
                })?;
            recover(&zone);
            let mut rivals = comeback::running(&zone, &agent, Some(&session)).1;
            rivals.retain(|rival| agent.is_lead() || rival.agent().as_ref() == Some(&agent));
            refuse_rivals(&zone, &rivals, take_over, &format!("atwz use {}", agent.address()))?;
            bind_session(caller, &zone, &session, &agent)?;
            Some(agent)
        }
    };
    let hooks = caller.session(zone.store().location()).is_some_and(|session| session.has_hooks());
    Ok(Standing { team: agent.as_ref().and_then(Agent::team).cloned(), agent, hooks })
}

/// Records what the dead sessions of any client did after their last entry.
pub fn recover(zone: &Zone) {
    recovery::recover(zone, clients::ALL);
}

/// Refuses to duplicate running sessions, unless told to take over from them.
pub fn refuse_rivals(zone: &Zone, rivals: &[Session], take_over: bool, command: &str) -> Result<()> {
    let describe = |rival: &Session| {
        let place =
            rival.process.as_ref().map(|process| format!("process {} on {}", process.pid, process.host));
        Some(format!(
            "{} ({})",
            rival.agent()?,
            place.unwrap_or(format!("in {}", clients::ALL.of(rival).title()))
        ))
    };
    let mut running: Vec<String> = rivals.iter().filter_map(describe).collect();
    running.sort();
    running.dedup();
    let running = running.join(", ");
    if rivals.is_empty() {
        Ok(())
    } else if take_over {
        zone.notice(format!("took over from {running}; end those processes yourself"));
        comeback::take_over(zone, clients::ALL, rivals)
    } else {
        Err(refuse(
            format!("still running: {running}"),
            format!("go back to that session (`tmux attach`), or replace it with `{command} --take-over`"),
        ))
    }
}

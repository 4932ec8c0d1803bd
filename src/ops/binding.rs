//! Which agent a client's session acts as.

use anyhow::Result;

use super::caller::{Caller, variable};
use crate::clients::claude::{Process, Session, Sessions};
use crate::model::Agent;
use crate::zone::Zone;

pub fn client_pid() -> Option<i32> {
    variable("CLAUDE_PID")?.parse().ok()
}

/// The caller's session, unless the caller is a teammate: an in-process one runs in its lead's session.
pub fn own(caller: &Caller, zone: &Zone) -> Option<Session> {
    let by_teammate = caller.explicit_agent().is_some()
        && zone.actor().is_ok_and(|actor| matches!(actor.agent(), Some(Agent::Member(..))));
    caller.session(zone.store().location()).filter(|session| session.teammate.is_none() && !by_teammate)
}

/// What tells one run of a team from the next: the session in which its lead was bound.
pub fn id(caller: &Caller, zone: &Zone) -> Option<String> {
    Some(caller.session(zone.store().location())?.run_id().to_owned())
}

/// Makes this session the agent's. Outside Claude Code, and for a teammate, it does nothing.
pub fn bind(caller: &Caller, zone: &Zone, agent: &Agent) {
    if let Some(session) = own(caller, zone)
        && let Err(error) = bind_session(zone, &session, agent)
    {
        zone.notice(format!("this session is not bound to {agent}: {error:#}"));
    }
}

pub fn bind_session(zone: &Zone, session: &Session, agent: &Agent) -> Result<Session> {
    Sessions::of(zone.store().location()).update(&session.key, |session| {
        session.bind(agent, zone.now());
        session.open(client_pid().map(Process::here).or(session.process.clone()));
    })
}

/// Keeps running sessions with an agent that was renamed or promoted.
pub fn follow(zone: &Zone, old: &Agent, new: &Agent) {
    if let Err(error) = Sessions::of(zone.store().location()).follow(old, new) {
        zone.notice(format!("running sessions still know {new} as {old}: {error:#}"));
    }
}

//! Which agent a client's session acts as.

use anyhow::Result;
use serde::Serialize;

use super::Caller;
use crate::error::refuse;
use crate::format::{Agent, Team};
use crate::recorder::session::{Session, Sessions};
use crate::recorder::{self, Trigger};
use crate::zone::Zone;

/// The caller's session, unless the caller is a teammate: an in-process one runs in its lead's session.
pub fn own(caller: &Caller, zone: &Zone) -> Option<Session> {
    let by_teammate = caller.explicit_agent().is_some()
        && zone.actor().is_ok_and(|actor| matches!(actor.agent(), Some(Agent::Member(..))));
    caller.session(zone.store().location()).filter(|session| {
        !session.is_teammate() && !by_teammate && caller.suspects(zone.store().location()).is_empty()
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
    let client = caller.clients().of(session);
    let session = Sessions::of(zone.store().location()).update(&session.key, |session| {
        session.place_in(client.name(), None);
        session.bind(agent, zone.now(), client);
        session.keep_open(caller.process());
    })?;
    // The line of work that it was in is the agent's from now on.
    if session.progress.recorded_as().is_some() || session.joins.is_some() {
        recorder::record(zone, client, &session, Trigger::Meanwhile)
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
pub struct OffTheRecord {
    pub session: String,
}

/// Keeps the caller's session from being recorded any further.
pub fn go_off_the_record(caller: &Caller) -> Result<OffTheRecord> {
    let zone = caller.zone()?;
    let Some(session) = caller.session(zone.store().location()) else {
        return Err(refuse(
            "`off` is for a session of an agent client, and this is not one",
            "type `atwz off` as a prompt in the session, or start the client with ATWZ_RECORD=0",
        ));
    };
    recorder::keep_off(zone.store().location(), session.id())?;
    Ok(OffTheRecord { session: session.id().to_owned() })
}

#[derive(Serialize)]
pub struct Acting {
    pub agent: Option<Agent>,
    pub team: Option<Team>,
    pub hooks: bool,
}

/// The running sessions of `agent` or its team: those that belong with `own`, and their rivals.
pub fn running(zone: &Zone, agent: &Agent, own: Option<&Session>) -> (Vec<Session>, Vec<Session>) {
    let ours = |session: &Session| own.is_some_and(|own| own.key == session.key || own.runs_with(session));
    Sessions::of(zone.store().location()).running_with(agent).into_iter().partition(ours)
}

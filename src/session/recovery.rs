//! Collects what sessions left in their transcripts when they ended or were killed.

use anyhow::Result;
use chrono::TimeDelta;

use super::client::Clients;
use super::recorder::{Occasion, record, undelivered};
use crate::session::errors;
use crate::session::state::{Life, Session, Sessions};
use crate::zone::Zone;

/// A closed teammate is remembered this long, to tell which of its messages were delivered.
const KEPT: TimeDelta = TimeDelta::days(7);

/// A session with no process to watch is taken for dead after this long without a hook.
const SILENCE: TimeDelta = TimeDelta::minutes(15);

/// Records whatever dead sessions did after their last entry. Failures go to the hooks' log.
pub fn recover(zone: &Zone, clients: Clients) {
    if let Err(error) = close_the_dead(zone, clients) {
        errors::log(zone.store().location(), zone.now(), "recovery", &error);
    }
}

fn close_the_dead(zone: &Zone, clients: Clients) -> Result<()> {
    let sessions = Sessions::of(zone.store().location());
    let (closed, mut dead): (Vec<_>, Vec<_>) =
        sessions.all().into_iter().partition(|it| it.life == Life::Closed);
    for session in closed.iter().filter(|session| is_past_use(session, zone)) {
        sessions.forget(&session.key)?;
    }
    let is_silent = |session: &Session| {
        session.life != Life::Open || session.heard.is_none_or(|at| (zone.now() - at).abs() > SILENCE)
    };
    dead.retain(
        |session| if session.process.is_some() { !session.has_process() } else { is_silent(session) },
    );
    for session in conclude(zone, clients, &dead, Occasion::Recovery)? {
        // A resumed session has a new process by now, and stays open.
        sessions.update(&session.key, |now| {
            if now.process == session.process {
                now.life = Life::Closed;
            }
        })?;
    }
    Ok(())
}

/// A lead or a solo agent can be resumed for as long as the client keeps its transcript.
fn is_past_use(session: &Session, zone: &Zone) -> bool {
    let Some(since) = session.since else {
        return true;
    };
    let resumable =
        session.teammate.is_none() && session.transcript.as_ref().is_some_and(|file| file.exists());
    !resumable && zone.now() - since > KEPT
}

/// Records the last steps of sessions that will take no more, then the mail that never reached them.
///
/// Returns those that were recorded. One that fails is logged, and does not hold up the others.
pub fn conclude(
    zone: &Zone,
    clients: Clients,
    ending: &[Session],
    occasion: Occasion<'_>,
) -> Result<Vec<Session>> {
    let mut concluded = Vec::new();
    for session in ending {
        let mut session = session.clone();
        if !session.confirmed {
            session = confirm_posthumously(zone, clients, session)?;
        }
        let occasion = if session.life == Life::Open { occasion } else { Occasion::Exit };
        match record(zone, clients.of(&session), &session, occasion) {
            Ok(session) => concluded.push(session),
            Err(error) => errors::log(zone.store().location(), zone.now(), "recorder", &error),
        }
    }
    for (index, session) in concluded.iter().enumerate() {
        let first_of_its_run = !concluded[..index].iter().any(|earlier| earlier.runs_with(session));
        if first_of_its_run && session.active_agent().is_some() && zone.settings().recorder {
            undelivered::note(zone, clients.of(session), session, &concluded)?;
        }
    }
    Ok(concluded)
}

/// Checks the presumed identity of a session that died before its next hook could.
fn confirm_posthumously(zone: &Zone, clients: Clients, session: Session) -> Result<Session> {
    match session.transcript.as_deref().and_then(|file| clients.of(&session).beginning(file)) {
        Some(beginning) if session.teammate.is_some() => Sessions::of(zone.store().location())
            .update(&session.key, |session| session.set_post(beginning.post, true)),
        _ => Ok(session),
    }
}

//! Collects what sessions left in their transcripts when they ended or were killed.

pub mod rivals;

use anyhow::Result;
use chrono::TimeDelta;

use crate::recorder::client::{Client, Clients};
use crate::recorder::session::{Lifecycle, Session, Sessions};
use crate::recorder::{Trigger, record, undelivered};
use crate::state::hook_errors;
use crate::teams::enrolment;
use crate::zone::Zone;

/// How many closed sessions are looked at for each that is put away.
const SAMPLED: usize = 4;

/// A closed teammate is remembered this long, since a message can revive it.
const KEPT: TimeDelta = TimeDelta::days(7);

/// Records whatever dead sessions did after their last entry. Failures go to the hooks' log.
pub fn recover(zone: &Zone, clients: Clients) {
    if Zone::is_enabled(zone.store().location())
        && let Err(error) = close_the_dead(zone, clients)
    {
        hook_errors::log(zone.store().location(), zone.now(), "recovery", &error);
    }
}

fn close_the_dead(zone: &Zone, clients: Clients) -> Result<()> {
    let sessions = Sessions::of(zone.store().location());
    let (dead, others): (Vec<_>, Vec<_>) = sessions.all().into_iter().partition(|it| it.is_dead(zone.now()));
    for session in conclude(zone, clients, &dead, Trigger::Recovery)? {
        sessions.update(&session.key, |now| now.close(session.process.as_ref()))?;
    }
    for session in others.iter().filter(|it| it.behind || !it.errands.is_empty()) {
        catch_up(zone, clients.of(session), session, Trigger::Recovery)?;
    }
    // With no process to watch, nothing shows that a session was killed a moment ago.
    let is_unwatched = |it: &&Session| {
        it.life == Lifecycle::Open && it.process.is_none() && it.heard.is_some_and(|at| at < zone.now())
    };
    for session in others.iter().filter(is_unwatched).filter(|it| !it.behind && it.errands.is_empty()) {
        catch_up(zone, clients.of(session), session, Trigger::Meanwhile)?;
    }
    put_away(zone, &sessions)
}

/// A run's sessions stay at hand until all of it is closed, to tell which of its messages were delivered.
fn put_away(zone: &Zone, sessions: &Sessions) -> Result<()> {
    let (closed, open): (Vec<_>, Vec<_>) =
        sessions.all().into_iter().partition(|it| it.life == Lifecycle::Closed);
    for session in closed.iter().filter(|session| !open.iter().any(|other| other.runs_with(session))) {
        sessions.put_away(session)?;
    }
    // Looking at a few for each one that is added keeps up with them, at a cost that does not grow.
    let sample = sessions.closed().take(closed.len() * SAMPLED);
    sample.filter(|session| is_past_use(session, zone)).try_for_each(|session| sessions.forget(&session.key))
}

/// Records a session's new steps, and what it owes its roster. If that fails, any later recovery tries again.
pub fn catch_up(
    zone: &Zone,
    client: &dyn Client,
    session: &Session,
    trigger: Trigger<'_>,
) -> Result<Session> {
    let recorded = record(zone, client, session, trigger);
    if session.behind != recorded.is_err() {
        Sessions::of(zone.store().location()).update(&session.key, |it| it.note_behind(recorded.is_err()))?;
    }
    enrolment::run_errands(zone, recorded.as_ref().unwrap_or(session)).and(recorded)
}

/// Any but a teammate's can be resumed for as long as the client keeps its transcript.
fn is_past_use(session: &Session, zone: &Zone) -> bool {
    let resumable = !session.is_teammate() && session.transcript.as_ref().is_some_and(|file| file.exists());
    !resumable && session.since.is_none_or(|since| zone.now() - since > KEPT)
}

/// Records the last steps of sessions that will take no more, then the mail that never reached them.
///
/// Returns those that were recorded. One that fails is logged, and does not hold up the others.
pub fn conclude(
    zone: &Zone,
    clients: Clients,
    ending: &[Session],
    trigger: Trigger<'_>,
) -> Result<Vec<Session>> {
    let mut concluded = Vec::new();
    for session in ending {
        let mut session = session.clone();
        if !session.role.is_confirmed() {
            session = confirm_posthumously(zone, clients, session)?;
        }
        let trigger = if session.life == Lifecycle::Open { trigger } else { Trigger::Exit };
        match catch_up(zone, clients.of(&session), &session, trigger) {
            Ok(session) => concluded.push(session),
            Err(error) => hook_errors::log(zone.store().location(), zone.now(), "recorder", &error),
        }
    }
    for (index, session) in concluded.iter().enumerate() {
        let first_of_its_run = !concluded[..index].iter().any(|earlier| earlier.runs_with(session));
        if first_of_its_run && session.active_agent().is_some() && zone.is_recording_on() {
            undelivered::note(zone, clients.of(session), session, &concluded)?;
        }
    }
    Ok(concluded)
}

/// Checks the presumed identity of a session that died before its next hook could.
fn confirm_posthumously(zone: &Zone, clients: Clients, session: Session) -> Result<Session> {
    match session.transcript.as_deref().and_then(|file| clients.of(&session).first_message(file)) {
        Some(first_message) if session.is_teammate() => Sessions::of(zone.store().location())
            .update(&session.key, |session| session.set_role(first_message.place, true)),
        _ => Ok(session),
    }
}

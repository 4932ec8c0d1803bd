//! The recorder: turns what a transcript has gained into journal entries, exactly once.

pub mod client;
pub mod command;
mod draft;
mod entries;
pub mod files;
pub mod gaps;
pub mod import;
pub mod launch_prompt;
mod membership;
mod off_record;
mod read_ahead;
mod reader;
mod requests;
mod seen;
pub mod session;
mod trigger;
pub mod undelivered;
mod worktrees;
mod writer;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use chrono::TimeDelta;
use log::debug;

use self::client::Client;
use self::membership::Membership;
pub use self::off_record::{OFF_THE_RECORD, is_off, is_off_asked_for, keep_off, keep_off_in_every_clone};
use self::reader::{NewSteps, TranscriptReader};
use self::seen::SeenSteps;
use self::session::{Session, Sessions};
pub use self::trigger::Trigger;
use self::writer::SessionWriter;
use crate::format::Time;
use crate::format::journal::Ending;
use crate::record;
use crate::state::hook_errors;
use crate::store::Location;
use crate::work::{LineOfWork, Work};
use crate::zone::Zone;

/// A live client writes its transcript a moment after the fact, so a missing result gets this long.
const LAG: [Duration; 3] = [Duration::from_millis(60), Duration::from_millis(90), Duration::from_millis(150)];

/// It creates the file late too, so a short first turn can end without one. Longer than this is a fault.
const OVERDUE: TimeDelta = TimeDelta::seconds(30);

/// Whether [`record`] has anything to do for this session. It opens no store.
pub fn follows(location: &Location, session: &Session) -> bool {
    session.active_agent().is_some()
        || (!session.is_teammate()
            && session.home.is_none()
            && ((session.plain_line().is_some()) || Zone::records_every_session(location)))
}

/// What to tell a user whose sessions a setting keeps from being recorded.
pub fn why_off(zone: &Zone) -> Result<Option<String>> {
    if zone.is_recording_on() {
        return Ok(None);
    }
    let cause = match Work::open(&zone.snapshot()?)?.other_author_of_recorder_off()? {
        _ if zone.settings().recorder => "git config has atwz.recorder off".to_owned(),
        Some(name) => format!("{name} set `recorder: false` in atwz.yaml"),
        None => "atwz.yaml says `recorder: false`".to_owned(),
    };
    Ok(Some(format!("nothing is recorded, because {cause}; `git config atwz.recorder true` records here")))
}

/// Records the session's new steps in its line of work, and returns the session as it then is.
///
/// A failure leaves the session's place in its transcript as it was, so the next call writes those steps.
pub fn record(zone: &Zone, client: &dyn Client, session: &Session, trigger: Trigger<'_>) -> Result<Session> {
    let (store, location) = (zone.store(), zone.store().location());
    let Some(transcript) = session.transcript.as_deref().filter(|_| follows(location, session)) else {
        debug!(
            "session {} is not recorded: it has no transcript, or this clone does not follow it",
            session.key
        );
        return Ok(session.clone());
    };
    zone.upgrade()?;
    let (sessions, branch) = (Sessions::of(location), zone.snapshot()?);
    let forgotten = record::forgotten(&record::snapshot(store)?)?;
    let why_withheld = if !zone.is_recording_on() {
        Some("recording is turned off")
    } else if is_off(location, session.id()) {
        Some("it is off the record")
    } else if forgotten.has_session(session.id()) {
        Some("it was forgotten")
    } else {
        None
    };
    if let Some(why) = why_withheld {
        debug!("session {} is not recorded: {why}", session.key);
    }
    let writes = why_withheld.is_none();
    let mut agent = session.active_agent();
    // A pull may have brought a rename or a promotion from another machine.
    if let Some(agent) = agent.as_mut().filter(|agent| !branch.is_dir(&agent.dir()).unwrap_or(true)) {
        let moved = zone.find(&agent.address())?;
        sessions.follow(agent, &moved)?;
        *agent = moved;
    }
    let mut writer = SessionWriter {
        reader: TranscriptReader {
            zone,
            client,
            session: &session.key,
            transcript,
            trigger,
            at: zone.now(),
            takes: NewSteps::Unseen,
            ahead: None,
        },
        branch: &branch,
        membership: Membership {
            agent: agent.map(|agent| LineOfWork::of_agent(&branch, &agent)).transpose()?,
            joins: session.joins.clone(),
            cleared: session.cleared.clone(),
        },
        code_branch: session.branch.clone(),
        worktree: session.worktree.clone(),
        end: ending(session, trigger, zone.now()),
        progress: session.progress.clone(),
    };
    let mut seen = SeenSteps::open(location);
    loop {
        let mut batch = writer.read(&seen, &forgotten)?;
        for pause in LAG {
            if writes
                && !batch.more
                && batch.draft.awaits_result()
                && trigger.may_lag()
                && session.has_process()
            {
                std::thread::sleep(pause);
                batch = writer.read(&seen, &forgotten)?;
            }
        }
        if writes && (writer.has_news(&batch) || writer.owes_card()) {
            record::transact(store, |tx| {
                if writer.catch_up(tx)? {
                    batch = writer.read(&seen, &forgotten)?;
                }
                writer.commit(tx, &mut batch, &seen)?;
                // The next hook to take the lock finds these steps both in the record and seen.
                tx.publish()?;
                writer.pass(&batch, &mut seen);
                seen.save();
                Ok(())
            })?;
        } else {
            writer.pass(&batch, &mut seen);
            if !writes {
                seen.withhold(&batch.keys, &session.key);
                writer.progress.open.clear();
            }
            seen.save();
        }
        writer.progress.awaited = await_transcript(zone, session, transcript, trigger);
        let recorded = sessions.update(&session.key, |now| {
            now.note_recorded(writer.progress.clone(), batch.draft.worked_at.filter(|_| writes));
            if let (Some(line), None) = (&session.joins, &writer.membership.joins) {
                now.note_joined(line);
            }
        })?;
        if !batch.more {
            return Ok(recorded);
        }
    }
}

/// How the session ended, if this is the last that will be recorded of it.
fn ending(session: &Session, trigger: Trigger<'_>, now: Time) -> Option<Ending> {
    match trigger {
        Trigger::Exit if session.hung_up => Some(Ending::Killed),
        Trigger::Exit => Some(Ending::Closed),
        Trigger::Recovery if session.is_dead(now) => Some(Ending::Killed),
        _ => None,
    }
}

/// Since when `transcript` has been due and absent. One that will not come any more is logged.
fn await_transcript(zone: &Zone, session: &Session, transcript: &Path, trigger: Trigger<'_>) -> Option<Time> {
    if transcript.exists() {
        return None;
    }
    let now = zone.now();
    // A session in which nothing was said has none, but then it has no turn to end either.
    let since = session.progress.awaited.or(matches!(trigger, Trigger::TurnEnd(_)).then_some(now))?;
    let gone = session.process.as_ref().is_some_and(|process| !process.is_running());
    if gone || now - since > OVERDUE {
        let missing =
            anyhow!("the transcript {} is missing, so only answers are recorded", transcript.display());
        hook_errors::log(zone.store().location(), now, "recorder", &missing);
    }
    Some(since)
}

/// Removes the only recorded text that sessions' files hold: the commands that still have no outcome.
pub fn drop_cached_text(location: &Location) -> Result<()> {
    let sessions = Sessions::of(location);
    for session in sessions.all().iter().filter(|session| !session.progress.open.is_empty()) {
        sessions.update(&session.key, Session::drop_open_calls)?;
    }
    Ok(())
}

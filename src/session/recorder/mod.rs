//! The recorder: turns what a transcript has gained into a journal entry, exactly once.

pub mod undelivered;

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use chrono::TimeDelta;

use super::client::Client;
use super::cursor::Cursor;
use super::errors;
use super::state::{Session, Sessions};
use super::step::{Step, Verb};
use super::transcript::Excerpt;
use crate::model::journal::{self, Entry};
use crate::model::{Action, Agent, Kind, Time, text};
use crate::store::Transaction;
use crate::zone::{Directory, Scope, Workstation, Zone, workstation};

/// A live client writes its transcript a moment after the fact, so a missing result gets this long.
const LAG: [Duration; 3] = [Duration::from_millis(60), Duration::from_millis(90), Duration::from_millis(150)];

/// It creates the file late too, so a short first turn can end without one. Longer than this is a fault.
const OVERDUE: TimeDelta = TimeDelta::seconds(30);

/// How far back to look for the cursor of a session whose file has none.
const MEMORY: TimeDelta = TimeDelta::days(7);

/// Why an entry is being written.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    /// With the final answer, which the transcript may not hold yet.
    TurnEnd(Option<&'a str>),
    Compaction,
    ApiFailure,
    Exit,
    Recovery,
}

impl Occasion<'_> {
    /// The entry's subject, and the commit's trigger.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::TurnEnd(_) => ("turn ended", "turn"),
            Self::Compaction => ("before compaction", "compaction"),
            Self::ApiFailure => ("turn stopped by an API failure", "failure"),
            Self::Exit => ("session ended", "exit"),
            Self::Recovery => ("recovered after an interruption", "recovery"),
        }
    }
}

/// Records the session's new steps, if it is bound and has any, and returns it as it then is.
pub fn record(
    zone: &Zone,
    client: &dyn Client,
    session: &Session,
    occasion: Occasion<'_>,
) -> Result<Session> {
    let (Some(agent), Some(transcript)) = (session.active_agent(), &session.transcript) else {
        return Ok(session.clone());
    };
    let sessions = Sessions::of(zone.store().location());
    let mut progress = session.progress.clone();
    if !zone.settings().recorder {
        // The answer reaches the transcript later, and must be passed over then too.
        let answer = match occasion {
            Occasion::TurnEnd(Some(answer)) => {
                digest(&Step::new(Verb::Answer, answer, zone.store().redactor()))
            }
            _ => None,
        };
        let offset = transcript.metadata().map_or(0, |file| file.len());
        progress.next = Some(Cursor { offset, ahead: answer.is_some(), answer: answer.unwrap_or_default() });
        return sessions.update(&session.key, |session| session.progress = progress);
    }

    let start = progress.next.take().unwrap_or_default();
    let mut recording = Recording { zone, client, session, agent, occasion };
    let (mut excerpt, mut end) = recording.read(&start)?;
    for pause in LAG {
        if excerpt.steps.awaits_result() && session.has_process() {
            std::thread::sleep(pause);
            (excerpt, end) = recording.read(&start)?;
        }
    }
    progress.awaited = recording.await_transcript(transcript);
    let worked_at = excerpt.worked_at;
    if excerpt.steps.last().is_some() {
        zone.transact(&Scope::Paths(vec![recording.agent.dir()]), |tx| {
            // A pull may have brought a rename or a promotion from another machine.
            if !tx.is_dir(&recording.agent.dir())? {
                let moved = Directory::read(tx)?.find(&recording.agent.address(), None)?;
                sessions.follow(&recording.agent, &moved)?;
                recording.agent = moved;
            }
            if let Some(further) = recording.committed_cursor(tx)?.filter(|it| it.offset >= start.offset) {
                (excerpt, end) = recording.read(&further)?;
            }
            if recording.commit(tx, excerpt, &end)? {
                progress.committed = Some((zone.now(), end.clone()));
            }
            Ok(())
        })?;
    }
    progress.next = Some(end);
    sessions.update(&session.key, |session| {
        session.progress = progress;
        session.gate.note_recorded_work(worked_at);
    })
}

/// How a cursor remembers an answer.
fn digest(step: &Step) -> Option<String> {
    (step.verb == Verb::Answer).then(|| text::short_id(&[&step.text]))
}

struct Recording<'a> {
    zone: &'a Zone,
    client: &'a dyn Client,
    session: &'a Session,
    agent: Agent,
    occasion: Occasion<'a>,
}

impl Recording<'_> {
    /// The steps after `start`, and the cursor that follows them.
    fn read(&self, start: &Cursor) -> Result<(Excerpt, Cursor)> {
        let (store, path) = (self.zone.store(), self.session.transcript.as_deref().context("no transcript")?);
        let mut excerpt =
            match self.client.read(path, start.offset, store.location().project_root(), store.redactor()) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    Excerpt { end: start.offset, ..Excerpt::default() }
                }
                other => other.with_context(|| format!("cannot read {}", path.display()))?,
            };

        let mut end = Cursor { offset: excerpt.end, ..start.clone() };
        if start.ahead && excerpt.steps.remove_first(|step| digest(step).as_ref() == Some(&start.answer)) {
            end.ahead = false;
        }
        if let Some(answer) = excerpt.steps.last().and_then(digest) {
            (end.answer, end.ahead) = (answer, false);
        }
        if let Occasion::TurnEnd(Some(answer)) = self.occasion {
            let step = Step::new(Verb::Answer, answer, store.redactor());
            let newest = excerpt.steps.last().map_or(Some(start.answer.clone()), digest);
            if let Some(answer) =
                digest(&step).filter(|answer| !step.text.is_empty() && Some(answer) != newest.as_ref())
            {
                (end.answer, end.ahead) = (answer, true);
                excerpt.steps.push(step);
            }
        }
        Ok((excerpt, end))
    }

    /// Since when `transcript` has been due and absent. One that will not come any more is logged.
    fn await_transcript(&self, transcript: &Path) -> Option<Time> {
        if transcript.exists() {
            return None;
        }
        let now = self.zone.now();
        // A session in which nothing was said has none, but then it has no turn to end either.
        let since =
            self.session.progress.awaited.or(matches!(self.occasion, Occasion::TurnEnd(_)).then_some(now))?;
        let gone = self.session.process.is_some() && !self.session.has_process();
        if gone || now - since > OVERDUE {
            let missing =
                anyhow!("the transcript {} is missing, so only answers are recorded", transcript.display());
            errors::log(self.zone.store().location(), now, "recorder", &missing);
        }
        Some(since)
    }

    /// The journal's cursor, if a crash or another hook has left the session's file behind it.
    fn committed_cursor(&self, tx: &Transaction<'_>) -> Result<Option<Cursor>> {
        let known = self.session.progress.committed.as_ref();
        let now = self.zone.now();
        let since = known.map_or(self.session.since.unwrap_or(now).min(now) - MEMORY, |(at, _)| now.min(*at));
        let entries = Workstation::new(tx, &self.agent).journal_since(since)?;
        let last = entries.iter().rev().find_map(|entry| Cursor::of(entry, &self.session.key));
        Ok(last.filter(|last| Some(last) != known.map(|(_, cursor)| cursor)))
    }

    fn commit(&self, tx: &mut Transaction<'_>, excerpt: Excerpt, end: &Cursor) -> Result<bool> {
        let Some(summary) = excerpt.steps.last().map(Step::summary) else {
            return Ok(false);
        };
        let (subject, trigger) = self.occasion.words();
        let body = format!("{}\n{}", excerpt.steps.render(), end.render(&self.session.key));
        let action =
            Action { trigger: Some(trigger.into()), ..Action::new(&self.agent, Kind::Journal, summary) };
        append(self.zone, tx, &self.agent, subject, body, action)?;
        Ok(true)
    }
}

fn append(
    zone: &Zone,
    tx: &mut Transaction<'_>,
    agent: &Agent,
    subject: &str,
    body: String,
    action: Action,
) -> Result<()> {
    let entry = Entry { at: zone.now(), subject: subject.into(), body };
    workstation::append_entries(tx, &journal::path(agent, entry.at), &[entry])?;
    zone.commit(tx, action)?;
    Ok(())
}

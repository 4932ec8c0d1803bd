//! Reads the transcripts of one past session into the record.

use anyhow::Result;
use serde::Serialize;

use super::survey::{PastSession, Treatment};
use crate::format::Time;
use crate::format::journal::{Card, Forgotten};
use crate::recorder::client::FoundTranscript;
use crate::recorder::membership::Membership;
use crate::recorder::read_ahead::ReadAhead;
use crate::recorder::reader::{Batch, NewSteps, TranscriptReader};
use crate::recorder::seen::SeenSteps;
use crate::recorder::session::RecordingProgress;
use crate::recorder::trigger::Trigger;
use crate::recorder::writer::{self, SessionWriter};
use crate::store::{Snapshot, Transaction};
use crate::zone::Zone;

#[derive(Debug, Serialize)]
pub struct ImportedSession {
    pub id: String,
    pub client: String,
    pub title: String,
    pub started: Time,
    pub steps: usize,
    /// Whether these steps replace the journal that an earlier release made of it.
    pub mended: bool,
}

pub enum Target<'a, 's> {
    Record(&'a mut Transaction<'s>),
    Nowhere(&'a Snapshot<'s>),
}

impl<'s> Target<'_, 's> {
    fn record(&self) -> &Snapshot<'s> {
        match self {
            Self::Record(tx) => tx,
            Self::Nowhere(tree) => tree,
        }
    }
}

/// Why a session was not read to its end. A later import tries again.
pub enum Unfinished {
    /// Its last step is from before the time that was asked for.
    TooOld,
    /// With the file and the cause.
    Unreadable(String),
}

/// What came of reading a session.
#[derive(Default)]
pub struct Reading {
    pub imported: Option<ImportedSession>,
    /// Has only the fields that tell of gaps, for what was read this time.
    pub gaps: Card,
    /// The id and the description of each call that still has no outcome.
    pub open_calls: Vec<(String, String)>,
    pub unfinished: Option<Unfinished>,
}

/// What the sessions of one import share.
pub struct Importer<'a> {
    pub zone: &'a Zone,
    pub branch: &'a Snapshot<'a>,
    pub ahead: &'a ReadAhead,
    pub seen: SeenSteps,
    pub forgotten: Forgotten,
    pub since: Option<Time>,
}

impl<'a> Importer<'a> {
    /// The sessions must come in the order of the survey. `open_calls` are those that the last import of this one left.
    pub fn read(
        &mut self,
        session: &'a PastSession,
        open_calls: Vec<(String, String)>,
        target: &mut Target,
    ) -> Result<Reading> {
        self.ahead.next_session();
        let takes = match &session.treatment {
            Treatment::Withhold => return Ok(self.withhold(session)),
            Treatment::Mend(_) if self.has_withheld_steps(session) => return Ok(Reading::default()),
            Treatment::Mend(card) => NewSteps::Own { began: card.started },
            Treatment::Continue => NewSteps::Unseen,
            // This clone may have seen its steps before it lost its record.
            Treatment::Record => NewSteps::Own { began: self.zone.now() },
        };
        let mut writer = SessionWriter {
            reader: self.reader(session, &session.transcripts[0], takes),
            branch: self.branch,
            membership: Membership::default(),
            code_branch: None,
            worktree: None,
            end: session.outdated_card().and_then(|card| card.end),
            progress: RecordingProgress { open: open_calls, ..RecordingProgress::default() },
        };
        if session.outdated_card().is_none() {
            writer.catch_up(target.record())?;
        }
        let gaps = Card { id: session.id.clone(), client: session.client.name().into(), ..Card::default() };
        let mut reading = Reading { gaps, ..Reading::default() };
        let mut index = 0;
        while reading.unfinished.is_none() && index < session.transcripts.len() {
            let mut batch = match writer.read(&self.seen, &self.forgotten) {
                Ok(batch) => batch,
                Err(error) => return Ok(reading.left(format!("{error:#}"))),
            };
            index += usize::from(!batch.more);
            let next = session.transcripts.get(index);
            // A file's time may be that of a copy, so the steps have the last word.
            let is_nothing_yet = next.is_none() && reading.imported.is_none();
            if is_nothing_yet && batch.draft.rows.last().map(|row| row.at) < self.since {
                return Ok(Reading { unfinished: Some(Unfinished::TooOld), ..Reading::default() });
            }
            reading.gaps.unknown_records.add_all(&batch.unknown);
            if writer.has_news(&batch) {
                self.commit(session, &mut writer, &mut batch, &mut reading, target)?;
            } else if is_nothing_yet && matches!(session.treatment, Treatment::Record) {
                reading = self.without_steps(&writer, &batch, reading, target)?;
            }
            writer.pass(&batch, &mut self.seen);
            if let Some(transcript) = next.filter(|_| !batch.more) {
                writer.turn_to(self.reader(session, transcript, takes));
            }
        }
        Ok(Reading { open_calls: writer.progress.open, ..reading })
    }

    fn commit(
        &self,
        session: &PastSession,
        writer: &mut SessionWriter<'a>,
        batch: &mut Batch<'a>,
        reading: &mut Reading,
        target: &mut Target,
    ) -> Result<()> {
        let is_first = reading.imported.is_none();
        let is_start = is_first && writer.progress.entry.is_none() && !batch.requests.is_fork(&self.seen);
        writer::note_gaps(&mut reading.gaps, batch, is_start);
        if let Target::Record(tx) = target {
            if is_first && let Some(outdated) = session.outdated_card() {
                writer.start_again(tx, outdated, batch)?;
            }
            writer.commit(tx, batch, &self.seen)?;
        }
        let imported = reading.imported.get_or_insert_with(|| ImportedSession {
            id: session.id.clone(),
            client: session.client.name().into(),
            title: writer::title("", batch),
            started: batch.draft.rows[0].at,
            steps: 0,
            mended: session.outdated_card().is_some(),
        });
        imported.steps += batch.draft.rows.len();
        Ok(())
    }

    /// A new session that gave no step may be a fork that has taken none, or one that its reader is blind to.
    fn without_steps(
        &self,
        writer: &SessionWriter,
        last: &Batch,
        reading: Reading,
        target: &mut Target,
    ) -> Result<Reading> {
        let Some(card) = writer.card_of_copy(target.record(), last, &self.seen)? else {
            let (path, unknown) = (writer.reader.transcript.display(), &reading.gaps.unknown_records);
            if unknown.is_empty() {
                return Ok(reading);
            }
            let why = format!("{path} has no step, and {unknown} that atwz did not understand");
            return Ok(Reading::default().left(why));
        };
        if let Target::Record(tx) = target {
            writer.commit_card(tx, &card)?;
        }
        let Card { id, client, title, started, .. } = card;
        Ok(Reading {
            imported: Some(ImportedSession { id, client, title, started, steps: 0, mended: false }),
            ..reading
        })
    }

    fn withhold(&mut self, session: &'a PastSession) -> Reading {
        for transcript in &session.transcripts {
            match self.reader(session, transcript, NewSteps::Unseen).all_keys() {
                Ok(keys) => self.seen.withhold(&keys, &session.id),
                Err(error) => return Reading::default().left(format!("{error:#}")),
            }
        }
        Reading::default()
    }

    /// A better reader would find steps in between them that were never seen, and so never withheld.
    fn has_withheld_steps(&self, session: &'a PastSession) -> bool {
        session.transcripts.iter().any(|transcript| {
            let keys = self.reader(session, transcript, NewSteps::Unseen).all_keys();
            keys.is_ok_and(|keys| !self.seen.withheld_among(&keys).is_empty())
        })
    }

    fn reader(
        &self,
        session: &'a PastSession,
        transcript: &'a FoundTranscript,
        takes: NewSteps,
    ) -> TranscriptReader<'a> {
        TranscriptReader {
            zone: self.zone,
            client: session.client,
            session: &session.id,
            transcript: &transcript.path,
            trigger: Trigger::Import,
            at: transcript.modified,
            takes,
            ahead: Some(self.ahead),
        }
    }
}

impl Reading {
    fn left(self, why: String) -> Self {
        Self { unfinished: Some(Unfinished::Unreadable(why)), ..self }
    }
}

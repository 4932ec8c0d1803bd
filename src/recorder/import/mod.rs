//! Brings in the transcripts of sessions that ran before anything recorded them, and mends the journals that
//! an earlier edition of the readers wrote.

mod ledger;
mod strays;
mod survey;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use self::ledger::ImportLedger;
pub use self::survey::{ImportSurvey, has_transcript};
use self::survey::{PastSession, Treatment};
use super::client::{Clients, FoundTranscript, TranscriptStamp};
use super::membership::Membership;
use super::reader::{Batch, NewSteps, TranscriptReader};
use super::seen::SeenSteps;
use super::session::RecordingProgress;
use super::trigger::Trigger;
use super::writer::{self, SessionWriter};
use super::{gaps, is_off, keep_off};
use crate::format::Time;
use crate::format::journal::{Card, Forgotten};
use crate::record;
use crate::state::LocalFile;
use crate::store::{Location, Snapshot, Transaction};
use crate::zone::Zone;

/// The lock is given up this often and for this long, so that the hooks of running sessions get their turn.
const STINT: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct ImportOptions {
    /// Only the sessions that were at work from this time on.
    pub since: Option<Time>,
    /// Folders that the project once had.
    pub former_folders: Vec<PathBuf>,
    pub dry_run: bool,
}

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

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub sessions: Vec<ImportedSession>,
    /// Why each transcript that could not be read was left.
    pub unreadable: Vec<String>,
    /// Signs that the readers have missed something in the others.
    pub gaps: Vec<String>,
    /// Folders that are gone, whose sessions may be this project's and were not brought in.
    pub doubtful_folders: Vec<PathBuf>,
    /// Steps before this were left out, because `forget` was run.
    pub forgotten_before: Option<Time>,
}

/// Why the last import left each transcript that it could not read.
pub fn left_out(location: &Location) -> Vec<String> {
    ImportLedger::read(location).left_out
}

/// Records the project's past sessions as plain ones. `progress` is told how many are done, and of how many.
pub fn run(
    zone: &Zone,
    clients: Clients,
    options: &ImportOptions,
    progress: &dyn Fn(usize, usize),
) -> Result<ImportReport> {
    if !options.dry_run {
        zone.upgrade()?;
    }
    let survey = ImportSurvey::of(zone, clients, options.since, &options.former_folders)?;
    let (store, sessions) = (zone.store(), survey.sessions);
    let mut import = Import {
        zone,
        branch: &zone.snapshot()?,
        seen: SeenSteps::open(store.location()),
        since: options.since,
        settled: survey.dismissed,
        cards: Vec::new(),
        report: ImportReport {
            unreadable: survey.unreadable,
            doubtful_folders: survey.doubtful_folders,
            forgotten_before: survey.forgotten.before,
            ..ImportReport::default()
        },
        forgotten: survey.forgotten,
    };
    let mut done = 0;
    while done < sessions.len() {
        let mut stint = |mut target: Target| -> Result<()> {
            let began = Instant::now();
            while done < sessions.len() && began.elapsed() < STINT {
                import.take(&sessions[done], &mut target)?;
                done += 1;
                progress(done, sessions.len());
            }
            Ok(())
        };
        if options.dry_run {
            stint(Target::Nowhere(&record::snapshot(store)?))?;
            continue;
        }
        record::transact(store, |tx| stint(Target::Record(tx)))?;
        import.seen.save();
        if done < sessions.len() {
            std::thread::sleep(PAUSE);
        }
    }

    let Import { mut report, settled, cards, .. } = import;
    report.gaps = gaps::of(&cards, clients);
    if !options.dry_run {
        for session in sessions.iter().filter(|session| is_off(store.location(), &session.id)) {
            keep_off(store.location(), &session.id)?;
        }
        if report.sessions.iter().any(|session| session.mended) {
            // A fork's digest holds entries of its origin, and no checksum shows that those were replaced.
            let _ = std::fs::remove_dir_all(store.location().file(LocalFile::Digests));
        }
        survey.ledger.update(store.location(), settled, &report.unreadable)?;
    }
    Ok(report)
}

enum Target<'a, 's> {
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

/// What came of reading a session's transcripts.
enum Reading {
    /// What they gained has been recorded.
    Recorded(ImportedSession),
    NothingNew,
    /// They were not read to their end, so a later import tries again.
    Left,
}

struct Import<'a> {
    zone: &'a Zone,
    branch: &'a Snapshot<'a>,
    seen: SeenSteps,
    forgotten: Forgotten,
    since: Option<Time>,
    settled: Vec<TranscriptStamp>,
    /// Those of the sessions that were recorded.
    cards: Vec<Card>,
    report: ImportReport,
}

impl<'a> Import<'a> {
    fn take(&mut self, session: &'a PastSession, target: &mut Target) -> Result<()> {
        let reading = match &session.treatment {
            Treatment::Withhold => self.withhold(session),
            Treatment::Mend(card) if !self.has_withheld_steps(session) => {
                self.record(session, NewSteps::Own { began: card.started }, Some(card), target)?
            }
            Treatment::Mend(_) => Reading::NothingNew,
            Treatment::Continue => self.record(session, NewSteps::Unseen, None, target)?,
            // This clone may have seen its steps before it lost its record.
            Treatment::Record => {
                self.record(session, NewSteps::Own { began: self.zone.now() }, None, target)?
            }
        };
        match reading {
            Reading::Left => return Ok(()),
            Reading::Recorded(imported) => self.report.sessions.push(imported),
            Reading::NothingNew => {}
        }
        self.settled.extend(session.transcripts.iter().map(|transcript| transcript.stamp.clone()));
        Ok(())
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
        }
    }

    fn withhold(&mut self, session: &'a PastSession) -> Reading {
        for transcript in &session.transcripts {
            match self.reader(session, transcript, NewSteps::Unseen).all_keys() {
                Ok(keys) => self.seen.withhold(&keys, &session.id),
                Err(error) => return self.leave(format!("{error:#}")),
            }
        }
        Reading::NothingNew
    }

    /// A better reader would find steps in between them that were never seen, and so never withheld.
    fn has_withheld_steps(&self, session: &'a PastSession) -> bool {
        session.transcripts.iter().any(|transcript| {
            let keys = self.reader(session, transcript, NewSteps::Unseen).all_keys();
            keys.is_ok_and(|keys| !self.seen.withheld_among(&keys).is_empty())
        })
    }

    fn leave(&mut self, why: String) -> Reading {
        self.report.unreadable.push(why);
        Reading::Left
    }

    /// `outdated` is the card of a journal that the steps are to replace.
    fn record(
        &mut self,
        session: &'a PastSession,
        takes: NewSteps,
        outdated: Option<&Card>,
        target: &mut Target,
    ) -> Result<Reading> {
        let mut writer = SessionWriter {
            reader: self.reader(session, &session.transcripts[0], takes),
            branch: self.branch,
            membership: Membership::default(),
            code_branch: None,
            worktree: None,
            end: outdated.and_then(|card| card.end),
            progress: RecordingProgress::default(),
        };
        if outdated.is_none() {
            writer.catch_up(target.record())?;
        }
        let mut imported: Option<ImportedSession> = None;
        let mut card =
            Card { id: session.id.clone(), client: session.client.name().into(), ..Card::default() };
        let mut last_batch = None;
        for (index, transcript) in session.transcripts.iter().enumerate() {
            writer.turn_to(self.reader(session, transcript, takes), index > 0);
            let mut has_more = true;
            while has_more {
                let mut batch = match writer.read(&self.seen, &self.forgotten) {
                    Ok(batch) => batch,
                    Err(error) => {
                        self.report.sessions.extend(imported);
                        return Ok(self.leave(format!("{error:#}")));
                    }
                };
                has_more = batch.more;
                // A file's time may be that of a copy, so the steps have the last word.
                let is_last = !has_more && index + 1 == session.transcripts.len();
                if is_last && imported.is_none() && batch.draft.rows.last().map(|row| row.at) < self.since {
                    return Ok(Reading::Left);
                }
                card.unknown_records.add_all(&batch.unknown);
                if writer.has_news(&batch) {
                    let is_first = imported.is_none() && writer.progress.entry.is_none();
                    writer::note_gaps(&mut card, &batch, is_first && !batch.requests.is_fork(&self.seen));
                    if let Target::Record(tx) = target {
                        if let Some(outdated) = outdated.filter(|_| imported.is_none()) {
                            writer.start_again(tx, outdated, &batch)?;
                        }
                        writer.commit(tx, &mut batch, &self.seen)?;
                    }
                    let begun = || ImportedSession::of(&card, &batch, outdated.is_some());
                    imported.get_or_insert_with(begun).steps += batch.draft.rows.len();
                }
                writer.pass(&batch, &mut self.seen);
                last_batch = Some(batch);
            }
        }

        if let Some(batch) =
            last_batch.filter(|_| imported.is_none() && matches!(session.treatment, Treatment::Record))
        {
            if let Some(copy) = writer.card_of_copy(target.record(), &batch, &self.seen)? {
                if let Target::Record(tx) = target {
                    writer.commit_card(tx, &copy)?;
                }
                let Card { id, client, title, started, .. } = copy;
                imported = Some(ImportedSession { id, client, title, started, steps: 0, mended: false });
            } else if !card.unknown_records.is_empty() {
                let path = session.transcripts[0].path.display();
                return Ok(self.leave(format!(
                    "{path} has no step, and {} that atwz did not understand",
                    card.unknown_records
                )));
            }
        }
        self.cards.push(card);
        Ok(imported.map_or(Reading::NothingNew, Reading::Recorded))
    }
}

impl ImportedSession {
    fn of(card: &Card, first: &Batch<'_>, mended: bool) -> Self {
        let (id, client) = (card.id.clone(), card.client.clone());
        Self {
            id,
            client,
            title: writer::title("", first),
            started: first.draft.rows[0].at,
            steps: 0,
            mended,
        }
    }
}

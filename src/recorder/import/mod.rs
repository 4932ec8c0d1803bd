//! Brings in the transcripts of sessions that ran before anything recorded them, and mends the journals that
//! an earlier edition of the readers wrote.

mod ledger;
mod session;
mod strays;
mod survey;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use self::ledger::ImportLedger;
use self::session::{ImportedSession, Importer, Reading, Target, Unfinished};
use self::survey::PastSession;
pub use self::survey::{ImportSurvey, has_transcript};
use super::client::Clients;
use super::read_ahead::ReadAhead;
use super::seen::SeenSteps;
use super::{gaps, is_off, keep_off};
use crate::format::Time;
use crate::record;
use crate::state::LocalFile;
use crate::store::Location;
use crate::zone::Zone;

/// The lock is given up this often and for this long, so that the hooks of running sessions get their turn.
const STINT: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(25);

/// The calls of a session that has been silent for longer will have no outcome.
const LONGEST_CALL: chrono::TimeDelta = chrono::TimeDelta::days(2);

#[derive(Default)]
pub struct ImportOptions {
    /// Only the sessions that were at work from this time on.
    pub since: Option<Time>,
    /// Folders that the project once had.
    pub former_folders: Vec<PathBuf>,
    pub dry_run: bool,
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
    let location = zone.store().location();
    let mut importer = Importer {
        zone,
        branch: &zone.snapshot()?,
        ahead: &ReadAhead::start(survey.sessions.iter().map(PastSession::plan).collect()),
        seen: SeenSteps::open(location),
        forgotten: survey.forgotten.clone(),
        since: options.since,
    };
    let readings = read_all(&mut importer, &survey, options.dry_run, progress)?;

    let mut report = ImportReport {
        sessions: Vec::new(),
        unreadable: survey.unreadable,
        gaps: gaps::of(readings.iter().map(|reading| &reading.gaps), clients),
        doubtful_folders: survey.doubtful_folders,
        forgotten_before: survey.forgotten.before,
    };
    let mut ledger = survey.ledger.next(survey.dismissed);
    for (session, reading) in survey.sessions.iter().zip(readings) {
        report.sessions.extend(reading.imported);
        match reading.unfinished {
            Some(Unfinished::Unreadable(why)) => report.unreadable.push(why),
            Some(Unfinished::TooOld) => {}
            None if options.dry_run => {}
            None => settle(zone, &mut ledger, session, reading.open_calls)?,
        }
    }
    ledger.left_out.clone_from(&report.unreadable);
    if !options.dry_run && ledger != survey.ledger {
        ledger.save(location)?;
    }
    if !options.dry_run && report.sessions.iter().any(|session| session.mended) {
        // A fork's digest holds entries of its origin, and no checksum shows that those were replaced.
        let _ = std::fs::remove_dir_all(location.file(LocalFile::Digests));
    }
    Ok(report)
}

/// One reading for each of the survey's sessions.
fn read_all<'a>(
    importer: &mut Importer<'a>,
    survey: &'a ImportSurvey,
    dry_run: bool,
    progress: &dyn Fn(usize, usize),
) -> Result<Vec<Reading>> {
    let (store, total) = (importer.zone.store(), survey.sessions.len());
    let mut readings = Vec::new();
    while readings.len() < total {
        let mut stint = |mut target: Target| -> Result<()> {
            let began = Instant::now();
            while let Some(session) = survey.sessions.get(readings.len())
                && began.elapsed() < STINT
            {
                let open_calls = survey.ledger.open_calls.get(&session.id).cloned().unwrap_or_default();
                readings.push(importer.read(session, open_calls, &mut target)?);
                progress(readings.len(), total);
            }
            Ok(())
        };
        if dry_run {
            stint(Target::Nowhere(&record::snapshot(store)?))?;
            continue;
        }
        record::transact(store, |tx| stint(Target::Record(tx)))?;
        importer.seen.save();
        if readings.len() < total {
            std::thread::sleep(PAUSE);
        }
    }
    Ok(readings)
}

/// Notes that a session needs nothing more, until one of its transcripts changes.
fn settle(
    zone: &Zone,
    ledger: &mut ImportLedger,
    session: &PastSession,
    open_calls: Vec<(String, String)>,
) -> Result<()> {
    ledger.settled.extend(session.transcripts.iter().map(|transcript| transcript.stamp));
    let may_go_on = session.transcripts.iter().any(|it| zone.now() - it.modified < LONGEST_CALL);
    if may_go_on && !open_calls.is_empty() {
        ledger.open_calls.insert(session.id.clone(), open_calls);
    } else {
        ledger.open_calls.remove(&session.id);
    }
    let location = zone.store().location();
    if is_off(location, &session.id) { keep_off(location, &session.id) } else { Ok(()) }
}

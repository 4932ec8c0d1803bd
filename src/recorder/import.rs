//! Brings in the transcripts of sessions that ran before anything recorded them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::client::{Client, Clients, Transcript};
use super::keep_off;
use super::membership::Membership;
use super::off_record::{self, is_off};
use super::reader::TranscriptReader;
use super::seen::SeenSteps;
use super::session::{RecordingProgress, Sessions};
use super::trigger::Trigger;
use super::writer::{self, SessionWriter};
use crate::format::journal::{Forgotten, Mark};
use crate::format::{Time, text};
use crate::record;
use crate::record::journal::Journal;
use crate::store::{Snapshot, Transaction};
use crate::work::Work;
use crate::zone::{Directory, Zone};

/// The lock is given up this often and for this long, so that the hooks of running sessions get their turn.
const STINT: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(25);

/// A transcript of this project that no hook looks after.
pub struct PastTranscript {
    client: &'static dyn Client,
    transcript: Transcript,
    modified: Time,
    /// Whether the record or the branch has an earlier part of it.
    pub is_known: bool,
    /// Whether it is off the record, and is read only so that no copy of it brings its steps in.
    pub is_withheld: bool,
}

#[derive(Debug, Serialize)]
pub struct ImportedSession {
    pub id: String,
    pub client: String,
    pub title: String,
    pub started: Time,
    pub steps: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub sessions: Vec<ImportedSession>,
    /// Why each transcript that could not be read was left.
    pub unreadable: Vec<String>,
    /// Steps before this were left out, because `forget` was run.
    pub forgotten_before: Option<Time>,
}

/// The transcripts that were written to from `since` on, oldest first: a fork comes after its origin.
pub fn candidates(zone: &Zone, clients: Clients, since: Option<Time>) -> Result<Vec<PastTranscript>> {
    let (tree, location) = (zone.snapshot()?, zone.store().location());
    let folders = location.worktrees();
    let mut found = Vec::new();
    for &client in clients.0 {
        for transcript in client.transcripts(&folders) {
            let modified = transcript.path.metadata().and_then(|file| file.modified());
            let modified = modified.map_or(zone.now(), |at| chrono::DateTime::<chrono::Utc>::from(at).into());
            found.push(PastTranscript { client, transcript, modified, is_known: false, is_withheld: false });
        }
    }
    if found.is_empty() {
        return Ok(found);
    }
    let (forgotten, of_agents) = (forgotten(zone)?, of_agents(&tree)?);
    let (work, local) = (Work::open(&tree)?, Sessions::of(location));
    found.retain_mut(|it| {
        let id = &it.transcript.session;
        let recorded = work.session(id).ok().flatten();
        it.is_known = recorded.is_some();
        it.is_withheld = is_off(location, id) || forgotten.has_session(id) || forgotten.has_stretch_of(id);
        if it.is_withheld {
            return !off_record::is_noted_here(location, id);
        }
        let is_an_agents = recorded.is_some_and(|session| session.card.agent.is_some())
            || of_agents.contains(id)
            || of_agents.contains(&text::short_id(&[id]));
        let is_followed = local.get(id).is_some_and(|session| session.progress.has_started());
        since.is_none_or(|since| it.modified >= since) && !(is_an_agents || is_followed)
    });
    found.sort_by_cached_key(|it| (!it.is_withheld, it.modified, it.transcript.session.clone()));
    Ok(found)
}

/// What the record has forgotten, and what the branch has. Only an import heeds the branch, and says so.
fn forgotten(zone: &Zone) -> Result<Forgotten> {
    Ok(record::forgotten(&record::snapshot(zone.store())?)?.with(&record::forgotten(&zone.snapshot()?)?))
}

/// The sessions that agents' journals on the branch hold, as their marks spell them.
fn of_agents(tree: &Snapshot) -> Result<HashSet<String>> {
    let mut sessions = HashSet::new();
    for agent in Directory::read(tree)?.agents() {
        for page in Journal::new(tree, agent)?.pages() {
            let page = tree.text(&page?)?.unwrap_or_default();
            sessions.extend(page.lines().filter_map(Mark::parse).map(|mark| mark.session));
        }
    }
    Ok(sessions)
}

/// Records each candidate as a plain session. `progress` is told how many are done.
pub fn run(
    zone: &Zone,
    candidates: &[PastTranscript],
    since: Option<Time>,
    dry_run: bool,
    progress: &dyn Fn(usize),
) -> Result<ImportReport> {
    if !dry_run {
        zone.upgrade()?;
    }
    let (forgotten, branch) = (forgotten(zone)?, zone.snapshot()?);
    let outcome = ImportReport { forgotten_before: forgotten.before, ..ImportReport::default() };
    let mut import = Import {
        zone,
        branch: &branch,
        seen: SeenSteps::open(zone.store().location()),
        forgotten,
        since,
        outcome,
    };
    let mut done = 0;
    while done < candidates.len() {
        let mut stint = |mut target: Target| -> Result<()> {
            let began = Instant::now();
            while done < candidates.len() && began.elapsed() < STINT {
                import.take(&candidates[done], &mut target)?;
                done += 1;
                progress(done);
            }
            Ok(())
        };
        if dry_run {
            stint(Target::Nowhere(&record::snapshot(zone.store())?))?;
        } else {
            record::transact(zone.store(), |tx| stint(Target::Record(tx)))?;
            import.seen.save();
            for PastTranscript { transcript, .. } in candidates[..done].iter().take_while(|it| it.is_withheld)
            {
                if is_off(zone.store().location(), &transcript.session) {
                    keep_off(zone.store().location(), &transcript.session)?;
                }
            }
            std::thread::sleep(if done < candidates.len() { PAUSE } else { Duration::ZERO });
        }
    }
    Ok(import.outcome)
}

enum Target<'a, 's> {
    Record(&'a mut Transaction<'s>),
    Nowhere(&'a Snapshot<'s>),
}

struct Import<'a> {
    zone: &'a Zone,
    branch: &'a Snapshot<'a>,
    seen: SeenSteps,
    forgotten: Forgotten,
    since: Option<Time>,
    outcome: ImportReport,
}

impl Import<'_> {
    fn take(&mut self, candidate: &PastTranscript, target: &mut Target) -> Result<()> {
        let mut imported = self.record(candidate, false, target)?;
        // A session all of whose steps another has is still a session, and needs them for its own brief.
        if imported.is_none() && !candidate.is_known && !candidate.is_withheld {
            imported = self.record(candidate, true, target)?;
        }
        self.outcome.sessions.extend(imported);
        Ok(())
    }

    fn record(
        &mut self,
        candidate: &PastTranscript,
        repeats: bool,
        target: &mut Target,
    ) -> Result<Option<ImportedSession>> {
        let PastTranscript { client, transcript: Transcript { session, path }, modified, .. } = candidate;
        let (zone, trigger) = (self.zone, Trigger::Import);
        let reader = TranscriptReader {
            zone,
            client: *client,
            session,
            transcript: path,
            trigger,
            at: *modified,
            repeats: repeats || candidate.is_withheld,
        };
        let mut writer = SessionWriter {
            reader,
            branch: self.branch,
            membership: Membership::default(),
            code_branch: None,
            worktree: None,
            end: None,
            progress: RecordingProgress::default(),
        };
        if !candidate.is_withheld {
            writer.catch_up(match target {
                Target::Record(tx) => tx,
                Target::Nowhere(tree) => tree,
            })?;
        }
        let mut imported: Option<ImportedSession> = None;
        loop {
            let batch = match writer.read(&self.seen, &self.forgotten) {
                Ok(batch) => batch,
                Err(error) => {
                    self.outcome.unreadable.push(format!("{error:#}"));
                    // A new transcript is tried twice.
                    self.outcome.unreadable.dedup();
                    return Ok(imported);
                }
            };
            let rows = &batch.draft.rows;
            // A file's time may be that of a copy, so the steps have the last word.
            let is_old = !batch.more && imported.is_none() && rows.last().map(|row| row.at) < self.since;
            if candidate.is_withheld {
                self.seen.withhold(&batch.keys);
            } else if is_old {
                return Ok(None);
            } else if writer.has_news(&batch) {
                if let Target::Record(tx) = target {
                    writer.commit(tx, &batch)?;
                }
                let (id, client, title) = (session.clone(), client.name().into(), writer::title(rows));
                imported
                    .get_or_insert(ImportedSession { id, client, title, started: rows[0].at, steps: 0 })
                    .steps += rows.len();
            }
            writer.pass(&batch, &mut self.seen);
            if !batch.more {
                return Ok(imported);
            }
        }
    }
}

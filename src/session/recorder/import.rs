//! Brings in the transcripts of sessions that ran before anything recorded them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use super::keeper::{self, Keeper};
use super::occasion::Occasion;
use super::off_record::is_off;
use super::seen::Seen;
use super::source::Source;
use crate::model::journal::{Forgotten, Mark};
use crate::model::{Time, text};
use crate::session::client::{Client, Clients};
use crate::session::cursor::Progress;
use crate::session::state::Sessions;
use crate::session::transcript::{Env, Transcript};
use crate::store::{Snapshot, Transaction};
use crate::zone::journal::{self, Journal};
use crate::zone::{Directory, Scope, Zone, sessions};

/// The lock is given up this often and for this long, so that the hooks of running sessions get their turn.
const STINT: Duration = Duration::from_millis(400);
const PAUSE: Duration = Duration::from_millis(25);

/// A transcript of this project that no hook looks after.
pub struct Candidate {
    client: &'static dyn Client,
    transcript: Transcript,
    modified: Time,
    /// Whether the branch has an earlier part of it.
    pub is_known: bool,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub id: String,
    pub client: String,
    pub title: String,
    pub started: Time,
    pub steps: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub sessions: Vec<Imported>,
    /// Why each transcript that could not be read was left.
    pub unreadable: Vec<String>,
    /// Steps before this were left out, because `forget` was run.
    pub forgotten_before: Option<Time>,
}

/// The transcripts that were written to from `since` on, oldest first: a fork comes after its origin.
pub fn candidates(zone: &Zone, clients: Clients, env: Env, since: Option<Time>) -> Result<Vec<Candidate>> {
    let (tree, location) = (zone.snapshot()?, zone.store().location());
    let folders = location.worktrees();
    let mut found = Vec::new();
    for &client in clients.0 {
        for transcript in client.transcripts(&folders, env) {
            let modified = transcript.path.metadata().and_then(|file| file.modified());
            let modified = modified.map_or(zone.now(), |at| chrono::DateTime::<chrono::Utc>::from(at).into());
            found.push(Candidate { client, transcript, modified, is_known: false });
        }
    }
    if found.is_empty() {
        return Ok(found);
    }
    let (forgotten, of_agents, local) =
        (journal::forgotten(&tree)?, of_agents(&tree)?, Sessions::of(location));
    found.retain(|it| {
        let id = &it.transcript.session;
        let is_withheld = is_off(location, id) || forgotten.has_session(id);
        let is_an_agents = of_agents.contains(id) || of_agents.contains(&text::short_id(&[id]));
        let is_followed = local.get(id).is_some_and(|session| session.progress.has_started());
        since.is_none_or(|since| it.modified >= since) && !(is_withheld || is_an_agents || is_followed)
    });
    let known: HashSet<String> = sessions::all(&tree)?.iter().map(|dir| dir.id().to_owned()).collect();
    found.iter_mut().for_each(|it| it.is_known = known.contains(&it.transcript.session));
    found.sort_by_cached_key(|it| (it.modified, it.transcript.session.clone()));
    Ok(found)
}

/// The sessions that agents' journals hold, as their marks spell them.
fn of_agents(tree: &Snapshot) -> Result<HashSet<String>> {
    let mut sessions = HashSet::new();
    for agent in Directory::read(tree)?.agents() {
        for page in Journal::new(tree, agent).pages() {
            let page = tree.text(&page?)?.unwrap_or_default();
            sessions.extend(page.lines().filter_map(Mark::parse).map(|mark| mark.session));
        }
    }
    Ok(sessions)
}

/// Records each candidate as a plain session. `progress` is told how many are done.
pub fn run(
    zone: &Zone,
    candidates: &[Candidate],
    since: Option<Time>,
    dry_run: bool,
    progress: &dyn Fn(usize),
) -> Result<Outcome> {
    let forgotten = journal::forgotten(&zone.snapshot()?)?;
    let outcome = Outcome { forgotten_before: forgotten.before, ..Outcome::default() };
    let mut import = Import { zone, seen: Seen::open(zone.store().location()), forgotten, since, outcome };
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
            stint(Target::Nowhere(&zone.snapshot()?))?;
        } else {
            zone.transact(&Scope::Paths(Vec::new()), |tx| stint(Target::Branch(tx)))?;
            import.seen.save();
            std::thread::sleep(if done < candidates.len() { PAUSE } else { Duration::ZERO });
        }
    }
    Ok(import.outcome)
}

enum Target<'a, 's> {
    Branch(&'a mut Transaction<'s>),
    Nowhere(&'a Snapshot<'s>),
}

struct Import<'a> {
    zone: &'a Zone,
    seen: Seen,
    forgotten: Forgotten,
    since: Option<Time>,
    outcome: Outcome,
}

impl Import<'_> {
    fn take(&mut self, candidate: &Candidate, target: &mut Target) -> Result<()> {
        let mut imported = self.record(candidate, false, target)?;
        // A session all of whose steps another has is still a session, and needs them for its own brief.
        if imported.is_none() && !candidate.is_known {
            imported = self.record(candidate, true, target)?;
        }
        self.outcome.sessions.extend(imported);
        Ok(())
    }

    fn record(
        &mut self,
        candidate: &Candidate,
        repeats: bool,
        target: &mut Target,
    ) -> Result<Option<Imported>> {
        let Candidate { client, transcript: Transcript { session, path }, modified, .. } = candidate;
        let (zone, occasion) = (self.zone, Occasion::Import);
        let source =
            Source { zone, client: *client, session, transcript: path, occasion, at: *modified, repeats };
        let mut keeper =
            Keeper { source, agent: None, continues: None, branch: None, progress: Progress::default() };
        keeper.catch_up(match target {
            Target::Branch(tx) => tx,
            Target::Nowhere(tree) => tree,
        })?;
        let mut imported: Option<Imported> = None;
        loop {
            let batch = match keeper.read(&self.seen, &self.forgotten) {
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
            if is_old {
                return Ok(None);
            }
            if keeper.has_news(&batch) {
                if let Target::Branch(tx) = target {
                    keeper.commit(tx, &batch)?;
                }
                let (id, client, title) = (session.clone(), client.name().into(), keeper::title(rows));
                imported
                    .get_or_insert(Imported { id, client, title, started: rows[0].at, steps: 0 })
                    .steps += rows.len();
            }
            keeper.pass(&batch, &mut self.seen);
            if !batch.more {
                return Ok(imported);
            }
        }
    }
}

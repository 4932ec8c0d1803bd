//! Finds the project's past sessions, and decides what an import does with each.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ledger::ImportLedger;
use super::strays;
use crate::format::journal::{Card, Entry, Forgotten, Mark};
use crate::format::{Time, needle, text};
use crate::record;
use crate::record::journal::Journal;
use crate::recorder::client::{Client, Clients, FoundTranscript, Search, TranscriptStamp, search};
use crate::recorder::off_record;
use crate::recorder::read_ahead::PlannedSession;
use crate::recorder::session::Sessions;
use crate::recorder::writer::EDITION;
use crate::store::Snapshot;
use crate::work::{RecordedSession, Work};
use crate::zone::{Directory, Zone};

/// A session of this project that no hook looks after.
pub struct PastSession {
    pub client: &'static dyn Client,
    pub id: String,
    /// The oldest first.
    pub transcripts: Vec<FoundTranscript>,
    pub treatment: Treatment,
}

impl PastSession {
    /// What can be parsed in advance. Only the record knows where a session that goes on is to be read from.
    pub(super) fn plan(&self) -> PlannedSession {
        let from_the_start =
            if matches!(self.treatment, Treatment::Continue) { &[] } else { &self.transcripts[..] };
        let transcripts = from_the_start.iter().map(|transcript| transcript.path.clone()).collect();
        PlannedSession { client: self.client, id: self.id.clone(), transcripts }
    }

    /// The card of the journal that its steps are to replace.
    pub fn outdated_card(&self) -> Option<&Card> {
        if let Treatment::Mend(card) = &self.treatment { Some(card) } else { None }
    }
}

pub enum Treatment {
    /// It is off the record, and is read only so that no copy of it brings its steps in.
    Withhold,
    Record,
    /// The record or the branch has an earlier part of it.
    Continue,
    /// An earlier edition of the readers recorded it, with this card. Its journal is written anew.
    Mend(Box<Card>),
}

pub struct ImportSurvey {
    /// Those to withhold and then the others, the oldest first: a fork comes after its origin.
    pub sessions: Vec<PastSession>,
    pub forgotten: Forgotten,
    pub ledger: ImportLedger,
    /// The transcripts that need nothing.
    pub dismissed: Vec<TranscriptStamp>,
    pub unreadable: Vec<String>,
    /// Folders that are gone, and that may have been the project's.
    pub doubtful_folders: Vec<PathBuf>,
}

impl ImportSurvey {
    /// Of the transcripts that were written to from `since` on. The project once had the `former_folders`.
    pub fn of(
        zone: &Zone,
        clients: Clients,
        since: Option<Time>,
        former_folders: &[PathBuf],
    ) -> Result<Self> {
        let (branch, location) = (zone.snapshot()?, zone.store().location());
        let mut folders = location.worktrees();
        folders.extend(former_folders.iter().map(|folder| search::resolved(folder)));
        let mut survey = Self {
            sessions: Vec::new(),
            // Only an import heeds what the branch has forgotten, and it says so.
            forgotten: record::forgotten(&record::snapshot(zone.store())?)?
                .with(&record::forgotten(&branch)?),
            ledger: ImportLedger::read_for(location, &folders),
            dismissed: Vec::new(),
            unreadable: Vec::new(),
            doubtful_folders: Vec::new(),
        };
        let found = survey.search(zone, clients, &folders);
        if found.is_empty() {
            return Ok(survey);
        }
        let (work, of_agents) = (Work::open(&branch)?, of_agents(&branch)?);
        for mut session in found {
            match treatment(zone, &work, &survey.forgotten, &of_agents, &session.id)? {
                Some(Treatment::Withhold) => {
                    survey.sessions.push(PastSession { treatment: Treatment::Withhold, ..session })
                }
                Some(_) if session.transcripts.iter().all(|it| Some(it.modified) < since) => {}
                Some(treatment) => survey.sessions.push(PastSession { treatment, ..session }),
                None => survey.dismissed.extend(session.transcripts.drain(..).map(|it| it.stamp)),
            }
        }
        survey
            .sessions
            .sort_by_key(|it| (!matches!(it.treatment, Treatment::Withhold), it.transcripts[0].created));
        Ok(survey)
    }

    /// How many sessions nothing has recorded any part of.
    pub fn unrecorded(&self) -> usize {
        self.sessions.iter().filter(|it| matches!(it.treatment, Treatment::Record)).count()
    }

    fn search(&mut self, zone: &Zone, clients: Clients, folders: &[PathBuf]) -> Vec<PastSession> {
        let (mut ours, mut strays) = (Vec::new(), Vec::new());
        for &client in clients.0 {
            let mut search = Search::new(folders, &self.ledger.settled);
            client.find(&mut search);
            ours.extend(search.ours.into_iter().map(|found| (client, found)));
            strays.extend(search.strays.into_iter().map(|found| (client, found)));
            self.dismissed.extend(search.dismissed);
            self.unreadable.extend(search.failures);
        }
        let strays = strays::sort(zone, folders, strays);
        ours.extend(strays.ours);
        self.dismissed.extend(strays.others.into_iter().map(|(_, found)| found.stamp));
        self.doubtful_folders = strays.doubtful;

        ours.sort_by_key(|(_, found)| found.created);
        let mut sessions = BTreeMap::new();
        for (client, found) in ours {
            let id = found.header.session.clone();
            let new =
                PastSession { client, id: id.clone(), transcripts: Vec::new(), treatment: Treatment::Record };
            sessions.entry(id).or_insert(new).transcripts.push(found);
        }
        sessions.into_values().collect()
    }
}

/// Whether the client still has a session that began in the worktree `top`.
pub fn has_transcript(client: &dyn Client, top: &Path, session: &str) -> bool {
    let (folders, settled) = ([top.to_owned()], HashSet::new());
    let mut search = Search::new(&folders, &settled);
    client.find(&mut search);
    search.ours.iter().any(|found| found.header.session == session)
}

/// `None` for a session that needs nothing.
fn treatment(
    zone: &Zone,
    work: &Work,
    forgotten: &Forgotten,
    of_agents: &HashSet<String>,
    id: &str,
) -> Result<Option<Treatment>> {
    let location = zone.store().location();
    if off_record::is_off(location, id) || forgotten.has_session(id) || forgotten.has_stretch_of(id) {
        return Ok((!off_record::is_noted_here(location, id)).then_some(Treatment::Withhold));
    }
    let recorded = work.session(id)?;
    let is_an_agents = recorded.as_ref().is_some_and(|session| session.card.agent.is_some())
        || of_agents.contains(id)
        || of_agents.contains(&text::short_id(&[id]));
    let followed = Sessions::of(location).get(id).filter(|session| session.progress.has_started());
    if is_an_agents || followed.as_ref().is_some_and(|session| session.is_running()) {
        return Ok(None);
    }
    Ok(match recorded {
        Some(session) if can_be_mended(work, &session, forgotten, followed.is_some())? => {
            Some(Treatment::Mend(Box::new(session.card)))
        }
        _ if followed.is_some() => None,
        Some(_) => Some(Treatment::Continue),
        None => Some(Treatment::Record),
    })
}

/// Reading a transcript again must bring back nothing that was taken out of its journal, or kept out of it.
/// Only the clone whose hooks followed a session knows which of its steps were kept out.
fn can_be_mended(
    work: &Work,
    session: &RecordedSession,
    forgotten: &Forgotten,
    was_followed: bool,
) -> Result<bool> {
    let card = &session.card;
    if card.edition >= Some(EDITION) || forgotten.before >= Some(card.started) || !work.is_mine(session) {
        return Ok(false);
    }
    let has_moved_on =
        work.folders_of(&card.id)?.iter().any(|it| it.card.id != card.id && !it.is_within_another());
    let entries = work.entries_of(session)?;
    let is_imported = |entry: &Entry| entry.mark().cursor.is_none() || entry.trigger() == Some("import");
    Ok(!has_moved_on
        && !entries.iter().any(|entry| entry.body.contains(needle::STAND_IN))
        && (was_followed || entries.iter().all(is_imported)))
}

/// The sessions that agents' journals on the branch hold, as their marks spell them.
fn of_agents(branch: &Snapshot) -> Result<HashSet<String>> {
    let mut sessions = HashSet::new();
    for agent in Directory::read(branch)?.agents() {
        for page in Journal::new(branch, agent)?.pages() {
            let page = branch.text(&page?)?.unwrap_or_default();
            sessions.extend(page.lines().filter_map(Mark::parse).map(|mark| mark.session));
        }
    }
    Ok(sessions)
}

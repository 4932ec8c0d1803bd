//! Every way in which a session changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Session;
use super::gate::{CheckpointFacts, CheckpointReminder, Gate, LastWork};
use super::process::Process;
use super::progress::RecordingProgress;
use super::role::SessionRole;
use super::state::{Displaced, Lifecycle, MentionedMail, RosterUpdate, SessionState, TeamRun};
use crate::format::{Agent, Time};
use crate::recorder::client::{StartKind, TeamPlace, Transcripts};

/// How many files a session remembers having edited.
const REMEMBERED_EDITS: usize = 300;

/// Its life.
impl Session {
    pub fn open(&mut self, process: Option<Process>) {
        (self.state.life, self.state.process) = (Lifecycle::Open, process);
    }

    /// The same for a caller who may not be able to see the process.
    pub fn keep_open(&mut self, process: Option<Process>) {
        self.open(process.or(self.process.clone()));
    }

    /// `ungreeted` is the kind of start, if the client does not listen at one.
    pub fn note_start(&mut self, worktree: &Path, branch: Option<String>, ungreeted: Option<StartKind>) {
        self.state.worktree = Some(worktree.to_owned());
        (self.state.branch, self.state.ungreeted) = (branch, ungreeted);
    }

    pub fn note_greeted(&mut self) {
        self.state.ungreeted = None;
    }

    /// A hook ran for it at `at`, which matters only where there is no process to watch.
    pub fn note_heard(&mut self, at: Option<Time>) {
        self.state.heard = at;
    }

    pub fn note_turn_failed(&mut self, has_failed: bool) {
        self.state.failed = has_failed;
    }

    pub fn note_hang_up(&mut self, has_hung_up: bool) {
        self.state.hung_up = has_hung_up;
    }

    pub fn end(&mut self) {
        self.state.life = Lifecycle::Ended;
    }

    pub fn end_by_clear(&mut self) {
        self.state.life = Lifecycle::Cleared;
    }

    /// Unless it has been resumed meanwhile, and so has another process than the one that `died`.
    pub fn close(&mut self, died: Option<&Process>) {
        if self.process.as_ref() == died {
            self.state.life = Lifecycle::Closed;
        }
    }
}

/// Who it is.
impl Session {
    /// A transcript that is known already stays, if none is given.
    pub fn place_in(&mut self, client: &str, transcript: Option<PathBuf>) {
        self.state.client = client.into();
        self.state.transcript = transcript.or(self.state.transcript.take());
    }

    /// For a session that others speak of. What its own hooks have said holds.
    pub fn presume(&mut self, transcript: Option<PathBuf>, process: Option<Process>) {
        self.state.transcript = self.state.transcript.take().or(transcript);
        self.state.process = self.state.process.take().or(process);
    }

    /// Says whether it is a teammate. That undoes a wrong presumption, binding and all.
    pub fn set_role(&mut self, place: Option<TeamPlace>, is_confirmed: bool) {
        let (name, team) = place.map(|place| (place.name, place.team)).unzip();
        if self.is_teammate() && self.teammate_name() != name.as_deref() {
            let SessionState { key, client, process, .. } = std::mem::take(&mut self.state);
            self.state = SessionState { key, client, process, ..SessionState::default() };
        }
        self.state.client_team = team.or(self.state.client_team.take());
        self.state.role = SessionRole::new(name, is_confirmed);
    }

    /// For a teammate within its lead's session, whose id says who it is.
    pub fn name_teammate(&mut self, name: &str, team: Option<&str>) {
        self.state.role = SessionRole::Teammate(name.into());
        self.state.client_team = team.map(str::to_owned);
    }

    pub fn bind(&mut self, agent: &Agent, now: Time, client: &dyn Transcripts) {
        if self.active_agent().as_ref() == Some(agent) {
            return;
        }
        if self.active_agent().is_none() && self.progress.recorded_as().is_none() {
            self.state.progress = RecordingProgress::default();
        }
        self.state.home = Some(agent.dir());
        self.state.since = Some(now);
        self.state.displaced = Displaced::No;
        self.state.gate = Gate::default();
        self.state.mail = MentionedMail::default();
        self.start_run(now);
        self.fix_start(client);
    }

    /// Its agent was renamed or promoted.
    pub fn follow_agent(&mut self, moved: &Agent) {
        self.state.home = Some(moved.dir());
    }

    /// Another session has taken its agent over.
    pub fn displace(&mut self) {
        self.state.displaced = Displaced::Untold;
    }

    pub fn note_told_of_displacement(&mut self) {
        self.state.displaced = Displaced::Told;
    }

    pub fn join(&mut self, line: &str) {
        self.state.joins = Some(line.into());
    }

    /// It began with the `/clear` that left this line of work behind.
    pub fn follow_cleared(&mut self, line: &str) {
        self.state.cleared = Some(line.into());
    }

    /// Takes over the agent of the session before it, with all that it knew, unless it is bound already.
    pub fn succeed(&mut self, last: &Self, transcript: Option<PathBuf>, process: Option<Process>) {
        if self.home.is_none() {
            self.state = SessionState {
                key: self.key.clone(),
                transcript,
                process,
                progress: RecordingProgress::from(0),
                life: Lifecycle::Open,
                role: SessionRole::new(last.teammate_name().map(str::to_owned), true),
                joins: None,
                ..last.state.clone()
            };
        }
    }
}

/// Its team.
impl Session {
    /// Teammates of an earlier run cannot be reached from this one, even if they are alive.
    pub fn start_run(&mut self, now: Time) {
        self.state.run = Some(TeamRun { session: self.id().into(), since: now });
    }

    pub fn join_run(&mut self, run: Option<TeamRun>) {
        self.state.run = run;
    }

    /// A teammate runs again, and owes a new receipt.
    pub fn wake(&mut self, process: Option<Process>, run: Option<TeamRun>) {
        self.open(process);
        (self.state.run, self.state.spoke) = (run, false);
    }

    pub fn note_receipt(&mut self) {
        self.state.spoke = true;
    }

    pub fn lead_team(&mut self, team: Option<&str>) {
        self.state.client_team = team.map(str::to_owned);
    }

    pub fn note_spawn(&mut self, name: &str, description: &str) {
        self.state.spawned.retain(|(earlier, _)| earlier != name);
        self.state.spawned.push((name.into(), description.into()));
    }

    /// The client will call `given` the teammate that this lead `asked` for under another name.
    pub fn add_alias(&mut self, given: String, asked: &str) {
        self.state.aliases.push((given, asked.into()));
    }

    pub fn drop_alias(&mut self, given: &str) {
        self.state.aliases.retain(|(known, _)| known != given);
    }

    pub fn add_errand(&mut self, errand: RosterUpdate) {
        self.state.errands.push(errand);
    }

    pub fn finish_errands(&mut self, done: &[RosterUpdate]) {
        self.state.errands.retain(|errand| !done.contains(errand));
    }

    /// It has been told of these documents, which are in rooms that last changed at these times.
    pub fn note_mail(&mut self, rooms: Vec<SystemTime>, documents: Vec<String>) {
        self.state.mail = MentionedMail { rooms, documents };
    }
}

/// Its work, and the idle gate.
impl Session {
    /// Returns whether this is its first edit of the file.
    pub fn note_edit(&mut self, path: &str, now: Time) -> bool {
        let is_first = self.last_edit(path).is_none();
        self.state.edited.retain(|(known, _)| known != path);
        self.state.edited.insert(0, (path.into(), now));
        self.state.edited.truncate(REMEMBERED_EDITS);
        is_first
    }

    /// `began` is the time of the first work since the last checkpoint.
    pub fn note_work(&mut self, work: LastWork, began: Time) {
        (self.state.gate.work, self.state.gate.began) = (Some(work), Some(began));
    }

    pub fn remember_checkpoint(&mut self, facts: CheckpointFacts) {
        self.state.gate.facts = Some(facts);
    }

    /// Only a teammate's answer to the request is waited for.
    pub fn note_checkpoint_requested(&mut self, now: Time, reminder: CheckpointReminder) {
        (self.state.gate.work, self.state.gate.asked) = (None, Some(now));
        self.state.gate.nudge = self.is_teammate().then_some(reminder);
    }

    pub fn drop_checkpoint_request(&mut self) {
        self.state.gate.nudge = None;
    }
}

/// Its recording.
impl Session {
    /// What was said before the turn in which a session was bound is recorded only if every session is.
    pub fn fix_start(&mut self, client: &dyn Transcripts) {
        if let Some(transcript) = &self.transcript
            && self.home.is_some()
            && !self.progress.has_started()
        {
            let offset = if self.is_teammate() { 0 } else { client.turn_start(transcript).unwrap_or(0) };
            self.state.progress = RecordingProgress::from(offset);
        }
    }

    pub fn record_from_the_start(&mut self) {
        self.state.progress = RecordingProgress::from(0);
    }

    /// `worked_at` is the time of the last work among the steps that were recorded.
    pub fn note_recorded(&mut self, progress: RecordingProgress, worked_at: Option<Time>) {
        self.state.progress = progress;
        self.state.gate.note_recorded_work(worked_at);
    }

    /// Its card now says that it joined this line. It may have asked to join another meanwhile.
    pub fn note_joined(&mut self, line: &str) {
        self.state.joins.take_if(|joins| joins == line);
    }

    pub fn note_behind(&mut self, is_behind: bool) {
        self.state.behind = is_behind;
    }

    pub fn note_watched(&mut self, offset: u64) {
        self.state.watched = offset;
    }

    pub fn drop_open_calls(&mut self) {
        self.state.progress.open.clear();
    }
}

//! The start and the end of a session.

use anyhow::{Context, Result};

use super::{Hook, greeting, recall};
use crate::format::time;
use crate::recorder::client::{Answer, StartKind};
use crate::recorder::launch_prompt::LaunchPrompt;
use crate::recorder::session::{Lifecycle, Session};
use crate::recorder::{self, Trigger};
use crate::share::upgrade;
use crate::state::{Job, projects};
use crate::work::Work;
use crate::zone::{Zone, remote};
use crate::{code, recovery, worker};

impl Hook<'_> {
    pub fn start(&self, session: Session, start: StartKind) -> Result<Answer> {
        if start == StartKind::Compacted {
            return self.greet(&session, start);
        }
        let process = self.process();
        if session.is_teammate() {
            self.sessions.update(&session.key, |it| it.open(process))?;
            return Ok(Answer::Nothing);
        }

        let elsewhere = self.has_twin(&session) && session.is_running();
        if !elsewhere && start != StartKind::Cleared {
            self.sessions.shells(session.id())?.clear();
        }
        let zone = self.zone()?;
        projects::add(self.location);
        recovery::recover(zone, self.clients);
        let rival =
            |other: &Session| other.key != session.key && other.home == session.home && other.is_running();
        let taken = session.home.is_some() && self.sessions.all().iter().any(rival);
        let session = self.sessions.update(&session.key, |session| {
            if !elsewhere {
                session.open(process);
            }
            if start == StartKind::Resumed && !elsewhere && session.home.is_some() {
                session.start_run(self.now);
            }
            if taken {
                session.note_told_of_displacement();
            }
            let ungreeted = (!self.client.listens_at_start()).then_some(start);
            session.note_start(self.location.worktree(), zone.store().code_branch(), ungreeted);
        })?;
        self.log_failure(remote::request_sync(zone.store()));
        self.mention_unsent(zone);
        self.mention_recorder_off(zone)?;
        let advice = code::plain::passphrase_advice(zone.store()).unwrap_or_default();
        self.remarks.borrow_mut().extend(advice.map(|advice| format!("atwz: {advice}")));
        self.remarks
            .borrow_mut()
            .extend(upgrade::untold_advice(self.location).map(|advice| format!("atwz: {advice}")));
        if session.ungreeted.is_some() { Ok(Answer::Nothing) } else { self.greet(&session, start) }
    }

    /// What a session is told when its context is new.
    pub fn greet(&self, session: &Session, start: StartKind) -> Result<Answer> {
        let in_doubt =
            session.is_teammate() && !(session.role.is_confirmed() && session.active_agent().is_some());
        if in_doubt {
            return Ok(Answer::Context(greeting::NEUTRAL.into()));
        }
        let zone = self.zone()?;
        let tree = zone.snapshot()?;
        let work = Work::open(&tree)?;
        let told = match (session.agent(), session.line(&work)?, start) {
            (Some(agent), None, _) => greeting::displaced(&agent),
            (Some(agent), _, StartKind::Resumed) => {
                greeting::resumed(&agent, self.has_twin(session)) + &greeting::pins(&work, Some(&agent))?
            }
            (None, None, StartKind::Compacted) | (None, Some(_), StartKind::Resumed) => {
                greeting::pins(&work, None)?
            }
            (None, None, _) => {
                recall::introduction(&work)?.to_owned() + &greeting::welcome(zone, &work, session)?
            }
            (_, Some(line), _) => greeting::brief(zone, &line, self.client.context_limit(), start)?,
        };
        Ok(if told.trim().is_empty() {
            Answer::Nothing
        } else {
            Answer::Context(told.trim_start().to_owned())
        })
    }

    /// Takes up the work that the prompt of `reactivate --launch` names, and answers with its brief.
    pub fn handle_launch_prompt(&self, session: &Session, prompt: LaunchPrompt<'_>) -> Result<Answer> {
        let zone = self.zone()?;
        let tree = zone.snapshot()?;
        let work = Work::open(&tree)?;
        let of_session =
            |id| work.line_of(&work.session_named(id)?.with_context(|| format!("there is no session {id}"))?);
        let line = match prompt {
            LaunchPrompt::Agent(name) => work.line_of_agent(&zone.find(name)?)?,
            LaunchPrompt::Session(id) => of_session(id)?,
            LaunchPrompt::Resumed(name) => {
                zone.find(name).map_or_else(|_| of_session(name), |agent| work.line_of_agent(&agent))?
            }
        };
        self.sessions.update(&session.key, |session| {
            session.note_greeted();
            match &line.agent {
                Some(agent) => session.bind(agent, self.now, self.client),
                None => session.join(line.id()),
            }
        })?;
        match prompt {
            LaunchPrompt::Resumed(_) => greeting::changes(zone, &line).map(Answer::Context),
            _ => {
                greeting::brief(zone, &line, self.client.context_limit(), StartKind::New).map(Answer::Context)
            }
        }
    }

    /// `atwz.yaml` arrives from other machines, so the user may not know what it says.
    fn mention_recorder_off(&self, zone: &Zone) -> Result<()> {
        let why = recorder::why_off(zone)?;
        self.remarks.borrow_mut().extend(why.map(|why| format!("atwz: {why}")));
        Ok(())
    }

    /// A sync that works takes seconds, so younger work is no news.
    fn mention_unsent(&self, zone: &Zone) {
        if let Some(since) = zone.store().unsent_since().filter(|since| (self.now - *since).num_minutes() > 0)
        {
            let (since, age) = (time::minute(since), time::age(since, self.now));
            self.remarks.borrow_mut().push(format!(
                "atwz: the work since {since} ({age} ago) has not left this machine; see `atwz status`."
            ));
        }
    }

    /// Asks for a snapshot of the code, and tells the user once of what failed in the background.
    pub fn after_turn(&self) -> Result<()> {
        if let Some(zone) = self.zone.get().filter(|zone| code::is_on(zone.store())) {
            Job::Snapshots.request(zone.store().location())?;
        }
        worker::request_index_update(self.location)?;
        if self.event.speaker.guest().is_some() {
            return Ok(());
        }
        // A pull may have turned it off in the middle of the session.
        if let Some(zone) = self.zone.get().filter(|zone| !zone.is_recording_on())
            && Work::open(&zone.snapshot()?)?.other_author_of_recorder_off()?.is_some()
        {
            self.mention_recorder_off(zone)?;
        }
        for (job, what) in [(Job::Sending, "syncing has failed, and is tried again: "), (Job::Snapshots, "")]
        {
            let failure = job.untold_failure(self.location);
            self.remarks.borrow_mut().extend(failure.map(|failure| format!("atwz: {what}{failure}")));
        }
        let slow = Job::slow_push(self.location, std::time::Duration::from_secs(15));
        self.remarks.borrow_mut().extend(slow.map(|slow| format!("atwz: {slow}")));
        Ok(())
    }

    /// Resuming a live session opens a second client, and the team stays with the first.
    fn has_twin(&self, session: &Session) -> bool {
        session.process != self.process() && session.has_process()
    }

    pub fn end(&self, session: &Session, cleared: bool) -> Result<Answer> {
        let (process, twin) = (self.process(), self.has_twin(session));
        let mut ending = self.sessions.all();
        ending.retain(|it| it.id() == session.id() || (process.is_some() && it.process == process));
        ending.retain(|it| it.life != Lifecycle::Closed && !twin);
        let is_followed = ending.iter().any(|session| recorder::follows(self.location, session));

        if cleared {
            // Teammates live on, in new transcripts.
            self.sessions.update(&session.key, Session::end_by_clear)?;
            for session in ending {
                self.record(session, Trigger::Exit)?;
            }
            return Ok(Answer::Nothing);
        }
        for session in &mut ending {
            session.note_hang_up(self.event.hung_up);
            self.sessions.update(&session.key, Session::end)?;
        }
        if is_followed {
            recovery::conclude(self.zone()?, self.clients, &ending, Trigger::Exit)?;
            remote::request_sync(self.zone()?.store())?;
            self.after_turn()?;
        }
        Ok(Answer::Nothing)
    }
}

//! The idle gate: asks once for a checkpoint when the last is old and work has been done since.
//!
//! The facts come from the branch. They are kept in the session's file for as long as the working copy's
//! stamp and settings stay the same, so that the gate answers without opening the store.

use std::fs;

use anyhow::Result;
use chrono::TimeDelta;

use super::Hook;
use crate::format::checkpoint::Topic;
use crate::format::{Agent, Settings, Stamp, Time, WorkFile, ZonePath, text, time};
use crate::recorder::client::{Answer, Position, Purpose};
use crate::recorder::session::Session;
use crate::recorder::session::gate::{CheckpointFacts, CheckpointReminder, LastWork};
use crate::teams::enrolment;

/// Without a stamp to tell one checkpoint from the next, the time of the last work is kept this fresh.
const GRAIN: TimeDelta = TimeDelta::seconds(30);

impl Hook<'_> {
    pub fn note_work(&self, session: Session) -> Result<Session> {
        let Some(agent) = session.active_agent().filter(|_| self.serves(Purpose::Work)) else {
            return Ok(session);
        };
        let work = LastWork { at: self.now, stamp: self.checksum(&agent.file(WorkFile::STAMP)) };
        let last = session.gate.work.filter(|last| last.stamp == work.stamp);
        let began = session.gate.began.filter(|began| last.is_some() && *began <= self.now);
        if began.is_some()
            && last.is_some_and(|last| last.stamp.is_some() || (work.at - last.at).abs() < GRAIN)
        {
            return Ok(session);
        }
        self.sessions.update(&session.key, |session| session.note_work(work, began.unwrap_or(self.now)))
    }

    pub fn gate_teammate(&self, session: &Session) -> Result<Answer> {
        if session.gate.nudge.is_some() {
            self.sessions.update(&session.key, Session::drop_checkpoint_request)?;
            return Ok(Answer::Nothing);
        }
        let Some(request) = self.request_checkpoint(session)? else {
            return Ok(self.new_handoff(session)?.map_or(Answer::Nothing, Answer::Block));
        };
        Ok(Answer::Block(format!(
            "{request} Make only tool calls: any text would replace the answer that you have just given. \
             If you cannot save, repeat that answer. This request holds once, not for later turns."
        )))
    }

    /// A lead or a solo agent answers to the user, who has seen its answer already.
    pub fn gate_session(&self, session: &Session) -> Result<Answer> {
        let requests = [self.request_checkpoint(session)?, self.new_handoff(session)?];
        let requests = Vec::from_iter(requests.into_iter().flatten());
        Ok(if requests.is_empty() { Answer::Nothing } else { Answer::Continue(requests.join("\n")) })
    }

    /// The lead is sent a teammate's last text, so the turn ends as soon as the checkpoint is saved.
    pub fn after_nudge(&self, session: &Session) -> Result<Answer> {
        let (Some(nudge), Some(agent), Some(transcript)) =
            (session.gate.nudge, session.agent(), &session.transcript)
        else {
            return Ok(Answer::Nothing);
        };
        let stamp = self.checksum(&agent.file(WorkFile::STAMP));
        if !self.serves(Purpose::Checkpoint) || (stamp.is_some() && stamp == nudge.stamp) {
            return Ok(Answer::Nothing);
        }
        let nudged = Position { offset: nudge.transcript_length, check: None };
        if self.client.read(&session.key, transcript, nudged).is_ok_and(|since| since.has_speech()) {
            let again = "atwz: saved. Now end your turn by repeating, word for word, the answer that you gave before the reminder.";
            return Ok(Answer::Context(again.into()));
        }
        self.sessions.update(&session.key, Session::drop_checkpoint_request)?;
        Ok(Answer::EndTurn)
    }

    /// What to ask, if a checkpoint is due. Asking starts the wait again.
    fn request_checkpoint(&self, session: &Session) -> Result<Option<String>> {
        let (Some(agent), Some(work)) = (session.active_agent(), session.gate.work) else {
            return Ok(None);
        };
        let facts = self.facts(session, &agent)?;
        let worked = facts.saved.is_none_or(|(at, stamp)| work.at > at || work.stamp == Some(stamp));
        // Whatever their clocks said, a checkpoint came before the work that followed it, and so did a request.
        let since = session.gate.asked.map_or(facts.since, |asked| asked.max(facts.since));
        let began = session.gate.began.filter(|_| work.stamp == facts.files[0]);
        let waited = self.now - began.map_or(since, |began| began.min(since));
        if !worked || waited < TimeDelta::minutes(facts.minutes.into()) {
            return Ok(None);
        }

        let transcript = session.transcript.as_ref().and_then(|file| file.metadata().ok());
        let nudge = CheckpointReminder {
            transcript_length: transcript.map_or(0, |file| file.len()),
            stamp: facts.files[0],
        };
        self.sessions.update(&session.key, |session| session.note_checkpoint_requested(self.now, nudge))?;
        Ok(Some(self.request(&agent, facts.saved.map(|(at, _)| began.map_or(at, |began| began.min(at))))))
    }

    /// For a hook that has the store open anyway: the gate's own comes right after it.
    pub fn prepare_gate(&self, session: &Session) -> Result<()> {
        session.active_agent().map_or(Ok(()), |agent| self.facts(session, &agent).map(drop))
    }

    fn facts(&self, session: &Session, agent: &Agent) -> Result<CheckpointFacts> {
        let files = [agent.file(WorkFile::STAMP), Settings::path()].map(|file| self.checksum(&file));
        if let Some(facts) = session.gate.facts.filter(|facts| facts.files == files) {
            return Ok(facts);
        }
        let zone = self.zone()?;
        let tree = zone.snapshot()?;
        let stamp = tree.read(&agent.file(WorkFile::STAMP))?;
        let saved =
            stamp.and_then(|file| Some((Stamp::parse(&text::decode(&file))?.at, crc32fast::hash(&file))));
        let since = match saved {
            Some((at, _)) => at,
            None => {
                enrolment::joined(&tree, agent)?.into_iter().chain(session.since).min().unwrap_or(self.now)
            }
        };
        let facts = CheckpointFacts { saved, since, minutes: zone.settings().checkpoint_minutes, files };

        // Files that differ from the branch, or that a code branch owns, would not show it changing.
        let settings = tree.read(&Settings::path())?.map(|file| crc32fast::hash(&file));
        if files == [saved.map(|(_, stamp)| stamp), settings] && !zone.store().code_tracks_zone() {
            self.sessions.update(&session.key, |session| session.remember_checkpoint(facts))?;
        }
        Ok(facts)
    }

    fn request(&self, agent: &Agent, saved: Option<Time>) -> String {
        let why = match saved {
            Some(saved) => {
                format!("you have worked since your last checkpoint, {} ago", time::age(saved, self.now))
            }
            None => "you have worked and never saved a checkpoint".into(),
        };
        let file = self.location.zone_dir().join(agent.file(WorkFile::CHECKPOINT).as_str());
        // Only the standard sections carry over one by one. Other headings are replaced as a group.
        let sections = [Topic::Objective, Topic::Completed, Topic::Next, Topic::Decisions, Topic::Blockers];
        let changed =
            format!("with the sections that changed (## {})", sections.map(Topic::title).join(", ## "));
        let how = match self.client.writes_through_mcp() {
            true => format!("give Markdown to the `checkpoint` tool of atwz, {changed}"),
            false => format!(
                "pipe Markdown into `atwz checkpoint <<'EOF'` {changed}. If it holds code or JSON, rewrite {} instead",
                file.display()
            ),
        };
        format!("atwz: {why}. Save one now, for a successor who has none of your context: {how}.")
    }

    fn serves(&self, purpose: Purpose) -> bool {
        self.event.calls.iter().any(|call| call.purpose() == purpose)
    }

    fn checksum(&self, file: &ZonePath) -> Option<u32> {
        fs::read(self.location.zone_dir().join(file.as_str())).ok().map(|bytes| crc32fast::hash(&bytes))
    }
}

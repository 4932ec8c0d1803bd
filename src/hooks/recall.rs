//! Speaking up, at a prompt or after a failed command, when the past clearly bears on it.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use log::debug;

use super::Hook;
use crate::format::journal::{Outcome, chore};
use crate::format::text;
use crate::recall::unasked::{self, Relevant};
use crate::recall::{self, RecallIndex};
use crate::recorder::client::{Answer, Call, EventKind};
use crate::recorder::command::error;
use crate::recorder::session::Session;
use crate::state::{Job, LocalFile};
use crate::work::Work;

/// Of a longer prompt, in characters, only the two ends are read.
const LONGEST_PROMPT: usize = 20_000;
/// Of a longer output, in bytes, only the end is read.
const LONGEST_OUTPUT: usize = 1_000_000;
/// So many bytes at the end of a transcript are taken to be in the session's view.
const IN_VIEW: u64 = 2_000_000;
/// Shorter words may be in a transcript by chance, in bytes.
const SHORTEST_PROOF: usize = 30;

/// A line for a new session, if there is a past to ask about.
pub fn introduction(work: &Work) -> Result<&'static str> {
    let line = "atwz: earlier sessions are on record. `atwz recall 'QUESTION'` finds what they said.\n";
    Ok(if work.has_sessions()? { line } else { "" })
}

impl Hook<'_> {
    /// At a session's start, has the worker index what came in while no hook ran.
    pub fn prepare_reminders(&self) -> Result<()> {
        match self.opened_zone() {
            Some(zone) if !recall::is_indexed(zone.store()) => Job::Recall.request(self.location),
            _ => Ok(()),
        }
    }

    /// `answer`, with a reminder if there is one to give. Whatever goes wrong here costs only the reminder.
    pub fn with_reminder(&self, session: &Session, answer: Answer) -> Answer {
        let reminder = || self.reminder(session).inspect_err(|why| debug!("no reminder: {why:#}")).ok()?;
        match answer {
            Answer::Nothing => reminder().map_or(Answer::Nothing, Answer::Context),
            Answer::Context(told) if told.len() < 2_000 => {
                Answer::Context(Vec::from_iter([told].into_iter().chain(reminder())).join("\n"))
            }
            // A brief has used up the room that a client gives a hook.
            other => other,
        }
    }

    fn reminder(&self, session: &Session) -> Result<Option<String>> {
        let prompt = self.typed_prompt();
        let prompt = prompt.as_deref();
        let error = match prompt {
            Some(prompt) => error::lines("", Outcome::Failed, prompt),
            None => self.error_of_command(),
        };
        if prompt.is_none() && error.is_empty() {
            return Ok(None);
        }
        let index = RecallIndex::open(self.location)?;
        let mut relevant = None;
        if !error.is_empty() {
            relevant = unasked::after_error(&index, session.id(), &error::shortened(&error.join("\n")))?;
        }
        if let (None, Some(prompt)) = (&relevant, prompt) {
            relevant = unasked::at_prompt(&index, session.id(), prompt)?;
        }
        relevant.map_or(Ok(None), |relevant| self.offer(session, &index, &relevant))
    }

    /// What the user typed, unless it says too little. Clients submit their own notices too, in tags.
    fn typed_prompt(&self) -> Option<String> {
        let prompt = self.event.prompt.filter(|_| self.event.kind == EventKind::Prompted)?;
        let prompt = text::ends(prompt.trim_start(), LONGEST_PROMPT);
        (!prompt.starts_with('<') && unasked::is_telling(&prompt)).then_some(prompt)
    }

    fn error_of_command(&self) -> Vec<String> {
        let ([Call::Shell(command)], Some((outcome, output))) = (&self.event.calls[..], self.event.output)
        else {
            return Vec::new();
        };
        // Where the client gives no status, any command may have failed, but one that only shows a file.
        let may_have_failed = outcome == Outcome::Unknown && chore::gist(command).is_some();
        let outcome = if may_have_failed { Outcome::Failed } else { outcome };
        error::lines(
            command,
            outcome,
            &output[output.ceil_char_boundary(output.len().saturating_sub(LONGEST_OUTPUT))..],
        )
    }

    /// The reminder's text, unless the session's line of work knows it already.
    fn offer(&self, session: &Session, index: &RecallIndex, relevant: &Relevant) -> Result<Option<String>> {
        let zone = self.zone()?;
        if !unasked::is_on(zone.store()) {
            debug!("no reminder: {} is off", unasked::SETTING);
            return Ok(None);
        }
        let Some(reminder) = relevant.reminder(zone.store(), index)? else { return Ok(None) };
        let tree = zone.snapshot()?;
        let work = Work::open(&tree)?;
        let line = session.line(&work)?;
        if let Some(folder) = &reminder.folder {
            let quoted = work.session(folder)?;
            if quoted.is_none_or(|quoted| line.as_ref().is_some_and(|line| line.has_id(&quoted.line))) {
                debug!("no reminder: session {folder} is gone, or is of this line of work");
                return Ok(None);
            }
        }
        // A session that has recorded nothing yet will give its own id to its line.
        let ledger_of = |id: &str| self.location.file(LocalFile::Reminders).join(text::short_id(&[id]));
        let ledger = ledger_of(line.as_ref().map_or(&session.key, |line| line.id()));
        let lists_it =
            |ledger: &Path| fs::read_to_string(ledger).is_ok_and(|it| it.contains(&reminder.digest));
        let is_in_view =
            || session.transcript.as_deref().is_some_and(|file| has_in_view(file, &reminder.news));
        if lists_it(&ledger) || lists_it(&ledger_of(&session.key)) || is_in_view() {
            debug!("no reminder: it was given before, or the session has its words in view");
            return Ok(None);
        }
        fs::create_dir_all(self.location.file(LocalFile::Reminders))?;
        writeln!(File::options().append(true).create(true).open(ledger)?, "{}", reminder.digest)?;
        Ok(Some(reminder.text))
    }
}

/// Whether a transcript has most of these lines, as after a fork, a brief or a call of `recall`.
fn has_in_view(transcript: &Path, lines: &[String]) -> bool {
    let read_end = || {
        let (mut file, mut end) = (File::open(transcript)?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(IN_VIEW)))?;
        file.read_to_end(&mut end).map(|_| end)
    };
    // A client's database holds other sessions too.
    let is_own_file = transcript.extension().is_some_and(|extension| extension == "jsonl");
    let Some(end) = is_own_file.then(read_end).and_then(Result::ok) else { return false };
    // JSON escapes the first two, and a brief words its labels in another way.
    let pieces = lines.iter().flat_map(|line| line.split(['"', '\\', ':', '…']));
    let proofs: Vec<&str> = pieces.filter(|piece| piece.len() >= SHORTEST_PROOF).collect();
    let found = proofs.iter().filter(|proof| memchr::memmem::find(&end, proof.as_bytes()).is_some());
    found.count() * 2 > proofs.len()
}

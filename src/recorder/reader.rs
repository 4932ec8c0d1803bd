//! Reads what a transcript has gained since a cursor, with each step once.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::client::{Activity, Client, Excerpt, Position, Step};
use super::draft::JournalDraft;
use super::seen::{self, SeenSteps, StepKey};
use super::trigger::Trigger;
use crate::format::journal::{Cursor, Forgotten, Line, Verb};
use crate::format::{Time, text};
use crate::zone::Zone;

/// A transcript, and why it is being read.
#[derive(Clone, Copy)]
pub struct TranscriptReader<'a> {
    pub zone: &'a Zone,
    pub client: &'a dyn Client,
    /// The session's key.
    pub session: &'a str,
    pub transcript: &'a Path,
    pub trigger: Trigger<'a>,
    /// The time of steps that have none.
    pub at: Time,
    /// Whether steps that another session recorded count as new.
    pub repeats: bool,
}

/// The new steps of one excerpt.
pub struct Batch<'a> {
    pub draft: JournalDraft<'a>,
    pub end: Cursor,
    pub keys: Vec<StepKey>,
    pub more: bool,
}

impl<'a> TranscriptReader<'a> {
    /// `open` are the calls that earlier batches left without an outcome.
    pub fn read(
        &self,
        start: &Cursor,
        open: &[(String, String)],
        seen: &SeenSteps,
        forgotten: &Forgotten,
    ) -> Result<Batch<'a>> {
        let (excerpt, mut keys) = self.after(start, seen)?;
        let store = self.zone.store();
        let mut draft =
            JournalDraft::new(store.redactor(), store.location().project_root(), self.at, open.to_vec());
        let mut end = Cursor { offset: excerpt.next.offset, check: excerpt.next.check, ..start.clone() };

        let ids: Vec<StepKey> = excerpt.steps.iter().map(|step| seen::key(&step.id)).collect();
        let mut known = if self.repeats { seen.withheld_among(&ids) } else { seen.among(&ids) };
        known.extend(&keys);
        let mut taken = HashSet::new();
        for (mut step, key) in excerpt.steps.into_iter().zip(ids) {
            let counts_tokens = matches!(step.activity, Activity::Tokens(_));
            let is_early = matches!(step.activity, Activity::Waiting(_)) && !self.trigger.is_final();
            if is_early || known.contains(&key) || (!taken.insert(key) && !counts_tokens) {
                continue;
            }
            if !counts_tokens {
                end.step = format!("{key:016x}");
            }
            if end.ahead
                && matches!(&step.activity, Activity::Line(line) if self.is_answer(line, &start.answer))
            {
                (step.activity, end.ahead) = (Activity::Interrupted, false);
            }
            if !self.is_forgotten(&step, forgotten) {
                draft.take(step);
            }
        }
        keys.extend(taken);
        if !excerpt.more {
            self.conclude(&mut draft, &mut end);
        }
        Ok(Batch { draft, end, keys, more: excerpt.more })
    }

    /// Ends the turn, with the answer that the hook was given if the transcript does not hold it yet.
    fn conclude(&self, draft: &mut JournalDraft<'_>, end: &mut Cursor) {
        let last = |draft: &JournalDraft<'_>| {
            let row = draft.rows.iter().rfind(|row| !matches!(row.line.verb, Verb::Ended | Verb::Summary));
            row.map(|row| row.line.clone())
        };
        if let Trigger::TurnEnd(Some(answer)) = self.trigger
            && !answer.trim().is_empty()
        {
            let given = self.digest(answer);
            if !last(draft).map_or(end.answer.starts_with(&given), |line| self.is_answer(&line, &given)) {
                draft.take(Step::new("", Some(self.at), Activity::line(Verb::Answer, answer)));
                (end.answer, end.ahead) = (given, true);
                return;
            }
        }
        if !matches!(self.trigger, Trigger::ApiFailure | Trigger::Meanwhile) {
            draft.end_turn();
        }
        if let Some(line) = last(draft).filter(|line| line.verb == Verb::Answer) {
            (end.answer, end.ahead) = (self.digest(&line.text), false);
        }
    }

    fn is_answer(&self, line: &Line, remembered: &str) -> bool {
        matches!(line.verb, Verb::Said | Verb::Answer) && remembered.starts_with(&self.digest(&line.text))
    }

    /// How a cursor remembers an answer. It is too short to confirm a guess at a text that was forgotten.
    fn digest(&self, answer: &str) -> String {
        let opening = text::cut(&text::one_line(&self.zone.store().redactor().text(answer)), 2_000);
        text::short_id(&[&opening])[..4].to_owned()
    }

    /// Times are kept to the second. A step of that very second is old, unless it was seen as it happened.
    fn is_forgotten(&self, step: &Step, forgotten: &Forgotten) -> bool {
        let at = step.at.unwrap_or(self.at).timestamp() + i64::from(self.trigger.is_live());
        forgotten.before.is_some_and(|before| at <= before.timestamp())
    }

    /// What follows the cursor, and the keys of earlier steps that this clone had lost sight of.
    fn after(&self, start: &Cursor, seen: &SeenSteps) -> Result<(Excerpt, Vec<StepKey>)> {
        let excerpt = self.excerpt(Position { offset: start.offset, check: start.check })?;
        let last = u64::from_str_radix(&start.step, 16).ok().map(u64::cast_signed);
        let is_lost = |last: &StepKey| excerpt.rewritten || seen.among(&[*last]).is_empty();
        let Some(last) = last.filter(|last| !excerpt.steps.is_empty() && is_lost(last)) else {
            return Ok((excerpt, Vec::new()));
        };
        let (mut earlier, mut from) = (Vec::new(), Position::default());
        loop {
            let part = self.excerpt(from)?;
            let keys: Vec<StepKey> = part.steps.iter().map(|step| seen::key(&step.id)).collect();
            let found = keys.iter().position(|key| *key == last);
            earlier.extend(&keys[..found.map_or(keys.len(), |index| index + 1)]);
            match found {
                Some(_) => return Ok((if excerpt.rewritten { part } else { excerpt }, earlier)),
                None if part.more => from = part.next,
                None => return Ok((excerpt, Vec::new())),
            }
        }
    }

    fn excerpt(&self, from: Position) -> Result<Excerpt> {
        match self.client.read(self.session, self.transcript, from) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(Excerpt { next: from, ..Excerpt::default() })
            }
            other => other.with_context(|| format!("cannot read {}", self.transcript.display())),
        }
    }
}

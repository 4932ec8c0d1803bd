//! Reads what a transcript has gained since a cursor, with each step once.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::client::{Activity, Client, Excerpt, Position, Step};
use super::draft::JournalDraft;
use super::off_record;
use super::read_ahead::ReadAhead;
use super::requests::RequestChain;
use super::seen::{self, SeenSteps, StepKey};
use super::trigger::Trigger;
use crate::format::journal::{Cursor, Forgotten, Line, UnknownRecords, Verb};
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
    pub takes: NewSteps,
    pub ahead: Option<&'a ReadAhead>,
}

/// Which steps count as new. One that was withheld never does.
#[derive(Clone, Copy)]
pub enum NewSteps {
    /// Those that no session has.
    Unseen,
    /// Those that no other session has, for a journal that is written anew. Release 0.2 did not note whose
    /// a step is, so of those that it saw, the ones from before the session `began` are taken for inherited.
    Own { began: Time },
}

/// The new steps of one excerpt.
pub struct Batch<'a> {
    pub draft: JournalDraft<'a>,
    pub requests: RequestChain,
    pub end: Cursor,
    pub keys: Vec<StepKey>,
    /// Those of the keys whose steps are off the record.
    pub withheld: Vec<StepKey>,
    /// If the user took back every request that the session had made, the row from which it starts afresh.
    pub restart: Option<usize>,
    pub more: bool,
    pub unknown: UnknownRecords,
    pub version: Option<String>,
}

/// What a step is known by.
struct Keys {
    /// `None` for a step that does nothing when it comes again, and so need not be remembered.
    own: Option<StepKey>,
    /// What it shares with its copies, if those have other ids.
    copy: Option<StepKey>,
}

impl Keys {
    fn of(step: &Step) -> Self {
        match step.activity {
            Activity::Result { .. } | Activity::Output { .. } | Activity::Notice => {
                Self { own: None, copy: None }
            }
            _ => Self { own: Some(seen::key(&step.id)), copy: step.copy_id.as_deref().map(seen::key) },
        }
    }

    fn all(&self) -> impl Iterator<Item = StepKey> + use<> {
        self.own.into_iter().chain(self.copy)
    }

    /// The key that is the same in every session that has the step.
    fn shared(&self) -> StepKey {
        self.copy.or(self.own).unwrap_or_default()
    }

    fn is_among(&self, keys: &HashSet<StepKey>) -> bool {
        self.all().any(|key| keys.contains(&key))
    }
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
        let (excerpt, earlier) = self.after(start, seen)?;
        let keys: Vec<Keys> = excerpt.steps.iter().map(Keys::of).collect();
        let mut known = self.known(&excerpt.steps, &keys, seen);
        known.extend(&earlier);
        let copied = if start.step.is_empty() { copied_start(&excerpt.steps, &keys, &known) } else { 0 };
        let mut batch = Batch {
            draft: JournalDraft::new(self.zone.store(), self.at, open.to_vec()),
            requests: RequestChain::new(self.session, key_in(&start.request)),
            end: Cursor { offset: excerpt.next.offset, check: excerpt.next.check, ..start.clone() },
            keys: earlier,
            withheld: Vec::new(),
            restart: None,
            more: excerpt.more,
            unknown: excerpt.unknown,
            version: excerpt.version,
        };
        if !matches!(self.trigger, Trigger::Import) {
            batch.draft.note_shell_edits(self.session);
        }

        let (mut taken, mut last_step) = (HashSet::new(), None);
        for (index, (mut step, keys)) in excerpt.steps.into_iter().zip(keys).enumerate() {
            let counts_tokens = matches!(step.activity, Activity::Tokens(_));
            if matches!(step.activity, Activity::Waiting(_)) && !self.trigger.is_final() {
                continue;
            }
            let is_old = index < copied || keys.is_among(&known);
            batch.end.off |= step.request().is_some_and(|line| off_record::is_off_asked_for(&line.text));
            if let Activity::Rewound(rewind) = &step.activity {
                batch.requests.note_points(rewind);
            }
            if is_old || (keys.is_among(&taken) && !counts_tokens) {
                if step.request().is_some() {
                    batch.requests.pass(keys.shared(), &step.id, seen);
                }
                continue;
            }
            taken.extend(keys.all());
            if !counts_tokens {
                last_step = keys.own.or(last_step);
            }
            if batch.end.ahead
                && matches!(&step.activity, Activity::Line(line) if self.is_answer(line, &start.answer))
            {
                (step.activity, batch.end.ahead) = (Activity::Interrupted, false);
            }
            if batch.end.off {
                batch.withheld.extend(keys.all());
            } else {
                let is_kept = !self.is_forgotten(&step, forgotten);
                batch.take(step, keys.shared(), is_kept, seen);
            }
        }
        batch.keys.extend(taken);
        batch.end.step = last_step.map_or(batch.end.step, spelled);
        batch.end.request = batch.requests.last.map(spelled).unwrap_or_default();
        if batch.end.off {
            batch.draft.end_turn();
        } else if !batch.more {
            self.conclude(&mut batch.draft, &mut batch.end);
        }
        Ok(batch)
    }

    /// The keys of every step of the transcript.
    pub fn all_keys(&self) -> Result<Vec<StepKey>> {
        let (mut keys, mut from) = (Vec::new(), Position::default());
        loop {
            let excerpt = self.excerpt(from)?;
            keys.extend(excerpt.steps.iter().flat_map(|step| Keys::of(step).all()));
            if !excerpt.more {
                return Ok(keys);
            }
            from = excerpt.next;
        }
    }

    /// The keys of the steps that are not new.
    fn known(&self, steps: &[Step], keys: &[Keys], seen: &SeenSteps) -> HashSet<StepKey> {
        let all: Vec<StepKey> = keys.iter().flat_map(Keys::all).collect();
        match self.takes {
            NewSteps::Unseen => seen.among(&all).into_keys().collect(),
            NewSteps::Own { began } => {
                let (owners, own) = (seen.among(&all), seen::owner(self.session));
                if owners.is_empty() {
                    return HashSet::new();
                }
                let mut known = seen.withheld_among(&all);
                for (step, keys) in steps.iter().zip(keys) {
                    known.extend(keys.all().filter(|key| match owners.get(key) {
                        Some(Some(owner)) => *owner != own || seen.was_just_added(*key),
                        Some(None) => step.at.unwrap_or(self.at).timestamp() < began.timestamp(),
                        None => false,
                    }));
                }
                known
            }
        }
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
        let last = key_in(&start.step);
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
        if let Some(excerpt) = self.ahead.and_then(|ahead| ahead.take(self.transcript, from)) {
            return Ok(excerpt);
        }
        match self.client.read(self.session, self.transcript, from) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Ok(Excerpt { next: from, ..Excerpt::default() })
            }
            other => other.with_context(|| format!("cannot read {}", self.transcript.display())),
        }
    }
}

impl Batch<'_> {
    /// A step that is not kept still has its place among the requests.
    fn take(&mut self, mut step: Step, key: StepKey, is_kept: bool, seen: &SeenSteps) {
        match &step.activity {
            Activity::Forked { session, request } => {
                self.requests.fork_from(session, request.as_deref(), seen)
            }
            Activity::Rewound(rewind) => {
                let withdrawn = self.requests.rewind(rewind, seen);
                if withdrawn > 0 {
                    step.activity = Activity::Line(Line::rewound(withdrawn));
                    self.draft.take(step);
                    if !self.requests.has_own_request(seen) {
                        self.restart = Some(self.draft.rows.len());
                    }
                }
            }
            _ => {
                let (request, rows) = (step.request().map(|_| step.id.clone()), self.draft.rows.len());
                if is_kept {
                    self.draft.take(step);
                }
                if let Some(id) = request {
                    let row = self.draft.rows.get_mut(rows);
                    self.requests.push(key, &id, row.is_some());
                    row.into_iter().for_each(|row| row.request = Some(key));
                }
            }
        }
    }
}

/// How many steps at the start of a session are a copy of another's. Some of them may never have been seen:
/// those whose ids name the session, and those that an earlier edition did not read.
fn copied_start(steps: &[Step], keys: &[Keys], known: &HashSet<StepKey>) -> usize {
    let is_known = |index: &usize| keys[*index].is_among(known);
    let is_line = |index: &usize| matches!(steps[*index].activity, Activity::Line(_) | Activity::Call { .. });
    if !(0..steps.len()).find(is_line).is_some_and(|first| is_known(&first)) {
        return 0;
    }
    let is_inherited = |index: &usize| steps[*index].request().is_none() || is_known(index);
    let end = (0..steps.len()).take_while(is_inherited).filter(is_known).last().map_or(0, |last| last + 1);
    end + steps[end..].iter().take_while(|step| matches!(step.activity, Activity::Tokens(_))).count()
}

/// A key as a cursor holds it.
fn spelled(key: StepKey) -> String {
    format!("{key:016x}")
}

fn key_in(spelled: &str) -> Option<StepKey> {
    u64::from_str_radix(spelled, 16).ok().map(u64::cast_signed)
}

//! Turns records into steps.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use super::calls::{self, Pending};
use super::records::{Block, Record, RecordKind, Usage};
use super::{files, incoming};
use crate::clients::claude::names;
use crate::clients::jsonl::Records;
use crate::format::journal::Verb;
use crate::format::time;
use crate::recorder::client::{Activity, Excerpt, Position, Step, subagent_work};

pub fn read(session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
    Reader::new(session, path).read(from)
}

struct Reader<'a> {
    session: &'a str,
    path: &'a Path,
    /// Whether this is a subagent's transcript, read for its parent.
    is_delegate: bool,
    steps: Vec<Step>,
    /// What the steps of the present record share, and how many it has given.
    stamp: Step,
    given: usize,
    calls: HashMap<String, Pending>,
    /// The subagents that have not ended, by the index of the step that started each: their ids, if known.
    delegates: Vec<(usize, Option<String>)>,
    /// What waits for the agent to finish a step.
    queue: VecDeque<(String, Step)>,
    /// What it was handed since it last spoke. A client may note each twice, as these texts and steps.
    absorbed: Vec<(String, std::ops::Range<usize>)>,
}

impl<'a> Reader<'a> {
    fn new(session: &'a str, path: &'a Path) -> Self {
        let (steps, given, calls, delegates, queue, absorbed) = Default::default();
        let stamp = Step::new("", None, Activity::Notice);
        Self { session, path, is_delegate: false, steps, stamp, given, calls, delegates, queue, absorbed }
    }

    fn read(mut self, from: Position) -> io::Result<Excerpt> {
        let mut records = Records::open(self.path, from)?;
        while let Some(mut record) = records.next::<Record>()? {
            self.stamp = Step {
                id: record.uuid.take().unwrap_or_else(|| records.stand_in_id(self.session)),
                at: record.timestamp.as_deref().and_then(time::parse_utc),
                cwd: record.cwd.take().map(PathBuf::from),
                branch: record.git_branch.take().filter(|branch| !branch.is_empty() && branch != "HEAD"),
                copy_id: None,
                activity: Activity::Notice,
            };
            self.given = 0;
            self.take(&record);
            if records
                .is_enough(record.kind == RecordKind::User && self.calls.is_empty() && self.queue.is_empty())
            {
                break;
            }
        }
        self.finish();
        records.excerpt(self.steps)
    }

    fn take(&mut self, record: &Record) {
        let blocks = &record.message.content;
        let texts = |blocks: &[Block]| -> Vec<String> {
            blocks
                .iter()
                .filter(|block| block.kind == RecordKind::Text)
                .map(|block| block.text.clone())
                .collect()
        };
        match record.kind {
            RecordKind::User if record.is_compact_summary => {
                self.push(Activity::line(Verb::Summary, incoming::summary(&texts(blocks).join("\n"))));
            }
            RecordKind::User => blocks.iter().for_each(|block| match block.kind {
                RecordKind::ToolResult => self.result(block, record),
                RecordKind::Text => self.hear(&block.text, record),
                _ => {}
            }),
            RecordKind::Assistant if record.is_api_error_message => self.push(Activity::Interrupted),
            // The client writes these in the model's name.
            RecordKind::Assistant if record.message.model == "<synthetic>" => {}
            RecordKind::Assistant => {
                self.absorbed.clear();
                let said = texts(blocks).join("\n");
                if !said.trim().is_empty() {
                    self.push(Activity::line(Verb::Said, said));
                }
                for block in blocks.iter().filter(|block| block.kind == RecordKind::ToolUse) {
                    let (activity, pending) = calls::begin(block, self.steps.len());
                    self.delegates.extend(pending.starts_subagent.then_some((pending.step, None)));
                    self.calls.insert(block.id.clone(), pending);
                    self.push(activity);
                }
                self.count_tokens(record);
            }
            RecordKind::Attachment if record.attachment.kind == RecordKind::QueuedCommand => {
                self.absorb(texts(&record.attachment.prompt).join("\n"), record);
            }
            RecordKind::QueueOperation => self.move_queue(record),
            _ => {}
        }
    }

    fn step(&mut self, activity: Activity) -> Step {
        self.given += 1;
        let Step { id, at, cwd, branch, .. } = &self.stamp;
        Step {
            id: format!("{id} {}", self.given),
            copy_id: None,
            at: *at,
            cwd: cwd.clone(),
            branch: branch.clone(),
            activity,
        }
    }

    fn push(&mut self, activity: Activity) {
        if let Activity::Result { call, .. } = &activity {
            self.delegate_ended(call);
        }
        let step = self.step(activity);
        self.steps.push(step);
    }

    /// Each block of a message has a record of its own, and each of those the message's usage so far.
    fn count_tokens(&mut self, record: &Record) {
        let tokens = record.message.usage.as_ref().map_or(0, Usage::tokens);
        let message = record.message.id.as_str();
        if tokens > 0 {
            let id = format!("{} {} tokens", self.session, message.unwrap_or(&self.stamp.id));
            self.steps.push(Step::new(id, self.stamp.at, Activity::Tokens(tokens)));
        }
    }

    fn hear(&mut self, text: &str, record: &Record) {
        if self.absorbed.iter().all(|(absorbed, _)| absorbed != text) {
            incoming::parse(text, record).into_iter().for_each(|activity| self.push(activity));
        }
    }

    fn result(&mut self, block: &Block, record: &Record) {
        let call = self.calls.remove(&block.id);
        let details = calls::details(record, call.as_ref().unwrap_or(&Pending::default()));
        let begun = call.as_ref().map(|call| &mut self.steps[call.step].activity);
        if let Some(Activity::Call { line: Some(line), .. }) = begun
            && line.verb == Verb::Edited
        {
            calls::refine(line, &details);
        }
        let begun = call.as_ref().map(|call| call.step);
        let was_delegate = self.delegates.extract_if(.., |(step, _)| Some(*step) == begun).next();
        match details["agentId"].as_str() {
            Some(agent) if details["isAsync"] == true => {
                self.delegates.extend(was_delegate.map(|(step, _)| (step, Some(agent.into()))));
            }
            Some(agent) => self.delegate_ended(agent),
            None => {}
        }
        calls::end(block, record, &call.unwrap_or_default(), &details)
            .into_iter()
            .for_each(|activity| self.push(activity));
    }

    fn move_queue(&mut self, record: &Record) {
        let text = record.content.as_str();
        match record.operation.as_str().unwrap_or_default() {
            "enqueue" => {
                let step = self.step(Activity::Notice);
                self.queue.push_back((text.unwrap_or_default().into(), step));
            }
            // It starts a turn, as a record of its own.
            "dequeue" => drop(self.queue.pop_front()),
            "remove" => {
                let index =
                    text.map_or(Some(0), |text| self.queue.iter().position(|(queued, _)| queued == text));
                let queued = index.and_then(|index| self.queue.remove(index)).map(|(text, _)| text);
                let is_absorbed = record.reason.as_str().is_none_or(|reason| reason.contains("absorbed"));
                if let Some(text) = text.map(str::to_owned).or(queued).filter(|_| is_absorbed) {
                    self.absorb(text, record);
                }
            }
            // The user took it all back to edit it.
            _ => self.queue.clear(),
        }
    }

    /// Of two notes of one message, the attachment gives the id: only that is written again on a resume.
    fn absorb(&mut self, text: String, record: &Record) {
        self.queue.retain(|(queued, _)| *queued != text || record.kind != RecordKind::Attachment);
        if let Some(index) = self.absorbed.iter().position(|(absorbed, _)| *absorbed == text) {
            let (_, steps) = self.absorbed.remove(index);
            for index in steps.filter(|_| record.kind == RecordKind::Attachment) {
                self.steps[index].id = self.step(Activity::Notice).id;
            }
            return;
        }
        let first = self.steps.len();
        self.hear(&text, record);
        self.absorbed.push((text, first..self.steps.len()));
    }

    fn delegate_ended(&mut self, agent: &str) {
        // A teammate's edits belong in its own journal.
        if !agent.starts_with('a') || names::teammate_in_id(agent).is_some() {
            return;
        }
        self.delegates.retain(|(_, running)| running.as_deref() != Some(agent));
        let work = self.work_of(&files::of_subagent(self.path, agent));
        self.steps.extend(work);
    }

    /// Adds what is still under way, in case the session has been killed.
    fn finish(&mut self) {
        // The last goes first, so that no insertion moves a step that is still to be found.
        self.delegates.sort();
        for (step, agent) in std::mem::take(&mut self.delegates).into_iter().rev() {
            let files = match agent {
                Some(agent) => vec![files::of_subagent(self.path, &agent)],
                None => files::of_subagents_since(self.path, self.steps[step].at),
            };
            let work: Vec<Step> = files.iter().flat_map(|file| self.work_of(file)).collect();
            self.steps.splice(step + 1..step + 1, work);
        }
        for (text, step) in std::mem::take(&mut self.queue) {
            if let Some(Activity::Line(line)) = incoming::parse(&text, &Record::default()).pop() {
                self.steps.push(Step { activity: Activity::Waiting(line), ..step });
            }
        }
    }

    /// The edits that a subagent made, and the tokens that it used. The rest is its own affair.
    fn work_of(&self, path: &Path) -> Vec<Step> {
        let session = path.file_stem().unwrap_or_default().to_string_lossy();
        let (mut work, mut from) = (Vec::new(), (!self.is_delegate).then(Position::default));
        let reader = || Reader { is_delegate: true, ..Reader::new(&session, path) };
        while let Some(excerpt) = from.and_then(|from| reader().read(from).ok()) {
            from = excerpt.more.then_some(excerpt.next);
            work.extend(subagent_work(excerpt.steps));
        }
        work
    }
}

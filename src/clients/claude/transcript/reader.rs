//! Turns records into steps.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::calls::{self, Pending};
use super::delegates::{Delegate, Delegates};
use super::files;
use super::incoming::{self, Incoming};
use super::lead_in::LeadIn;
use super::records::{Block, BlockKind, Record, RecordKind, Usage, text_of};
use super::tasks::EndedTask;
use crate::clients::jsonl::Records;
use crate::clients::steps::{DEEPEST_SUBAGENT, work_of_subagent};
use crate::format::journal::Verb;
use crate::format::time;
use crate::recorder::client::json::text;
use crate::recorder::client::{Activity, Excerpt, Position, Step};

pub fn read(session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
    Reader::new(session, path, 0).read(from)
}

struct Reader<'a> {
    session: &'a str,
    path: &'a Path,
    /// 0 for the session's own transcript, 1 for that of its subagent, and so on.
    depth: usize,
    steps: Vec<Step>,
    /// What the steps of the present record share, and how many it has given.
    stamp: Step,
    given: usize,
    calls: HashMap<String, Pending>,
    delegates: Delegates<'a>,
    /// What waits for the agent to finish a step.
    queue: VecDeque<(String, Step)>,
    /// What it was handed since it last spoke. A client may note each twice, as these texts and steps.
    absorbed: Vec<(String, Range<usize>)>,
    lead_in: LeadIn,
}

impl<'a> Reader<'a> {
    fn new(session: &'a str, path: &'a Path, depth: usize) -> Self {
        Self {
            session,
            path,
            depth,
            steps: Vec::new(),
            stamp: Step::new("", None, Activity::Notice),
            given: 0,
            calls: HashMap::new(),
            delegates: Delegates::of(path),
            queue: VecDeque::new(),
            absorbed: Vec::new(),
            lead_in: LeadIn::default(),
        }
    }

    fn read(mut self, from: Position) -> io::Result<Excerpt> {
        let mut records = Records::open(self.path, from)?;
        while let Some(mut record) = records.next_with(Record::parse)? {
            records.note_version(text(&record.version));
            if let Some(kind) = record.unknown_kind() {
                records.not_understood(&kind);
            }
            self.lead_in.follow(&record);
            if !matches!(record.kind, RecordKind::Other(_)) {
                self.stamp.id = record.uuid.take().unwrap_or_else(|| records.stand_in_id(self.session));
                self.stamp.at = record.timestamp.as_deref().and_then(time::parse_utc);
                self.stamp.cwd = record.cwd.take().map(PathBuf::from);
                self.stamp.branch = record.git_branch.take().filter(|it| !it.is_empty() && it != "HEAD");
                self.given = 0;
                self.take(&record);
            }
            let is_at_rest =
                record.kind == RecordKind::User && self.calls.is_empty() && self.queue.is_empty();
            if records.is_enough(is_at_rest) {
                break;
            }
        }
        self.add_what_is_under_way();
        self.lead_in.discard_if_unchained(&mut self.steps);
        if from.offset > 0 && self.depth == 0 && !records.is_enough(true) {
            self.add_late_work(from.offset);
        }
        records.excerpt(self.steps)
    }

    fn take(&mut self, record: &Record) {
        let blocks = &record.message.content;
        // Early versions of the client kept a subagent's records among its parent's.
        let is_inline_subagent = record.is_sidechain && !files::is_an_agents(self.path);
        match record.kind {
            RecordKind::User if record.is_compact_summary => {
                self.push(Activity::line(Verb::Summary, incoming::summary(&text_of(blocks))));
            }
            RecordKind::User => {
                for block in blocks {
                    match block.kind {
                        BlockKind::ToolResult => self.result(block, record),
                        BlockKind::Text if !is_inline_subagent => self.hear(&block.text, record),
                        _ => {}
                    }
                }
            }
            RecordKind::Assistant if record.is_api_error_message => self.push(Activity::Interrupted),
            // The client writes these in the model's name.
            RecordKind::Assistant if record.message.model == "<synthetic>" => {}
            RecordKind::Assistant => {
                self.absorbed.clear();
                let said = text_of(blocks);
                if !said.trim().is_empty() && !is_inline_subagent {
                    self.push(Activity::line(Verb::Said, said));
                }
                blocks.iter().filter(|block| block.kind == BlockKind::ToolUse).for_each(|it| self.call(it));
                self.count_tokens(record);
            }
            RecordKind::Attachment if record.attachment.kind == "queued_command" => {
                self.absorb(text_of(&record.attachment.prompt), record);
            }
            RecordKind::System if text(&record.content).starts_with("<command-name>/goal<") => {
                self.hear(text(&record.content), record);
            }
            RecordKind::QueueOperation => self.move_queue(record),
            RecordKind::CallStarted => {
                if let Some(call) = self.calls.get_mut(text(&record.tool_use_id)) {
                    call.has_started = true;
                }
            }
            RecordKind::Attachment | RecordKind::System | RecordKind::Other(_) => {}
        }
    }

    /// A step of the present record, with an id that does not depend on its other steps.
    fn named_step(&self, id: String, activity: Activity) -> Step {
        let Step { at, cwd, branch, .. } = &self.stamp;
        Step { cwd: cwd.clone(), branch: branch.clone(), ..Step::new(id, *at, activity) }
    }

    fn step(&mut self, activity: Activity) -> Step {
        self.given += 1;
        self.named_step(format!("{} {}", self.stamp.id, self.given), activity)
    }

    fn push(&mut self, activity: Activity) {
        let step = self.step(activity);
        if step.request().is_some()
            && let Some(rewind) = self.lead_in.take()
        {
            self.steps.push(self.named_step(format!("{} rewind", self.stamp.id), rewind));
        }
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
        if self.absorbed.iter().any(|(absorbed, _)| absorbed == text) {
            return;
        }
        let Incoming { activities, ended } = incoming::parse(text, record, &self.stamp.id);
        activities.into_iter().for_each(|activity| self.push(activity));
        ended.iter().for_each(|task| self.task_ended(task));
    }

    fn call(&mut self, block: &Block) {
        let (activity, pending) = calls::begin(block, self.steps.len());
        if pending.starts_subagent {
            self.delegates.started(pending.step, Delegate::Unnamed { since: self.stamp.at });
        }
        self.calls.insert(block.id.clone(), pending);
        self.push(activity);
    }

    fn result(&mut self, block: &Block, record: &Record) {
        let call = self.calls.remove(&block.id);
        let begun = call.as_ref().map(|call| call.step);
        let call = call.unwrap_or_default();
        let details = calls::details(record, &call);
        if let Some(step) = begun {
            calls::refine(&mut self.steps[step].activity, &details);
            self.delegates.returned(step);
        }
        calls::end(block, record, &call, &details).into_iter().for_each(|activity| self.push(activity));
        if let Some(delegate) = launched(&details) {
            self.delegates.started(begun.unwrap_or(self.steps.len() - 1), delegate);
        } else if let Some(task) = calls::ended_task(&call, &details) {
            self.task_ended(&task);
        }
    }

    fn task_ended(&mut self, task: &EndedTask) {
        task.activities().into_iter().for_each(|activity| self.push(activity));
        for file in self.delegates.ended(task) {
            self.steps.extend(self.work_of(&file));
        }
        if let Some((id, report)) = task.report() {
            self.steps.push(self.named_step(id, Activity::Line(report)));
        }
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
        let is_attachment = record.kind == RecordKind::Attachment;
        self.queue.retain(|(queued, _)| *queued != text || !is_attachment);
        let Some(index) = self.absorbed.iter().position(|(absorbed, _)| *absorbed == text) else {
            let first = self.steps.len();
            self.hear(&text, record);
            self.absorbed.push((text, first..self.steps.len()));
            return;
        };
        let (_, steps) = self.absorbed.remove(index);
        if !is_attachment || steps.is_empty() {
            return;
        }
        // A subagent's work and its report have ids of their own, which stay.
        let noted = self.steps[steps.start].id.rsplit_once(' ').map_or("", |(record, _)| record).to_owned();
        for step in &mut self.steps[steps] {
            if let Some(number) = step.id.strip_prefix(&noted) {
                step.id = format!("{}{number}", self.stamp.id);
            }
        }
    }

    /// In case the session has been killed.
    fn add_what_is_under_way(&mut self) {
        for (step, file) in self.delegates.take_running() {
            let work = self.work_of(&file);
            self.steps.splice(step + 1..step + 1, work);
        }
        for (text, step) in std::mem::take(&mut self.queue) {
            let mut incoming = incoming::parse(&text, &Record::default(), &step.id);
            if let Some(Activity::Line(mut line)) = incoming.activities.pop() {
                // The client has yet to say whether it is a command.
                line.is_prose = false;
                self.steps.push(Step { activity: Activity::Waiting(line), ..step });
            }
        }
    }

    /// Adds what subagents of earlier turns have done meanwhile, before the first turn of this excerpt.
    fn add_late_work(&mut self, offset: u64) {
        let files = self.delegates.of_earlier_excerpts(|| files::last_time_before(self.path, offset));
        let work: Vec<Step> = files.iter().flat_map(|file| self.work_of(file)).collect();
        self.steps.splice(0..0, work);
    }

    fn work_of(&self, path: &Path) -> Vec<Step> {
        let session = path.file_stem().unwrap_or_default().to_string_lossy();
        if self.depth >= DEEPEST_SUBAGENT || path == self.path {
            return Vec::new();
        }
        work_of_subagent(|from| Reader::new(&session, path, self.depth + 1).read(from))
    }
}

/// The subagent or the workflow that a call has left running.
fn launched(details: &Value) -> Option<Delegate> {
    if details["isAsync"] != true && details["status"] != "async_launched" {
        return None;
    }
    Some(match details["agentId"].as_str() {
        Some(id) => Delegate::Subagent { id: id.into() },
        None => Delegate::Workflow {
            task: details["taskId"].as_str()?.into(),
            run: details["runId"].as_str()?.into(),
        },
    })
}

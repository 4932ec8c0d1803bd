//! What a change to a file means: something decided, taken on, finished, promised or asked.

use std::collections::HashSet;

use anyhow::Result;

use super::checkpoints::{ParsedCheckpoint, RecentCheckpoints};
use crate::audit::answers::Answers;
use crate::audit::contribution::{Contribution, Revision, head};
use crate::format::document::DocumentFile;
use crate::format::lists::{promises, tasks};
use crate::format::{Agent, Checkpoint, Decision, Kind, PathKind, WorkFile, ZonePath, markdown, text, time};
use crate::store::Store;
use crate::zone::workstation::decisions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    Task,
    Finished,
    /// `detail` is the recipient.
    Promised,
    /// All of an agent's open questions and blockers, a line each, whenever they change.
    Blockers,
    /// A question that left a checkpoint which says nothing more about it.
    Dropped,
    /// The text of a reply to a document.
    Reply,
    /// `text` is the subject, and `detail` the path and then, from the second line, the document.
    Handoff,
    /// The critical files of a checkpoint that also recorded decisions.
    Listed,
}

impl FactKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Task => "task",
            Self::Finished => "finished",
            Self::Promised => "promised",
            Self::Blockers => "blockers",
            Self::Dropped => "dropped",
            Self::Reply => "reply",
            Self::Handoff => "handoff",
            Self::Listed => "listed",
        }
    }
}

pub struct Fact {
    pub kind: FactKind,
    pub agent: Option<Agent>,
    pub text: String,
    pub detail: Option<String>,
}

/// What one commit's files say.
#[derive(Default)]
pub struct Findings {
    pub decisions: Vec<(Agent, Decision)>,
    pub facts: Vec<Fact>,
}

impl Findings {
    pub fn read(
        &mut self,
        store: &Store,
        from: &Contribution,
        path: &ZonePath,
        revision: &Revision,
        checkpoints: &mut RecentCheckpoints,
    ) -> Result<()> {
        let is_merge = from.commit.parents.len() > 1;
        match PathKind::of(path) {
            PathKind::Workstation(agent, WorkFile::Checkpoint) => {
                let new = checkpoints.parse(&agent, &revision.new);
                let old = checkpoints.parse(&agent, &revision.old);
                if old.blockers != new.blockers || is_merge {
                    self.add(FactKind::Blockers, &agent, new.blockers.join("\n"));
                }
                if !is_merge {
                    self.progress(&agent, &old, &new, revision);
                    self.choices(store, from, &agent, &new.checkpoint)?;
                }
            }
            // A merge says nothing new: its sides did.
            _ if is_merge => {}
            PathKind::Workstation(agent, WorkFile::Decisions | WorkFile::OlderDecisions) => {
                // Lines repeat between entries, so only whole appended text can be read alone.
                let entries = revision.new.strip_prefix(&revision.old).unwrap_or(&revision.new);
                let decisions = Decision::all_in(entries, agent.name());
                self.decisions.extend(decisions.into_iter().map(|decision| (agent.clone(), decision)));
            }

            PathKind::Workstation(agent, WorkFile::Tasks) => self.tasks(&agent, revision),
            PathKind::Workstation(agent, WorkFile::Completed) => {
                for item in
                    markdown::prose(head(&revision.added)).filter_map(|(_, line)| markdown::item(line))
                {
                    self.finished(&agent, without_labels(item.text));
                }
            }
            PathKind::Workstation(agent, WorkFile::Commitments) => self.promises(&agent, revision),
            PathKind::Room { .. } if revision.old.is_empty() => self.document(from, path, revision),
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, kind: FactKind, agent: &Agent, text: impl Into<String>) -> &mut Fact {
        self.facts.push_mut(Fact { kind, agent: Some(agent.clone()), text: text.into(), detail: None })
    }

    /// One commit may tick a task, log it and checkpoint it: the fullest wording stands for all.
    fn finished(&mut self, agent: &Agent, what: &str) {
        let same = |fact: &&mut Fact| {
            fact.kind == FactKind::Finished
                && fact.agent.as_ref() == Some(agent)
                && (fact.text.split(" | ").any(|part| part == what)
                    || what.split(" | ").any(|part| part == fact.text))
        };
        match self.facts.iter_mut().rev().take(50).find(same) {
            Some(fact) if fact.text.len() < what.len() => what.clone_into(&mut fact.text),
            None if !markdown::says_nothing(what) => drop(self.add(FactKind::Finished, agent, what)),
            _ => {}
        }
    }

    fn progress(
        &mut self,
        agent: &Agent,
        old: &ParsedCheckpoint,
        new: &ParsedCheckpoint,
        revision: &Revision,
    ) {
        for item in fresh(&old.completed, &new.completed) {
            self.finished(agent, item);
        }
        let dropped = fresh(&new.blockers, &old.blockers);
        if dropped.is_empty() {
            return;
        }
        // A question that was reworded, or that the new text speaks to, did not just vanish.
        let mut said = Answers::default();
        markdown::items(head(&revision.added)).iter().for_each(|item| said.add(item));
        for question in dropped.into_iter().filter(|question| !said.speak_to(question)) {
            self.add(FactKind::Dropped, agent, question);
        }
    }

    /// Adopted history and plain git leave decisions in a checkpoint that `decisions.md` never got.
    fn choices(&mut self, store: &Store, from: &Contribution, agent: &Agent, new: &Checkpoint) -> Result<()> {
        let mut unrecorded = if from.action.kind == Kind::Checkpoint { Vec::new() } else { new.decisions() };
        if !unrecorded.is_empty() {
            let tree = store.snapshot(Some(from.commit.id))?;
            let recorded = decisions::like(&tree, agent, unrecorded.iter().map(|choice| choice.key()))?;
            let recorded: HashSet<String> = recorded.iter().map(|decision| decision.key()).collect();
            unrecorded.retain(|choice| !recorded.contains(&choice.key()));
        }
        if !(unrecorded.is_empty() && from.action.decisions.is_empty()) {
            self.add(FactKind::Listed, agent, new.files().join("\n"));
        }
        let decision =
            |choice| (agent.decisions_owner(), Decision::new(agent.name(), choice, from.commit.time));
        self.decisions.extend(unrecorded.into_iter().map(decision));
        Ok(())
    }

    fn tasks(&mut self, agent: &Agent, revision: &Revision) {
        let were_open: HashSet<String> =
            tasks::open(head(&revision.old)).into_iter().map(|task| task.text).collect();
        for task in
            tasks::open(head(&revision.added)).into_iter().filter(|task| !were_open.contains(&task.text))
        {
            self.add(FactKind::Task, agent, task.text);
        }
        for item in markdown::prose(head(&revision.added))
            .filter_map(|(_, line)| markdown::item(line))
            .filter(|item| item.checked == Some(true))
        {
            self.finished(agent, item.text);
        }
    }

    fn promises(&mut self, agent: &Agent, revision: &Revision) {
        let known: HashSet<String> =
            promises::parse(head(&revision.old)).into_iter().map(|promise| promise.id).collect();
        for promise in promises::parse(head(&revision.added)) {
            if promise.state == promises::State::Done {
                self.finished(agent, &format!("kept a promise: {}", promise.text));
            } else if promise.state == promises::State::Open && !known.contains(&promise.id) {
                self.add(FactKind::Promised, agent, promise.text).detail = promise.to;
            }
        }
    }

    fn document(&mut self, from: &Contribution, path: &ZonePath, revision: &Revision) {
        // Most documents are neither replies nor handoffs, and reading a header is what costs.
        let words = text::fold(&format!("{} {}", path.file_name(), head(&revision.new)));
        if words.is_ascii() && !words.contains("reply") && !words.contains("handoff") {
            return;
        }
        let document =
            DocumentFile::parse(path.file_name(), head(&revision.new).as_bytes(), *from.commit.time.offset());
        let (kind, text, detail) = match document.reply_to {
            Some(_) => (FactKind::Reply, format!("{}\n{}", document.subject, document.body), None),
            None if document.kind.eq_ignore_ascii_case("handoff") => {
                (FactKind::Handoff, document.subject, Some(format!("{path}\n{}", head(&revision.new))))
            }
            None => return,
        };
        self.facts.push(Fact { kind, agent: from.action.actor.agent().cloned(), text, detail });
    }
}

/// An entry of the log of finished work, without the date and the task's id that may lead it.
fn without_labels(mut entry: &str) -> &str {
    let is_label = |part: &str| {
        let is_id = part.len() <= 12 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id || time::parse_day(part).is_some()
    };
    while let Some((_, rest)) = entry.split_once(" | ").filter(|(first, _)| is_label(first)) {
        entry = rest;
    }
    entry
}

/// The items of `new` that `old` lacks.
fn fresh<'a>(old: &[String], new: &'a [String]) -> Vec<&'a str> {
    let old: HashSet<&String> = old.iter().collect();
    new.iter().filter(|item| !old.contains(item)).map(String::as_str).collect()
}

//! Saving a checkpoint, with the bookkeeping that goes with it.

use std::collections::HashSet;
use std::str::FromStr;

use anyhow::Result;
use serde::Serialize;

use super::tasks::completed_file;
use super::{Recovered, decide, promises};
use crate::error::refuse;
use crate::format::checkpoint::Topic;
use crate::format::journal::{self, Entry};
use crate::format::lists::tasks;
use crate::format::{Action, Agent, Checkpoint, Kind, Stamp, Time, WorkFile, text};
use crate::record;
use crate::record::journal::Journal;
use crate::store::{Oid, Snapshot};
use crate::work::Work;
use crate::zone::workdir::Scope;
use crate::zone::{Saved, Workstation, Zone, workstation};

const TASK_COMPLETED: &str = "task_completed";

/// What prompted a checkpoint: one word, such as `idle` or `task_completed`.
#[derive(Clone, Debug)]
pub struct CheckpointTrigger(String);

impl CheckpointTrigger {
    /// A direct edit of the file.
    pub fn edit() -> Self {
        Self("edit".into())
    }
}

impl Default for CheckpointTrigger {
    fn default() -> Self {
        Self("manual".into())
    }
}

impl FromStr for CheckpointTrigger {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if !plain || !(1..=32).contains(&word.len()) {
            return Err("give one word, such as task_completed, idle, manual or lead_request");
        }
        Ok(Self(word.to_ascii_lowercase()))
    }
}

#[derive(Debug, Serialize)]
pub struct SavedCheckpoint {
    /// A checkpoint goes by the id of its commit. There is none if nothing changed.
    pub id: Option<Oid>,
    pub agent: Agent,
    /// The ids of the decisions that were new.
    pub decisions: Vec<String>,
    /// Headings of the agent's own that the last checkpoint had, and this one has not.
    pub dropped: Vec<String>,
}

impl Zone {
    /// Applies the Markdown sections in `text` to the caller's checkpoint or, with `replace`, to an empty one.
    pub fn checkpoint(
        &self,
        text: &str,
        trigger: &CheckpointTrigger,
        replace: bool,
    ) -> Result<Saved<SavedCheckpoint>> {
        let agent = &self.writer()?;
        // Subjects and lists put several lines on one, where a secret would no longer be recognised.
        let text = self.store.redact_text(text);
        let mut update = Checkpoint::read(text.as_bytes()).map(Checkpoint::sectioned).map_err(|fault| {
            refuse(format!("the checkpoint cannot be read: {fault}"), "mend it and send it again")
        })?;
        let own_journal = std::mem::take(&mut update.part_b);
        if update.sections.iter().all(|section| section.body.is_empty()) {
            return Err(empty());
        }
        let mut stamp = self.stamp(trigger);
        let mut saved = self.write(&Scope::of(agent), |tree| {
            super::decisions::make_room(tree, agent)?;
            let (mut saver, mut last) = (agent.clone(), Workstation::new(tree, agent).recover()?);
            // Opening the catalog of sessions is a good part of this command's time, and only a first checkpoint needs it.
            if last.checkpoint.is_empty() {
                (saver, last) = workstation::last_checkpoint(&Work::open(tree)?, agent)?;
            }
            if !replace {
                stamp.blank = left_blank(&update, &last);
            }
            let mut checkpoint = last.checkpoint;
            copy_decisions_and_promises(
                tree,
                &saver,
                &checkpoint,
                last.stamp.map_or(stamp.at, |last| last.at),
            )?;
            if replace {
                checkpoint = Checkpoint { part_b: checkpoint.part_b, ..Checkpoint::default() };
            }
            let dropped = checkpoint.update(update.clone());
            if checkpoint.sections().next().is_none() {
                return Err(empty());
            }
            tree.put(
                &agent.file(WorkFile::CHECKPOINT),
                text::restored(&checkpoint.render(agent.name(), &stamp)),
            )?;
            self.keep_entries(tree, agent, &own_journal, &checkpoint.part_b)?;
            let action = self.stamp_checkpoint(tree, agent, &update, &stamp)?;
            if trigger.0 == TASK_COMPLETED {
                self.log_completed(tree, agent, &update)?;
            }
            let decisions = action.decisions.clone();
            Ok((action, SavedCheckpoint { id: None, agent: agent.clone(), decisions, dropped }))
        })?;
        saved.value.id = saved.commit;
        Ok(saved)
    }

    pub fn stamp(&self, trigger: &CheckpointTrigger) -> Stamp {
        Stamp { at: self.now, trigger: trigger.0.clone(), code: self.code(), ..Stamp::default() }
    }

    /// Stamps a checkpoint, and copies out of it what must outlive it.
    pub fn stamp_checkpoint(
        &self,
        tree: &mut Snapshot,
        agent: &Agent,
        said: &Checkpoint,
        stamp: &Stamp,
    ) -> Result<Action> {
        let after = Some(last_order(tree, agent)?);
        tree.put(&agent.file(WorkFile::STAMP), Stamp { after, ..stamp.clone() }.render()?)?;
        let mut action = Action::new(agent, Kind::Checkpoint, said.headline().unwrap_or_default());
        action.trigger = Some(stamp.trigger.clone());
        action.code.clone_from(&stamp.code);
        action.decisions = copy_decisions_and_promises(tree, agent, said, stamp.at)?;
        Ok(action)
    }

    /// Adds what a checkpoint reports as completed to the agent's log of finished work.
    fn log_completed(&self, tree: &mut Snapshot, agent: &Agent, said: &Checkpoint) -> Result<()> {
        let path = completed_file(agent);
        let logged = tree.text(&path)?.unwrap_or_default();
        let logged: HashSet<&str> =
            logged.lines().filter_map(|line| Some(line.split_once(" | ")?.1)).collect();
        let items = said
            .items(Topic::Completed)
            .into_iter()
            .filter(|item| !logged.contains(&*self.store.redactor().text(item)));
        let lines: Vec<String> = items.map(|item| format!("- {} | {item}", self.now.date_naive())).collect();
        tree.edit(&path, |file| tasks::append(file, lines))
    }

    /// Moves the new entries of a Part B that came with a checkpoint to the workstation's journal.
    /// The agent wrote them for others, so they stay on the branch.
    fn keep_entries(&self, tree: &mut Snapshot, agent: &Agent, given: &str, stored: &str) -> Result<()> {
        let mut entries = journal::entries(given);
        if entries.is_empty() {
            let body = given.split_once('\n').map_or("", |(_, body)| body.trim());
            entries.extend((!stored.contains(body)).then(|| Entry {
                at: self.now,
                subject: "checkpoint".into(),
                body: body.into(),
            }));
        }
        let stored: HashSet<Entry> = journal::entries(stored).into_iter().collect();
        entries.retain(|entry| !stored.contains(entry));
        let Some(oldest) = entries.iter().map(|entry| entry.at).min() else { return Ok(()) };
        let unmarked = |entry: &Entry| Entry { body: entry.text().into(), ..entry.clone() };
        let kept = Journal::new(tree, agent)?.since(oldest, usize::MAX)?;
        let mut kept: HashSet<String> = kept.iter().map(|entry| unmarked(entry).render()).collect();
        entries = entries.iter().map(unmarked).collect();
        entries.retain(|entry| kept.insert(self.store.redactor().text(&entry.render()).into_owned()));
        entries.sort_by_key(|entry| entry.at);
        let floor = last_order(tree, agent)?;
        record::journal::append(tree, &agent.into(), entries, floor).map(drop)
    }
}

/// The digits of the topics that go on saying what they did, though the agent has since left their headings blank.
fn left_blank(update: &Checkpoint, last: &Recovered) -> String {
    let is_blank = |topic: &Topic| {
        let mut given = update.sections.iter().filter(|section| section.topic == Some(*topic)).peekable();
        let was_blank = last.stamp.as_ref().is_some_and(|stamp| stamp.blank.contains(topic.digit()));
        (given.peek().is_some() || was_blank) && given.all(|section| section.body.is_empty())
    };
    Topic::ALL
        .into_iter()
        .filter(is_blank)
        .filter(|topic| last.checkpoint.on(*topic).is_some())
        .map(Topic::digit)
        .collect()
}

/// Copies a checkpoint's decisions and promises to the files that keep them for good.
/// Returns the ids of the decisions that were new.
///
/// The outgoing checkpoint passes through here too: if it was adopted, or came by plain git, it may
/// hold what is on record nowhere else.
pub fn copy_decisions_and_promises(
    tree: &mut Snapshot,
    agent: &Agent,
    checkpoint: &Checkpoint,
    at: Time,
) -> Result<Vec<String>> {
    if let Some(commitments) = checkpoint.on(Topic::Commitments) {
        promises::record_from_checkpoint(tree, agent, commitments, at)?;
    }
    decide::record(tree, agent, decide::dated(checkpoint, at))
}

fn last_order(tree: &Snapshot, agent: &Agent) -> Result<i64> {
    let work = Work::open(tree)?;
    work.last_order(&work.line_of_agent(agent)?)
}

fn empty() -> anyhow::Error {
    refuse(
        "the checkpoint is empty",
        "give Markdown on standard input or with --file, such as \"## Current Objective\" and a line under it",
    )
}

//! Saving a checkpoint, with the bookkeeping that goes with it.

use std::str::FromStr;

use anyhow::Result;
use serde::Serialize;

use super::workstation::{self, Workstation};
use super::{Saved, Scope, Zone, decide};
use crate::error::refuse;
use crate::model::checkpoint::{Section, Topic};
use crate::model::journal::{self, Entry};
use crate::model::{Action, Agent, Checkpoint, Kind, Stamp, WorkFile};
use crate::store::Snapshot;

/// What prompted a checkpoint: one word, such as `idle` or `task_completed`.
#[derive(Clone, Debug)]
pub struct Trigger(String);

impl Trigger {
    /// A direct edit of the file.
    pub(super) fn edit() -> Self {
        Self("edit".into())
    }
}

impl Default for Trigger {
    fn default() -> Self {
        Self("manual".into())
    }
}

impl FromStr for Trigger {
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
pub struct Checkpointed {
    pub agent: Agent,
    /// The ids of the decisions that were new.
    pub decisions: Vec<String>,
    /// Headings of the agent's own that the last checkpoint had, and this one has not.
    pub dropped: Vec<String>,
}

impl Zone {
    /// Applies `text` to the agent's checkpoint or, with `replace`, to an empty one.
    pub fn checkpoint(
        &self,
        agent: &Agent,
        text: &str,
        trigger: &Trigger,
        replace: bool,
    ) -> Result<Saved<Checkpointed>> {
        let mut update = Checkpoint::read(text.as_bytes()).map_err(|fault| {
            refuse(format!("the checkpoint cannot be read: {fault}"), "mend it and send it again")
        })?;
        let own_journal = std::mem::take(&mut update.part_b);
        if update.sections.is_empty() && !update.intro.is_empty() {
            update.sections.push(Section::standard(Topic::ActiveTask, &std::mem::take(&mut update.intro)));
        }
        if update.sections.iter().all(|section| section.body.is_empty()) {
            return Err(empty());
        }
        let stamp = self.stamp(trigger);
        self.write(&Scope::of(agent), |tree| {
            let last = Workstation::new(tree, agent).recover()?;
            let mut checkpoint = last.checkpoint;
            // A checkpoint that came by plain git has decisions that nobody has recorded yet.
            decide::record(tree, agent, checkpoint.decisions(), last.stamp.map_or(stamp.at, |last| last.at))?;
            if replace {
                checkpoint = Checkpoint { part_b: checkpoint.part_b, ..Checkpoint::default() };
            }
            let dropped = checkpoint.update(update.clone());
            if checkpoint.sections().next().is_none() {
                return Err(empty());
            }
            tree.put(&agent.file(WorkFile::CHECKPOINT), checkpoint.render(agent.name(), &stamp))?;
            self.keep_entries(tree, agent, &own_journal, &checkpoint.part_b)?;
            let action = self.book_checkpoint(tree, agent, &update, &stamp)?;
            let decisions = action.decisions.clone();
            Ok((action, Checkpointed { agent: agent.clone(), decisions, dropped }))
        })
    }

    pub(super) fn stamp(&self, trigger: &Trigger) -> Stamp {
        Stamp { at: self.now, trigger: trigger.0.clone(), code: self.code() }
    }

    /// Stamps a checkpoint, and copies out of it what must outlive it.
    pub(super) fn book_checkpoint(
        &self,
        tree: &mut Snapshot,
        agent: &Agent,
        said: &Checkpoint,
        stamp: &Stamp,
    ) -> Result<Action> {
        tree.put(&agent.file(WorkFile::STAMP), stamp.render()?)?;
        let mut action = Action::new(agent, Kind::Checkpoint, said.headline().unwrap_or_default());
        action.trigger = Some(stamp.trigger.clone());
        action.code.clone_from(&stamp.code);
        action.decisions = decide::record(tree, agent, said.decisions(), stamp.at)?;
        Ok(action)
    }

    /// Moves the new entries of a Part B that came with a checkpoint to the journal.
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
        let stored = journal::entries(stored);
        for entry in entries.iter().filter(|entry| !stored.contains(entry)) {
            let day = tree.text(&journal::path(agent, entry.at))?.unwrap_or_default();
            if !day.contains(self.store.redactor().text(&entry.render()).as_ref()) {
                workstation::append_journal(tree, agent, entry)?;
            }
        }
        Ok(())
    }
}

fn empty() -> anyhow::Error {
    refuse(
        "the checkpoint is empty",
        "give Markdown on standard input or with --file, such as \"## Current Objective\" and a line under it",
    )
}

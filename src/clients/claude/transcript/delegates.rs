//! The subagents and workflows that work for a conversation, and where their transcripts are.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files;
use super::tasks::EndedTask;
use crate::clients::claude::names;
use crate::format::Time;

/// What is known of one that was started.
pub enum Delegate {
    /// The call has not returned, so its id is not known.
    Unnamed {
        since: Option<Time>,
    },
    Subagent {
        id: String,
    },
    Workflow {
        task: String,
        run: String,
    },
}

/// Those that one excerpt speaks of.
pub struct Delegates<'a> {
    parent: &'a Path,
    /// Those that have not ended, each with the index of the step that started it.
    running: Vec<(usize, Delegate)>,
    /// The transcripts that have been given out.
    given: HashSet<PathBuf>,
}

impl<'a> Delegates<'a> {
    pub fn of(parent: &'a Path) -> Self {
        Self { parent, running: Vec::new(), given: HashSet::new() }
    }

    pub fn started(&mut self, step: usize, delegate: Delegate) {
        self.running.push((step, delegate));
    }

    /// The call that this step began has returned.
    pub fn returned(&mut self, step: usize) {
        self.running.retain(|(started, _)| *started != step);
    }

    /// The transcripts of a task that is over. A teammate's edits belong in its own journal.
    pub fn ended(&mut self, task: &EndedTask) -> Vec<PathBuf> {
        let id = &task.ids[0];
        let is_it = |(_, delegate): &mut (usize, Delegate)| match delegate {
            Delegate::Subagent { id: its_id } | Delegate::Workflow { task: its_id, .. } => its_id == id,
            Delegate::Unnamed { .. } => false,
        };
        let known = self.running.extract_if(.., is_it).last();
        let files = match known {
            Some((_, delegate)) => self.transcripts(&delegate),
            None if id.starts_with('a') && names::teammate_in_id(id).is_none() => {
                vec![files::of_subagent(self.parent, id)]
            }
            None if let Some(run) = &task.run => files::of_workflow(self.parent, run),
            None if task.is_workflow() => files::of_workflows(self.parent),
            None => Vec::new(),
        };
        self.given.extend(files.iter().cloned());
        files
    }

    /// The transcripts of those that still run, each with the step that started it. The latest step comes first.
    pub fn take_running(&mut self) -> Vec<(usize, PathBuf)> {
        let mut running = Vec::new();
        for (step, delegate) in std::mem::take(&mut self.running) {
            running.extend(self.transcripts(&delegate).into_iter().map(|file| (step, file)));
        }
        self.given.extend(running.iter().map(|(_, file)| file.clone()));
        running.sort_by(|one, other| other.cmp(one));
        running
    }

    /// The transcripts of those that earlier excerpts started, and that were at work after the last one `ended`.
    pub fn of_earlier_excerpts(&self, ended: impl FnOnce() -> Option<Time>) -> Vec<PathBuf> {
        let mut files = files::of_delegates(self.parent);
        files.retain(|file| !self.given.contains(file));
        if files.is_empty() {
            return files;
        }
        let ended = ended();
        files.retain(|file| files::was_written_since(file, ended));
        files
    }

    fn transcripts(&self, delegate: &Delegate) -> Vec<PathBuf> {
        match delegate {
            Delegate::Unnamed { since } => files::of_subagents_since(self.parent, *since),
            Delegate::Subagent { id } => vec![files::of_subagent(self.parent, id)],
            Delegate::Workflow { run, .. } => files::of_workflow(self.parent, run),
        }
    }
}

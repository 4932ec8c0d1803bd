//! Why a file of code is as it is.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::causes::{Cause, EditPeriods, Link, names};
use super::credit::{CodeEvidence, Confidence, Credit};
use super::line::TracedLine;
use super::origin::{self, CodeOrigin};
use crate::audit::History;
use crate::audit::index::steps::JournalStep;
use crate::format::{Agent, Time, time};

#[derive(Debug, Serialize)]
pub struct TracedFile {
    pub file: String,
    /// Those that name the file come first, then the newest.
    pub causes: Vec<Cause>,
    /// How many more the limit left out.
    pub omitted: usize,
    /// The agents that were recorded editing it, the latest first.
    pub editors: Vec<FileEditor>,
    /// The requests that led to its edits, the latest first.
    pub origins: Vec<CodeOrigin>,
    /// Whether the limit left out earlier ones.
    pub more_origins: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<TracedLine>,
}

#[derive(Debug, Serialize)]
pub struct FileEditor {
    pub agent: Agent,
    pub edits: usize,
    pub last: Time,
}

impl History<'_> {
    /// `file` is a file or a folder, from the project's root.
    pub fn why(&self, file: &str, limit: usize) -> Result<TracedFile> {
        let (mut causes, editors, mut origins) = self.ask_with_work(|index, work| {
            let name = file.rsplit('/').next().unwrap_or(file);
            let mut edits = index.steps("kind = 'edit' AND instr(text, ?) ORDER BY time, place", [name])?;
            edits.retain(|edit| names(&edit.text, file));
            let causes = self.causes(index, file, &EditPeriods::around(index, work, &edits)?)?;
            let editors = editors(&edits);
            let credits = edits
                .into_iter()
                .rev()
                .map(|edit| Credit::new(edit, Confidence::Certain, CodeEvidence::Recorded));
            Ok((causes, editors, origin::gather(index, work, credits, limit.saturating_add(1))?))
        })?;
        causes
            .sort_by_key(|cause| (cause.link != Link::Named, cause.kind != "decision", Reverse(cause.time)));
        let (omitted, more_origins) = (causes.len().saturating_sub(limit), origins.len() > limit);
        causes.truncate(limit);
        origins.truncate(limit);
        self.complete(&mut causes)?;
        Ok(TracedFile { file: file.to_owned(), causes, omitted, editors, origins, more_origins, line: None })
    }
}

fn editors(edits: &[JournalStep]) -> Vec<FileEditor> {
    let mut tally: BTreeMap<&Agent, (usize, i64)> = BTreeMap::new();
    for (agent, time) in edits.iter().filter_map(|edit| Some((edit.agent.as_ref()?, edit.time))) {
        let (count, last) = tally.entry(agent).or_default();
        (*count, *last) = (*count + 1, time);
    }
    let editor = |(agent, (edits, last)): (&Agent, _)| FileEditor {
        agent: agent.clone(),
        edits,
        last: time::of_seconds(last),
    };
    let mut editors: Vec<FileEditor> = tally.into_iter().map(editor).collect();
    editors.sort_by_key(|editor| Reverse(editor.last));
    editors
}

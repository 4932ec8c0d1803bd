//! What a brief says of the code: what changed under its reader, and what of its work is not here.

use std::fs;

use anyhow::Result;
use chrono::TimeDelta;

use super::missing::MissingWork;
use crate::format::journal::digest::{Digest, EditedFile, Whereabouts};
use crate::format::journal::fingerprint;
use crate::format::worktree::{self, Worktree};
use crate::format::{Agent, Decision, Stamp, Time, text, time};
use crate::record;
use crate::store::{Commit, Oid, Snapshot};
use crate::work::{Among, LineOfWork, RecordedSession, Work};

/// How many of the newest files and decisions are looked into, and how many files a line names.
const MOST_CHECKED: usize = 30;
const MOST_NAMED: usize = 8;

/// How many of the lines of work that ran since are looked through.
const MOST_OTHERS: usize = 20;

/// Older edits that are missing have more likely been rewritten than lost.
const STILL_FRESH: TimeDelta = TimeDelta::days(7);

pub struct CodeState<'a, 's> {
    work: &'a Work<'a, 's>,
    tree: &'a Snapshot<'s>,
    /// The newest first.
    files: Vec<&'a EditedFile>,
    last: Option<Whereabouts>,
    head: Option<Oid>,
}

impl<'a, 's> CodeState<'a, 's> {
    pub fn new(work: &'a Work<'a, 's>, digest: &'a Digest, stamp: Option<&Stamp>) -> Self {
        let tree = work.zone();
        let mut last = digest.last.clone();
        if let Some(stamp) = stamp {
            let known = last.unwrap_or_default();
            let [older, newer] = if stamp.at >= known.at {
                [known.code, stamp.code.clone()]
            } else {
                [stamp.code.clone(), known.code]
            };
            last = Some(Whereabouts { at: stamp.at.max(known.at), code: newer.or(older), ..known });
        }
        let in_project = |file: &&EditedFile| {
            let climbs = file.path.split(['/', '\\']).any(|part| part == "..");
            !file.path.starts_with('/') && !file.path.contains(':') && !climbs
        };
        let files = digest.files.iter().rev().filter(in_project).take(MOST_CHECKED).collect();
        Self { work, tree, files, last, head: tree.store().code_head() }
    }

    pub fn paths(&self) -> Vec<&'a str> {
        self.files.iter().map(|file| file.path.as_str()).collect()
    }

    /// The commits to `paths` that this checkout has gained since the last work.
    pub fn commits(&self, paths: &[&str]) -> Vec<String> {
        let (store, Some(last)) = (self.tree.store(), &self.last) else { return Vec::new() };
        let then = self.commit(last);
        if paths.is_empty() || (then.is_some() && then == self.head) {
            return Vec::new();
        }
        let fork = then.zip(self.head).and_then(|(then, head)| store.fork_point(then, head).ok()?);
        let blob = |commit: Option<Oid>, path: &str| store.code_file(commit?, path).map(|file| file.blob);
        let paths: Vec<&str> = paths
            .iter()
            .copied()
            .filter(|path| fork.is_none() || blob(fork, path) != blob(self.head, path))
            .collect();
        let is_new = |commit: &Commit| fork.map_or(commit.time > last.at, |fork| commit.id != fork);
        let mut lines = Vec::new();
        for commit in store.code_line().take_while(|commit| !paths.is_empty() && is_new(commit)) {
            let touched = paths
                .iter()
                .filter(|path| blob(Some(commit.id), path) != blob(commit.parents.first().copied(), path));
            let touched: Vec<&str> = touched.copied().collect();
            if !touched.is_empty() {
                let subject = text::cut(commit.message.lines().next().unwrap_or_default(), 80);
                let line = format!(
                    "- Commit {} by {} changed {}: {subject}",
                    commit.id.short(),
                    commit.author,
                    text::some_of(&touched, MOST_NAMED)
                );
                lines.push(text::one_line(&line));
            }
        }
        lines
    }

    /// The edits to `paths` that other agents and sessions have made since the last work.
    pub fn edits<'g>(
        &self,
        paths: &[&str],
        own: &LineOfWork,
        agents: impl Iterator<Item = &'g Agent>,
    ) -> Result<Vec<String>> {
        let Some(last) = self.last.as_ref().filter(|_| !paths.is_empty()) else { return Ok(Vec::new()) };
        let mut others = Vec::new();
        for agent in agents {
            others.push((self.work.line_of_agent(agent)?, agent.to_string()));
        }
        for outline in self.work.recent(Among::Since(last.at), MOST_OTHERS, RecordedSession::is_plain)? {
            let whose = self
                .work
                .other_person_of(&outline.last)?
                .map(|name| format!("{name}'s "))
                .unwrap_or_default();
            others.push((outline.line.clone(), format!("{whose}session {}", outline.name())));
        }
        let mut lines = Vec::new();
        for (line, other) in others.iter().filter(|(line, _)| line != own) {
            let entries = self.work.entries_since(line, last.at, 100)?;
            let steps: Vec<_> = entries.iter().flat_map(|entry| entry.lines()).collect();
            let edited: Vec<&str> = paths
                .iter()
                .copied()
                .filter(|path| steps.iter().any(|step| step.edited() == Some(path)))
                .collect();
            lines.extend(
                (!edited.is_empty())
                    .then(|| format!("- {other} has edited {}", text::some_of(&edited, MOST_NAMED))),
            );
        }
        Ok(lines)
    }

    /// The decisions that name a file which has since been removed, or has lost most of its lines.
    pub fn outdated(&self, decisions: &[Decision]) -> Vec<String> {
        let store = self.tree.store();
        let line = std::cell::OnceCell::<Vec<Commit>>::new();
        let then = |at: Time| {
            line.get_or_init(|| store.code_line().collect())
                .iter()
                .find(|commit| commit.time <= at)
                .map(|it| it.id)
        };
        let fate = |decision: &Decision, path: &str| {
            let old = store.code_file(then(decision.at)?, path)?.blob;
            let Some(new) = store.code_file(self.head?, path) else { return Some("removed") };
            let (old, new) =
                (new.blob != old).then(|| store.blob(old).ok().zip(store.blob(new.blob).ok()))??;
            let (old, new) = (text::decode(&old), text::decode(&new));
            let new: std::collections::HashSet<&str> = new.lines().map(str::trim).collect();
            let old: Vec<&str> = old.lines().map(str::trim).filter(|line| line.len() > 2).collect();
            (2 * old.iter().filter(|line| new.contains(*line)).count() < old.len()).then_some("rewritten")
        };
        let warning = |decision: &Decision| {
            let (path, fate) = decision.files().find_map(|path| Some((path, fate(decision, path)?)))?;
            Some(format!(
                "- {path} has been {fate} since decision {}, which may no longer hold",
                text::abbreviate(&decision.id)
            ))
        };
        decisions.iter().rev().take(MOST_CHECKED).filter_map(warning).collect()
    }

    /// Where the work was done, and what of it this checkout lacks.
    pub fn code(&self) -> Result<Vec<String>> {
        let (store, Some(last)) = (self.tree.store(), &self.last) else { return Ok(Vec::new()) };
        let state = self.state(last)?;
        let place = last.place.as_deref().or(state.as_ref().map(|state| state.place.as_str()));
        let branch = last.branch.as_deref().or(state.as_ref().and_then(|state| state.branch.as_deref()));
        let (here, own_place) = (store.code_branch(), store.place());
        let machine = place
            .filter(|place| worktree::clone_of(place) != worktree::clone_of(&own_place))
            .map(worktree::machine_of);
        let mut lines = Vec::new();
        if let Some(code) = last.code.as_deref().filter(|_| {
            self.commit(last).is_none_or(|commit| machine.is_some() && !self.is_checked_out(commit))
        }) {
            let how = if self.commit(last).is_none() {
                "this clone lacks. Fetch it before you go on"
            } else {
                "this checkout does not have"
            };
            lines.push(format!("Warning: you were on code commit {}, which {how}.", text::abbreviate(code)));
        }
        let mut missing: Vec<&str> = self
            .files
            .iter()
            .filter(|file| self.lacks(file, last, &own_place))
            .map(|it| it.path.as_str())
            .collect();
        for (path, blob) in
            state.iter().filter(|state| state.place != own_place).flat_map(|state| &state.uncommitted)
        {
            let is_here = self.read(path).map_or(blob.is_empty(), |file| {
                !blob.is_empty() && store.hash(&file).to_string().starts_with(blob)
            });
            missing.retain(|known| known != path);
            missing.extend((!is_here).then_some(path.as_str()));
        }
        if !missing.is_empty() {
            lines.push(format!(
                "Warning: uncommitted changes are not here: {}.",
                text::one_line(&text::some_of(&missing, MOST_NAMED))
            ));
        }
        if let Some(place) = place.filter(|_| !lines.is_empty()) {
            let commit = last.code.as_deref().and_then(|code| code.parse().ok());
            // Here, the worktree may have changed since it last said anything.
            let state = state.as_ref().filter(|state| state.place != own_place);
            let lost = MissingWork { place, commit, paths: &missing, edited: &self.files, state };
            lines.extend(lost.in_a_snapshot(store));
        }
        if let Some(branch) = branch.filter(|branch| !lines.is_empty() || here.as_deref() != Some(branch)) {
            let machine = machine.map(|machine| format!(" on {machine}")).unwrap_or_default();
            let here = here
                .filter(|here| here != branch)
                .map(|here| format!("; this checkout is on `{here}`"))
                .unwrap_or_default();
            lines.insert(
                0,
                text::one_line(&format!(
                    "You worked on the branch `{branch}`{machine}, until {}{here}.",
                    time::minute(last.at)
                )),
            );
        }
        Ok(lines)
    }

    fn commit(&self, whereabouts: &Whereabouts) -> Option<Oid> {
        whereabouts.code.as_deref()?.parse().ok().filter(|&commit| self.tree.store().has_commit(commit))
    }

    fn is_checked_out(&self, commit: Oid) -> bool {
        self.head.is_some_and(|head| {
            head == commit
                || self.tree.store().fork_point(head, commit).is_ok_and(|fork| fork == Some(commit))
        })
    }

    /// What the worktree last said of itself. A checkpoint knows it only by its commit.
    fn state(&self, last: &Whereabouts) -> Result<Option<Worktree>> {
        // Format 2 kept these on the branch.
        for tree in [&record::snapshot(self.tree.store())?, self.tree] {
            let paths = match &last.place {
                Some(place) => Vec::from_iter(Worktree::path(place).ok()),
                None => tree.list(&Worktree::folder())?.into_iter().map(|entry| entry.path).collect(),
            };
            for path in paths {
                let state = tree.text(&path)?.and_then(|file| Worktree::parse(&file));
                if let Some(state) = state.filter(|state| last.place.is_some() || state.head == last.code) {
                    return Ok(Some(state));
                }
            }
        }
        Ok(None)
    }

    /// Whether the file has none of the lines that its last edit added, and no later commit explains that.
    fn lacks(&self, file: &EditedFile, last: &Whereabouts, own_place: &str) -> bool {
        let store = self.tree.store();
        let blob = |commit: Option<Oid>| store.code_file(commit?, &file.path).map(|file| file.blob);
        let then = self.commit(&file.last);
        if last.at - file.last.at > STILL_FRESH
            || (then.is_some_and(|then| self.is_checked_out(then)) && blob(then) != blob(self.head))
        {
            return false;
        }
        // Where it was made, an edit is gone only if the file is back as it was committed.
        let elsewhere = file.last.place.as_deref().is_some_and(|place| place != own_place);
        self.read(&file.path).map_or(elsewhere, |content| {
            let has_a_line = text::decode(&content)
                .lines()
                .filter_map(fingerprint)
                .any(|print| file.added.contains(&print));
            !file.added.is_empty()
                && !has_a_line
                && (elsewhere || Some(store.hash(&content)) == blob(self.head))
        })
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let file = self.tree.store().location().worktree().join(path);
        file.is_file().then(|| fs::read(file).ok())?
    }
}

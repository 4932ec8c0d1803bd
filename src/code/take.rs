//! A round: finding what has changed since the last snapshots, and taking new ones of that.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;

use super::capture::capture;
use super::{keep, ledger, plain, restore, setting};
use crate::format::{Time, text, worktree};
use crate::store::{
    CodeFile, CodeRefs, CodeSnapshot, CodeStore, Edits, End, InventoryEntry, Label, LeftOut, Oid, Store,
    UnpushedCommits, WorktreeStatus,
};

/// Takes a snapshot of each worktree, branch and entry of the stash that has changed, since an agent can work
/// in any. Returns what the snapshots lack.
pub fn take(project: &Store, now: Time) -> Result<Vec<String>> {
    plain::take_over_local(project, now)?;
    let mut code = CodeStore::lock(project)?;
    let survey = Survey::of(&code)?;
    let mut new = Vec::new();
    for draft in &survey.changed {
        code.last_order += 1;
        let label = Label { order: code.last_order, ..draft.label.clone() };
        let entry = InventoryEntry { bases: survey.unpushed.behind(draft.head, &[]).1, ..Default::default() };
        new.push(code.add_snapshot(label, draft.head, draft.trees, entry, now)?);
    }
    code.copy_in(&new)?;
    let mut ends = HashMap::new();
    for old in code.snapshots.iter().filter(|it| survey.outdated.contains(&it.id)) {
        ends.insert(old.id, survey.end_of(&code, old, &new, now)?);
    }
    for snapshot in &mut code.snapshots {
        snapshot.entry.ended = ends.remove(&snapshot.id).or(snapshot.entry.ended.take());
    }
    code.snapshots.extend(new);
    keep::save_and_tidy(&mut code, now)?;
    Ok(survey.troubles)
}

/// A snapshot that is yet to be taken.
pub struct PendingSnapshot {
    pub label: Label,
    pub head: Option<Oid>,
    /// Those of the index and of the disk.
    pub trees: [Oid; 2],
}

/// How the clone differs from its latest snapshots.
pub struct Survey {
    pub clone_name: String,
    pub changed: Vec<PendingSnapshot>,
    /// The latest snapshots whose source has changed or is gone.
    outdated: HashSet<Oid>,
    pub troubles: Vec<String>,
    refs: CodeRefs,
    unpushed: UnpushedCommits,
    /// The unpushed commits that a branch, a worktree or the stash still leads to.
    in_use: HashSet<Oid>,
}

impl Survey {
    pub fn of(code: &CodeStore) -> Result<Self> {
        let project = code.project;
        let clone_name = worktree::clone_of(&project.place()).to_owned();
        let latest = code.snapshots.iter().filter(|it| it.is_latest() && it.clone_name() == clone_name);
        let latest: HashMap<String, &CodeSnapshot> = latest.map(|it| (it.source(), it)).collect();
        let status_of = |worktree: Store| (worktree.code_status(), worktree);
        let worktrees = Vec::from_iter(project.code_worktrees().into_iter().map(status_of));
        let statuses = || worktrees.iter().filter_map(|(status, _)| status.as_ref().ok());

        let refs = project.code_refs()?;
        let mut tips = Vec::from_iter(statuses().filter_map(|status| status.head));
        tips.extend(refs.branches.values().chain(refs.stash.iter().map(|(id, _)| id)));
        let unpushed =
            code.unpushed(tips.clone(), latest.values().copied(), ledger::pushed(project, &refs))?;
        let mut survey = Self {
            clone_name,
            changed: Vec::new(),
            outdated: latest.values().map(|it| it.id).collect(),
            troubles: Vec::new(),
            in_use: unpushed.behind(tips, &[]).0.into_iter().collect(),
            refs,
            unpushed,
        };
        let mut drafts =
            survey.drafts_of_refs(code, &statuses().filter_map(|it| it.branch.as_deref()).collect())?;
        let tops = HashSet::from_iter(project.location().worktrees());
        for (status, worktree) in worktrees {
            let label = Label { place: worktree.place(), ..Label::default() };
            let last = latest.get(&label.source(None)).copied();
            match status
                .and_then(|status| PendingSnapshot::of_worktree(code, &worktree, &status, label, last, &tops))
            {
                Ok(draft) => drafts.push(draft),
                Err(error) => {
                    let top = worktree.location().worktree().display();
                    survey.troubles.push(format!("no snapshot of {top}: {error:#}"));
                    survey.outdated.retain(|&id| last.is_none_or(|last| last.id != id));
                }
            }
        }
        let mut left_out = Vec::new();
        for mut draft in drafts {
            draft.label.left_out.extend(survey.only_in_lfs(code, &draft)?);
            left_out.extend(draft.label.left_out.iter().map(|it| format!("{} ({})", it.path, it.why)));
            match latest.get(&draft.label.source(draft.head)) {
                Some(last) if survey.still_holds(code, last, &draft)? => {
                    survey.outdated.remove(&last.id);
                }
                _ => survey.changed.push(draft),
            }
        }
        if !left_out.is_empty() {
            survey.troubles.push(format!("snapshots leave out {}", text::some_of(&left_out, 5)));
        }
        Ok(survey)
    }

    /// The branches with unpushed commits that are not `checked_out`, and the entries of the stash.
    fn drafts_of_refs(&self, code: &CodeStore, checked_out: &HashSet<&str>) -> Result<Vec<PendingSnapshot>> {
        let draft = |name: &str, head: Oid, label: Label| {
            let label = Label { place: format!("{}/{name}", self.clone_name), ..label };
            Ok(PendingSnapshot { label, head: Some(head), trees: [code.objects().commit(head)?.tree; 2] })
        };
        let branches = (self.refs.branches.iter())
            .filter(|(name, tip)| self.unpushed.contains(**tip) && !checked_out.contains(name.as_str()))
            .map(|(name, &tip)| {
                draft(Label::BRANCHES, tip, Label { branch: Some(name.clone()), ..Label::default() })
            });
        // One commit may be on the stash twice.
        let mut seen = HashSet::new();
        let stash = (self.refs.stash.iter().filter(|(id, _)| seen.insert(*id))).map(|(id, message)| {
            draft(Label::STASH, *id, Label { stash: Some(message.clone()), ..Label::default() })
        });
        branches.chain(stash).collect()
    }

    /// A remote that deletes a branch can take a snapshot's base with it. The next one then starts further down.
    fn still_holds(&self, code: &CodeStore, last: &CodeSnapshot, draft: &PendingSnapshot) -> Result<bool> {
        Ok(last.head == draft.head
            && last.label == Label { order: last.order, ..draft.label.clone() }
            && code.trees(last)? == draft.trees
            && !last.entry.bases.iter().any(|&base| self.unpushed.contains(base)))
    }

    pub fn has_work(&self, code: &CodeStore, head: Option<Oid>, trees: [Oid; 2]) -> Result<bool> {
        let committed = code.edited_tree(head, &Edits::new())?;
        Ok(trees != [committed; 2] || head.is_some_and(|head| self.unpushed.contains(head)))
    }

    /// The files of unpushed commits that reach a remote as mere pointers, since it is a hook that uploads the rest.
    fn only_in_lfs(&self, code: &CodeStore, draft: &PendingSnapshot) -> Result<Vec<LeftOut>> {
        let project = code.project;
        let uses_lfs = |head: &Oid| {
            let attributes =
                project.code_file(*head, ".gitattributes").and_then(|it| project.blob(it.blob).ok());
            attributes.is_some_and(|file| String::from_utf8_lossy(&file).contains("filter=lfs"))
        };
        let leaves = setting::remote(project)?.is_some();
        let Some(head) = draft.head.filter(|head| leaves && self.unpushed.contains(*head) && uses_lfs(head))
        else {
            return Ok(Vec::new());
        };
        let is_pointer = |file: CodeFile| {
            project.blob_size(file.blob).is_ok_and(|size| size < 1_024)
                && project
                    .blob(file.blob)
                    .is_ok_and(|content| content.starts_with(b"version https://git-lfs."))
        };
        let base = code.newest(&self.unpushed.behind([head], &[]).1);
        let pointers =
            project.code_edits(base, head)?.into_iter().filter(|(_, file)| file.is_some_and(is_pointer));
        Ok(pointers.map(|(path, _)| LeftOut { path, why: "only Git LFS has its content".into() }).collect())
    }

    fn end_of(&self, code: &CodeStore, old: &CodeSnapshot, new: &[CodeSnapshot], now: Time) -> Result<End> {
        let successor = new.iter().find(|it| it.source() == old.source());
        let is_abandoned = |head: Oid| self.unpushed.contains(head) && !self.in_use.contains(&head);
        let loss = if old.head.is_some_and(is_abandoned) || !code.missing_bases(old).is_empty() {
            Some(old.id.short())
        } else {
            // Its files may have gone into a commit on its branch, or into the stash.
            let mut elsewhere =
                Vec::from_iter(old.branch.as_ref().and_then(|it| self.refs.branches.get(it).copied()));
            for stash in new.iter().filter_map(CodeSnapshot::stash_commit) {
                elsewhere.extend(code.objects().commit(stash)?.parents.into_iter().skip(1).chain([stash]));
            }
            keep::lost_files(code, old, successor, &elsewhere)?
        };
        Ok(End { at: now, by: successor.map(|it| it.order), loss })
    }
}

impl PendingSnapshot {
    fn of_worktree(
        code: &CodeStore,
        worktree: &Store,
        status: &WorktreeStatus,
        label: Label,
        last: Option<&CodeSnapshot>,
        tops: &HashSet<PathBuf>,
    ) -> Result<Self> {
        let stored = last.map(|last| code.edits(last)).transpose()?.unwrap_or_default();
        let found = capture(code, worktree.location().worktree(), status, &stored, tops);
        let trees =
            [code.edited_tree(status.head, &found.staged)?, code.edited_tree(status.head, &found.on_disk)?];
        let label = Label {
            branch: status.branch.clone(),
            left_out: found.left_out,
            private: found.private,
            built_on: restore::restored_into(code.project, &label.place),
            ..label
        };
        Ok(Self { label, head: status.head, trees })
    }
}

//! Edits that agents made with their own tools, and the commits that they become.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::workdir::{Edit, SaveWarning, Scope, Workdir};
use super::workstation::checkpoint::{CheckpointTrigger, copy_decisions_and_promises};
use super::{Directory, Workstation, Zone};
use crate::format::document::{self, DocumentFile};
use crate::format::lists::{promises, tasks};
use crate::format::{Action, Actor, Checkpoint, Kind, PathKind, Settings, WorkFile, ZonePath, journal, text};
use crate::store::{Oid, Snapshot, Transaction};

/// What became of the pending edits.
#[derive(Default)]
pub(super) struct EditReport {
    pub saved: Vec<ZonePath>,
    pub skipped: Vec<anyhow::Error>,
    warnings: Vec<(ZonePath, SaveWarning)>,
}

impl EditReport {
    pub fn report(&self, zone: &Zone) {
        for fault in &self.skipped {
            zone.notice_fault("not saved", fault);
        }
        for (path, warning) in &self.warnings {
            zone.notice(format!("{path} {}", warning.to_string().replace("FILE", path.as_str())));
        }
    }
}

/// The edits of one commit. A checkpoint is an action of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EditGroup {
    actor: Actor,
    is_checkpoint: bool,
}

impl Zone {
    /// The tip with the unsaved edits in `scope` on top. Nothing is committed.
    pub fn present(&self, scope: &Scope) -> Result<Snapshot<'_>> {
        Ok(self.present_and_unsaved(scope)?.0)
    }

    /// The files in `scope` that hold unsaved edits.
    pub fn unsaved(&self, scope: &Scope) -> Result<Vec<ZonePath>> {
        Ok(self.present_and_unsaved(scope)?.1)
    }

    /// [`Zone::present`] and [`Zone::unsaved`], for the price of one scan.
    pub fn present_and_unsaved(&self, scope: &Scope) -> Result<(Snapshot<'_>, Vec<ZonePath>)> {
        let mut tree = self.snapshot()?;
        let mut outcome = EditReport::default();
        if let Some(mut workdir) = self.workdir() {
            for (group, edits) in self.pending(&tree, &mut workdir, scope, &mut outcome)? {
                self.stage(&mut tree, &mut workdir, group, &edits, &mut outcome)?;
            }
            workdir.remember_unchanged();
            outcome.warnings.clear();
            outcome.report(self);
            self.store.take_redactions();
        }
        outcome.saved.sort();
        Ok((tree, outcome.saved))
    }

    /// Commits the pending edits in `scope`, each in its owner's name.
    pub(super) fn commit_edits(
        &self,
        tx: &mut Transaction,
        workdir: &mut Workdir,
        scope: &Scope,
    ) -> Result<EditReport> {
        let mut outcome = EditReport::default();
        for (group, edits) in self.pending(tx, workdir, scope, &mut outcome)? {
            let action = self.stage(tx, workdir, group, &edits, &mut outcome)?;
            self.commit(tx, action)?;
        }
        outcome.saved.sort();
        Ok(outcome)
    }

    fn pending(
        &self,
        tip: &Snapshot,
        workdir: &mut Workdir,
        scope: &Scope,
        outcome: &mut EditReport,
    ) -> Result<BTreeMap<EditGroup, Vec<Edit>>> {
        let scan = workdir.scan(tip, scope)?;
        outcome.skipped.extend(scan.skipped);
        let mut groups: BTreeMap<EditGroup, Vec<Edit>> = BTreeMap::new();
        if scan.edits.is_empty() {
            return Ok(groups);
        }
        let directory = Directory::read(tip)?;
        let caller = self.caller.as_deref().and_then(|name| directory.find(name, None).ok());
        for edit in scan.edits {
            let (owner, is_checkpoint) = match PathKind::of(&edit.target) {
                PathKind::Workstation(agent, file) => {
                    (Some(agent), file == WorkFile::Checkpoint && edit.moved_from.is_none())
                }
                PathKind::Room { team, .. }
                    if edit.moved_from.is_none() && tip.blob_id(&edit.target)?.is_none() =>
                {
                    let document =
                        DocumentFile::parse(edit.target.file_name(), &edit.content, *self.now.offset());
                    (directory.find(&document.from, team.as_ref()).ok(), false)
                }
                PathKind::Settings => {
                    let file = text::decode(&edit.content);
                    Settings::refuse_newer(&file)?;
                    if let Err(fault) = Settings::parse(&file) {
                        outcome.skipped.push(fault);
                        continue;
                    }
                    (None, false)
                }
                _ => (None, false),
            };
            let actor = owner.or_else(|| caller.clone()).map_or(Actor::User, Actor::Agent);
            groups.entry(EditGroup { actor, is_checkpoint }).or_default().push(edit);
        }
        Ok(groups)
    }

    /// Puts one author's edits into the tree, and says what they amount to.
    fn stage(
        &self,
        tree: &mut Snapshot,
        workdir: &mut Workdir,
        group: EditGroup,
        edits: &[Edit],
        outcome: &mut EditReport,
    ) -> Result<Action> {
        let mut action = Action::new(group.actor.clone(), Kind::Edit, "");
        let mut names = Vec::new();
        let own_dir = group.actor.agent().map(|agent| agent.dir());
        if let Some(agent) = group.actor.agent()
            && group.is_checkpoint
        {
            let last = Workstation::new(tree, agent).recover()?;
            copy_decisions_and_promises(
                tree,
                agent,
                &last.checkpoint,
                last.stamp.map_or(self.now, |stamp| stamp.at),
            )?;
        }
        for edit in edits {
            let before = tree.blob_id(&edit.target)?;
            match workdir.apply(edit, tree) {
                Ok(warning) => outcome.warnings.extend(warning.map(|it| (edit.target.clone(), it))),
                Err(fault) => outcome.skipped.push(fault),
            }
            if let Some(before) = before {
                self.restore_dropped_entries(tree, &edit.target, before)?;
            }
            if tree.blob_id(&edit.target)? != before {
                names.push(
                    own_dir.as_ref().and_then(|dir| edit.target.below(dir)).unwrap_or(edit.target.as_str()),
                );
                action.moved.extend(edit.moved_from.clone().map(|from| (from, edit.target.clone())));
                if let PathKind::Room { .. } = PathKind::of(&edit.target) {
                    action.documents.push(document::id(edit.target.file_name()));
                }
                outcome.saved.push(edit.target.clone());
            }
        }
        action.summary = if names.len() > 3 { text::count(names.len(), "file") } else { names.join(", ") };
        if let Some(agent) = group.actor.agent()
            && group.is_checkpoint
            && !names.is_empty()
        {
            let file = tree.read(&agent.file(WorkFile::CHECKPOINT))?.unwrap_or_default();
            if let Some(checkpoint) = Checkpoint::read(&file).ok().filter(|checkpoint| !checkpoint.is_empty())
            {
                return self.stamp_checkpoint(
                    tree,
                    agent,
                    &checkpoint,
                    &self.stamp(&CheckpointTrigger::edit()),
                );
            }
        }
        Ok(action)
    }

    /// Puts back the decisions and open promises that an edit of their file left out.
    fn restore_dropped_entries(&self, tree: &mut Snapshot, path: &ZonePath, before: Oid) -> Result<()> {
        let PathKind::Workstation(_, role @ (WorkFile::Decisions | WorkFile::Commitments)) =
            PathKind::of(path)
        else {
            return Ok(());
        };
        let (old, new) = (self.store.blob(before)?, tree.text(path)?.unwrap_or_default());
        let old = text::decode(&old);
        let lost: Vec<String> = if role == WorkFile::Decisions {
            let kept: HashSet<_> = journal::entries(&new).into_iter().map(|entry| entry.subject).collect();
            journal::entries(&old)
                .iter()
                .filter(|entry| !kept.contains(&entry.subject))
                .map(journal::Entry::render)
                .collect()
        } else {
            let kept: HashSet<_> = promises::parse(&new).iter().map(promises::Promise::gist).collect();
            let open =
                promises::parse(&old).into_iter().filter(|promise| promise.state == promises::State::Open);
            open.filter(|promise| !kept.contains(&promise.gist())).map(|promise| promise.render()).collect()
        };
        if lost.is_empty() {
            return Ok(());
        }
        self.notice(format!("{path}: put back what the edit left out; only `atwz decide --supersedes` and `atwz promise` end those"));
        tree.edit(path, |file| tasks::append(file, [lost.join("\n").trim_end().to_owned()]))
    }
}

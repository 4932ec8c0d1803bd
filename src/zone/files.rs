//! Saving, removing and restoring files as such.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::workdir::{Scope, Unsavable};
use super::{Saved, Zone};
use crate::error::refuse;
use crate::format::{Action, Actor, Agent, Kind, PathKind, WorkFile, ZonePath, text};
use crate::store::{Oid, Snapshot};

/// The files that a command changed.
#[derive(Debug, Serialize)]
pub struct ChangedFiles {
    pub files: Vec<ZonePath>,
}

/// What to restore.
pub enum RestoreTarget {
    Agent(Agent),
    Path(ZonePath),
}

impl Zone {
    /// Commits the pending edits in `scope`. A file that cannot be saved is left with a notice.
    pub fn save(&self, scope: &Scope) -> Result<Saved<ChangedFiles>> {
        self.save_unless(scope, |_| false)
    }

    /// Like [`Zone::save`], but a file that cannot be saved stops them all. A symlink is not a file.
    pub fn save_all_or_none(&self, scope: &Scope) -> Result<Saved<ChangedFiles>> {
        self.save_unless(scope, |fault| !fault.is::<Unsavable>())
    }

    fn save_unless(&self, scope: &Scope, stops: fn(&anyhow::Error) -> bool) -> Result<Saved<ChangedFiles>> {
        self.in_transaction(|tx, workdir| {
            let before = tx.head();
            let mut outcome =
                workdir.map(|workdir| self.commit_edits(tx, workdir, scope)).transpose()?.unwrap_or_default();
            if let Some(fault) = outcome.skipped.iter().position(stops) {
                return Err(outcome.skipped.swap_remove(fault));
            }
            outcome.report(self);
            Ok(Saved {
                value: ChangedFiles { files: outcome.saved },
                commit: tx.head().filter(|&head| Some(head) != before),
            })
        })
    }

    /// Deletes files and folders. Their history stays.
    pub fn remove(&self, paths: &[ZonePath]) -> Result<Saved<ChangedFiles>> {
        let actor = self.actor()?;
        self.write(&Scope::Trees(paths.to_vec()), |tree| {
            let mut files = Vec::new();
            for path in paths {
                let found = files_at(tree, path)?;
                if found.is_empty() {
                    return Err(refuse(
                        format!("{path} is not in the zone"),
                        "give a path from the zone's root, as in billing/notes.md",
                    ));
                }
                files.extend(found.into_keys());
            }
            if files.iter().any(|file| PathKind::of(file) == PathKind::Settings) {
                return Err(refuse(
                    "atwz.yaml cannot be removed: it marks the branch as a zone",
                    "edit it instead",
                ));
            }
            check_ownership(&actor, &files)?;
            let homes = tree.homes()?;
            paths.iter().try_for_each(|path| tree.remove(path))?;
            // A later agent with one of their names must not get their documents.
            for (agent, former) in homes.agents().map(|agent| (agent, agent)).chain(homes.former()) {
                if !tree.is_dir(&agent.dir())? {
                    let name = former.name();
                    tree.put(&PathKind::departed(name), format!("{}\n", text::fold(name.as_str())))?;
                }
            }
            let names: Vec<&str> = paths.iter().map(ZonePath::as_str).collect();
            Ok((Action::new(actor, Kind::Remove, names.join(", ")), ChangedFiles { files }))
        })
    }

    /// Who `agent` was in `past`, before any promotion or change of name.
    pub fn as_it_was(&self, agent: &Agent, past: &Snapshot) -> Result<Agent> {
        self.snapshot()?.homes()?.predecessor(agent, &past.homes()?).cloned().ok_or_else(|| {
            refuse(
                format!("{agent} did not exist then"),
                format!("find a later time with `atwz log {agent}`"),
            )
        })
    }

    /// Makes a workstation's files, or one path's, what they were in `past`, as a new commit.
    ///
    /// Nothing is deleted, and append-only files and promises are never rewound.
    pub fn restore(&self, target: &RestoreTarget, past: &Snapshot) -> Result<Saved<ChangedFiles>> {
        let actor = self.actor()?;
        let (path, label) = match target {
            RestoreTarget::Agent(agent) => (agent.dir(), agent.to_string()),
            RestoreTarget::Path(path) => (path.clone(), path.to_string()),
        };
        let when = past.commit().map(|commit| commit.short().to_string()).unwrap_or_default();
        self.write(&Scope::Trees(vec![path.clone()]), |tree| {
            let mut wanted = as_they_were(tree, past, &path)?;
            if wanted.is_empty() {
                return Err(refuse(
                    format!("{label} did not exist then"),
                    "find a later time with `atwz log`",
                ));
            }
            if let Some(owner) = Agent::of_dir(&path) {
                wanted.retain(|file, _| PathKind::owner(file).as_ref() == Some(&owner));
            }
            let mut files = Vec::new();
            for (file, blob) in wanted {
                let current = tree.blob_id(&file)?;
                match PathKind::of(&file) {
                    _ if current == Some(blob) => continue,
                    PathKind::Workstation(_, role) if current.is_some() && role.is_append_only() => {
                        if file == path {
                            return Err(refuse(
                                format!("{path} is append-only, so it is never rewound"),
                                format!("read it as it was with `atwz show {path} --at {when}`"),
                            ));
                        }
                        continue;
                    }
                    PathKind::Workstation(_, WorkFile::Commitments) if current.is_some() && file != path => {
                        continue;
                    }
                    // Old content passes the entrance again: plain git may have put a secret in it.
                    _ => tree.put(&file, self.store.blob(blob)?)?,
                };
                files.push(file);
            }
            check_ownership(&actor, &files)?;
            let summary = format!("{label} as of {when} ({})", text::count(files.len(), "file"));
            Ok((Action::new(actor, Kind::Restore, summary), ChangedFiles { files }))
        })
    }
}

/// The files at `path` in `past`, under today's names. A checkpoint brings its stamp.
fn as_they_were(tree: &Snapshot, past: &Snapshot, path: &ZonePath) -> Result<BTreeMap<ZonePath, Oid>> {
    let (now, earlier) = (tree.homes()?, past.homes()?);
    let owner = path.ancestors().filter_map(|dir| Agent::of_dir(&dir)).find(|agent| now.contains(agent));
    let then = match owner {
        Some(agent) => now.predecessor(&agent, &earlier).and_then(|old| path.moved(&agent.dir(), &old.dir())),
        None => Some(path.clone()),
    };
    let Some(then) = then else { return Ok(BTreeMap::new()) };
    let renamed = |(file, blob): (ZonePath, Oid)| Some((file.moved(&then, path)?, blob));
    let mut files: BTreeMap<_, _> = files_at(past, &then)?.into_iter().filter_map(renamed).collect();
    if let PathKind::Workstation(agent, WorkFile::Checkpoint) = PathKind::of(path)
        && !files.is_empty()
    {
        let stamp = past.blob_id(&then.parent().join(WorkFile::STAMP))?;
        files.extend(stamp.map(|stamp| (agent.file(WorkFile::STAMP), stamp)));
    }
    Ok(files)
}

fn files_at(tree: &Snapshot, path: &ZonePath) -> Result<BTreeMap<ZonePath, Oid>> {
    Ok(tree.files(path)?.into_iter().chain(tree.blob_id(path)?.map(|blob| (path.clone(), blob))).collect())
}

fn check_ownership(actor: &Actor, files: &[ZonePath]) -> Result<()> {
    let Some(agent) = actor.agent() else { return Ok(()) };
    let Some(file) = files.iter().find(|file| PathKind::owner(file).as_ref() != Some(agent)) else {
        return Ok(());
    };
    let owner = PathKind::owner(file).map(|owner| format!("{owner} or ")).unwrap_or_default();
    Err(refuse(
        format!("{agent} cannot change {file}: an agent writes only in its own workstation"),
        format!("ask {owner}the user to do it"),
    ))
}

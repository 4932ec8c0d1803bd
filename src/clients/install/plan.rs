//! The writes that an installation or a removal needs, and carrying them out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use serde::Serialize;

use super::project::{Project, read};
use crate::os::disk::{self, Durability, Replacement};

#[derive(Default)]
pub struct Plan {
    /// In the order of writing. None is a write of what a file already holds.
    pub changes: Vec<FileChange>,
    /// What the user should know about things that were left as they are.
    pub notes: Vec<String>,
    /// Written before any change, and deleted after the last, so a kill never loses a former file.
    backups: Vec<(PathBuf, Option<Vec<u8>>)>,
    spent_backups: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct FileChange {
    /// Relative to the project's root.
    pub path: String,
    /// `created`, `updated` or `removed`.
    pub change: &'static str,
    #[serde(skip)]
    pub summary: String,
    #[serde(skip)]
    target: PathBuf,
    #[serde(skip)]
    content: Option<Vec<u8>>,
}

impl Plan {
    /// Makes `file` hold `content`, or removes it.
    pub fn write(
        &mut self,
        project: &Project,
        file: &str,
        content: Option<Vec<u8>>,
        summary: &str,
    ) -> Result<()> {
        if project.read(file)? == content {
            return Ok(());
        }
        let target = project.target(file)?;
        let change = match content {
            None => "removed",
            Some(_) if target.exists() => "updated",
            Some(_) => "created",
        };
        self.changes.push(FileChange { path: file.into(), change, summary: summary.into(), target, content });
        Ok(())
    }

    /// What the file at `target` will hold after the changes so far.
    pub(super) fn planned_content(&self, target: &Path) -> Result<Vec<u8>> {
        let content = match self.changes.iter().find(|change| change.target == target) {
            Some(change) => change.content.clone(),
            None => read(target)?,
        };
        Ok(content.unwrap_or_default())
    }

    /// Makes a file of git's own, which may lie outside the project, hold `content`.
    pub(super) fn write_to(&mut self, target: &Path, path: String, content: Vec<u8>, summary: &str) {
        self.changes.retain(|change| change.target != target);
        let (target, content) = (target.to_owned(), Some(content));
        self.changes.push(FileChange { path, change: "updated", summary: summary.into(), target, content });
    }

    /// Creates a file in another worktree or, with no content, removes it.
    pub fn write_elsewhere(&mut self, target: PathBuf, content: Option<Vec<u8>>, summary: &str) {
        let (path, change) =
            (target.display().to_string(), if content.is_some() { "created" } else { "removed" });
        self.changes.push(FileChange { path, change, summary: summary.into(), target, content });
    }

    /// Remembers what `file` holds, or that it does not exist, before our first change to it.
    pub fn back_up(&mut self, project: &Project, file: &str, content: Option<&[u8]>) -> Result<()> {
        if let Some(path) = project.backups.as_ref().map(|folder| folder.join(file))
            && read(&path)?.as_deref() != content
        {
            self.backups.push((path, content.map(<[u8]>::to_vec)));
        }
        Ok(())
    }

    /// What `file` held before installation. The copy is deleted once the plan is carried out.
    pub fn take_backup(&mut self, project: &Project, file: &str) -> Result<Option<Vec<u8>>> {
        let Some(folder) = &project.backups else { return Ok(None) };
        let path = folder.join(file);
        let content = read(&path)?;
        self.spent_backups.extend(content.is_some().then_some(path));
        Ok(content)
    }

    pub fn apply(&self, project: &Project) -> Result<()> {
        let backups = self.backups.iter().map(|(path, content)| (path, content, true));
        let changes = self.changes.iter().map(|change| (&change.target, &change.content, false));
        let spent = self.spent_backups.iter().map(|path| (path, &None, true));
        for (path, content, private) in backups.chain(changes).chain(spent) {
            match content {
                Some(content) => replace(path, content, private),
                None => remove(path, project.root()),
            }
            .with_context(|| {
                format!("cannot write {}; mend that and run the command again", path.display())
            })?;
        }
        Ok(())
    }
}

/// A copy of someone's settings may hold keys, so it is `private`.
fn replace(path: &Path, content: &[u8], private: bool) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let replacement =
        if private { Replacement::exclusive(path, 0o600) } else { Replacement::keeping_permissions(path) };
    replacement?.finish(content, Durability::Synced)
}

/// Removes the file, and the folders that this leaves empty.
fn remove(path: &Path, root: &Path) -> io::Result<()> {
    disk::remove(path)?;
    for folder in path.ancestors().skip(1) {
        if folder == root || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

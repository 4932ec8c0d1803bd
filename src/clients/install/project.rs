//! The worktree that is installed into, and reading its files.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::refuse;
use crate::format::text;
use crate::os;
use crate::state::LocalFile;
use crate::store::Location;

pub struct Project {
    root: PathBuf,
    /// Where each file is kept as it was before installation. A project with no store has none yet.
    pub backups: Option<PathBuf>,
    /// Git's `info/exclude`, where there is a repository.
    pub exclude: Option<PathBuf>,
    /// The tops of the worktrees that share that file with this one.
    pub other_worktrees: Vec<PathBuf>,
}

impl Project {
    /// The worktree that holds `dir`: a client reads its settings there, not in the main one.
    pub fn find(dir: &Path) -> Result<Self> {
        let dir = os::real_path(dir).with_context(|| format!("cannot open {}", dir.display()))?;
        let Some(location) = Location::find(&dir) else {
            return Ok(Self { root: dir, backups: None, exclude: None, other_worktrees: Vec::new() });
        };
        let root = location.worktree().to_owned();
        let worktree = root.strip_prefix(location.project_root()).unwrap_or(&root).to_string_lossy();
        Ok(Self {
            backups: Some(location.file(LocalFile::BeforeInstall).join(text::short_id(&[&worktree]))),
            exclude: (!location.is_private()).then(|| location.common_dir().join("info/exclude")),
            other_worktrees: location.worktrees().into_iter().filter(|top| *top != root).collect(),
            root,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Keeps other installers out until it is dropped, where the file system can lock a folder.
    pub fn lock(&self) -> Option<File> {
        os::handle_of(&self.root).ok().filter(|folder| folder.lock().is_ok())
    }

    pub fn has(&self, file: &str) -> bool {
        self.root.join(file).exists()
    }

    pub fn has_backup(&self, file: &str) -> bool {
        self.backups.as_ref().is_some_and(|folder| folder.join(file).exists())
    }

    pub fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        read(&self.root.join(file))
    }

    /// The names in a folder, sorted. A folder that cannot be listed holds nothing of ours.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    /// Where a write to `file` lands. A link is followed, as when CLAUDE.md points to AGENTS.md,
    /// but not out of the project: there it could be the user's settings for every project.
    pub fn target(&self, file: &str) -> Result<PathBuf> {
        let path = self.root.join(file);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&self.root);
        match os::real_path(existing) {
            Ok(mut real) if real.starts_with(&self.root) => {
                real.extend(path.strip_prefix(existing)?);
                Ok(real)
            }
            _ => Err(refuse(
                format!("{} is a link that leads nowhere, or out of the project", existing.display()),
                "replace the link with a copy, then run the command again",
            )),
        }
    }
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(refuse(
            format!("cannot read {}: {error}", path.display()),
            "make it readable or move it away, then run the command again",
        )),
    }
}

//! Gives a file that a session edited its path in the repository, whichever worktree it was in.
//!
//! That worktree may be gone by now, and the whole project may have moved.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::os;
use crate::store::Location;

pub struct Worktrees<'a> {
    location: &'a Location,
    tops: OnceCell<Vec<PathBuf>>,
    /// The top that was found for each folder, as the folder spells it.
    found: HashMap<PathBuf, Option<PathBuf>>,
}

impl<'a> Worktrees<'a> {
    pub fn of(location: &'a Location) -> Self {
        Self { location, tops: OnceCell::new(), found: HashMap::new() }
    }

    /// The top of this project's worktree that holds the folder.
    pub fn top_of(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(top) = self.found.get(folder) {
            return top.clone();
        }
        let top = folder.ancestors().find(|dir| self.is_top(dir));
        let top = top.map(|top| removed_worktree_in(top, folder).unwrap_or(top).to_owned());
        self.found.insert(folder.to_owned(), top.clone());
        top
    }

    /// The top that the path of `file` is to be relative to, for a session that was in the folder `cwd`.
    pub fn top_for_file(&mut self, file: &Path, cwd: &Path) -> Option<PathBuf> {
        self.top_of(file.parent()?).or_else(|| self.vanished_top(file, cwd))
    }

    fn is_top(&self, dir: &Path) -> bool {
        if dir == self.location.project_root() || dir == self.location.worktree() {
            return true;
        }
        let tops = || self.tops.get_or_init(|| self.location.worktrees());
        if dir.is_absolute() && dir.join(".git").exists() {
            os::real_path(dir).is_ok_and(|real| tops().contains(&real))
        } else {
            !dir.exists() && tops().iter().any(|top| top == dir)
        }
    }

    /// Of the folders around `file` that are gone, the one that stood for the project.
    fn vanished_top(&self, file: &Path, cwd: &Path) -> Option<PathBuf> {
        let root = self.location.project_root();
        let name = root.file_name()?.to_string_lossy();
        let was_ours = |dir: &&Path| {
            cwd.starts_with(dir) || dir.file_name().is_some_and(|it| it.to_string_lossy().starts_with(&*name))
        };
        let gone = file.ancestors().skip(1).take_while(|dir| dir.is_absolute() && !dir.exists());
        let gone: Vec<&Path> = gone.filter(was_ours).collect();
        let has_file = |dir: &&&Path| file.strip_prefix(dir).is_ok_and(|path| root.join(path).exists());
        let top = gone.iter().rev().find(has_file).or(gone.first())?;
        Some(removed_worktree_in(top, file.parent()?).unwrap_or(top).to_owned())
    }
}

/// A worktree that lay inside another, as in `.claude/worktrees/NAME`, and that git no longer knows.
fn removed_worktree_in<'p>(top: &Path, folder: &'p Path) -> Option<&'p Path> {
    let holds_worktrees =
        |dir: &Path| dir != top && dir.file_name().is_some_and(|it| it == "worktrees" || it == ".worktrees");
    let mut inside = folder.ancestors().take_while(|dir| *dir != top);
    inside.find(|dir| dir.parent().is_some_and(holds_worktrees) && !dir.exists())
}

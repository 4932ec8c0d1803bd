//! Finding the repository that holds a folder's zone, in a handful of `stat` calls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::LocalFile;
use super::files::Visibility;
use crate::error::refuse;
use crate::format::{ZONE_DIR, text};
use crate::os::{self, disk};

/// The bare repository that stands in where there is no git repository.
pub const PRIVATE_DIR: &str = ".atwz";

/// Proves that a private repository was made here. git refuses to check out a path named `.git`,
/// so a clone cannot bring one along, with a configuration that runs a stranger's commands.
pub const PRIVATE_MARK: &str = "info/.git";

const STATE_DIR: &str = "atwz";

/// Where a zone's repository, state folder and working copy are. All paths are absolute.
///
/// A project usually keeps its zone in its own git repository. One that has none gets a *private*
/// repository, `.atwz/`. The record and the snapshots of code are in *bare* ones, inside the state folder.
#[derive(Clone, Debug)]
pub struct Location {
    worktree: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    project_root: PathBuf,
    private: bool,
}

impl Location {
    /// The nearest git or private repository at or above `dir`.
    pub fn find(dir: &Path) -> Option<Self> {
        let dir = os::real_path(dir).ok()?;
        let mut unproven = None;
        for folder in dir.ancestors() {
            let private = folder.join(PRIVATE_DIR);
            if private.join("HEAD").is_file() {
                if private.join(PRIVATE_MARK).is_file() {
                    return Some(Self::private(folder));
                }
                unproven.get_or_insert(folder);
            }
            if let Some((git_dir, common_dir)) = git_dirs(folder) {
                return Some(Self {
                    project_root: main_worktree(folder, &git_dir, &common_dir),
                    worktree: folder.to_owned(),
                    git_dir,
                    common_dir,
                    private: false,
                });
            }
        }
        unproven.map(Self::private)
    }

    fn private(root: &Path) -> Self {
        Self {
            worktree: root.to_owned(),
            git_dir: root.join(PRIVATE_DIR),
            common_dir: root.join(PRIVATE_DIR),
            project_root: root.to_owned(),
            private: true,
        }
    }

    pub fn objects_dir(&self) -> PathBuf {
        self.common_dir.join("objects")
    }

    /// The state folder. It exists after the first write.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join(STATE_DIR)
    }

    /// The path of an entry of the state folder.
    pub fn file(&self, entry: LocalFile) -> PathBuf {
        let (state, name) = (self.state_dir(), entry.name());
        match entry.visibility() {
            Visibility::Shared => state.join(name),
            Visibility::Owner => match os::user_unless_owner(&state.join(name)) {
                Some(user) => state.join(format!("{user}-{name}")),
                None => state.join(name),
            },
            Visibility::Private => self.file(LocalFile::Private).join(name),
        }
    }

    /// The text of a file of the state folder. A missing one is empty.
    pub fn read(&self, entry: LocalFile) -> anyhow::Result<String> {
        let file = self.file(entry);
        match fs::read(&file) {
            Ok(bytes) => Ok(text::decode(&bytes).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(refuse(
                format!("cannot read {}: {error}", file.display()),
                "make it a readable file, or delete it",
            )),
        }
    }

    /// The path of one of the files whose names start with that of `entry`.
    pub fn file_for(&self, entry: LocalFile, key: &str) -> PathBuf {
        self.file(entry).with_file_name(format!("{}{key}", entry.name()))
    }

    /// The folder [`LocalFile::Private`], made if need be.
    pub fn created_private_dir(&self) -> io::Result<PathBuf> {
        let dir = self.file(LocalFile::Private);
        os::create_private_dir(&dir).map(|()| dir)
    }

    /// A bare repository of atwz's own, which has no project around it.
    pub fn bare(dir: &Path) -> Self {
        let dir = dir.to_owned();
        Self {
            worktree: dir.clone(),
            git_dir: dir.clone(),
            common_dir: dir.clone(),
            project_root: dir,
            private: true,
        }
    }

    /// Whether this is such a repository. It holds no object and no setting of the user's.
    pub fn is_bare(&self) -> bool {
        self.worktree == self.git_dir
    }

    /// Where the record is, or will be.
    pub fn of_record(&self) -> Self {
        Self::bare(&self.file(LocalFile::Record))
    }

    /// Where the snapshots of code are, or will be.
    pub fn of_code(&self) -> Self {
        Self::bare(&self.file(LocalFile::Code))
    }

    /// The main worktree, which holds the working copy.
    pub fn project_root(&self) -> &Path {
        &self.project_root
    }

    /// The working copy.
    pub fn zone_dir(&self) -> PathBuf {
        self.project_root.join(ZONE_DIR)
    }

    /// The top of the worktree that the search started in, which may be a linked one.
    pub fn worktree(&self) -> &Path {
        &self.worktree
    }

    /// The tops of the project's worktrees, with those that were deleted and not yet pruned.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|entry| {
            let top = entry.path().join(read_path(&entry.path().join("gitdir"), "")?.parent()?);
            Some(os::real_path(&top).unwrap_or(top))
        });
        let tops: BTreeSet<PathBuf> =
            linked.chain([self.project_root.clone(), self.worktree.clone()]).collect();
        tops.into_iter().collect()
    }

    /// The git directory that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Whether the branch lives in `.atwz/`, outside any git repository.
    pub fn is_private(&self) -> bool {
        self.private
    }

    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git directory of the worktree that holds the working copy.
    pub fn project_git_dir(&self) -> Option<PathBuf> {
        if self.project_root == self.worktree {
            return Some(self.git_dir.clone());
        }
        git_dirs(&self.project_root).map(|(git_dir, _)| git_dir)
    }

    /// The git directory of a project that got one only after its private repository.
    pub fn repository_around(&self) -> Option<PathBuf> {
        self.private.then(|| git_dirs(&self.project_root))?.map(|(_, common_dir)| common_dir)
    }

    /// Lets the other worktrees of a bare repository or a submodule find the working copy.
    pub fn record_home(&self) -> io::Result<()> {
        if self.private || self.common_dir == self.project_root.join(".git") {
            return Ok(());
        }
        let file = self.file(LocalFile::Home);
        if read_path(&file, "").as_deref() == Some(&self.project_root) {
            return Ok(());
        }
        disk::replace(&file, self.project_root.as_os_str().as_encoded_bytes())
    }
}

/// The git directory and the common one, if `folder` is the top of a worktree.
fn git_dirs(folder: &Path) -> Option<(PathBuf, PathBuf)> {
    let dot_git = folder.join(".git");
    if dot_git.join("HEAD").is_file() {
        return Some((dot_git.clone(), dot_git));
    }
    let git_dir = folder.join(read_path(&dot_git, "gitdir: ")?);
    let git_dir = os::real_path(&git_dir).ok()?;
    let common_dir = match read_path(&git_dir.join("commondir"), "") {
        Some(path) => os::real_path(&git_dir.join(path)).ok()?,
        None => git_dir.clone(),
    };
    Some((git_dir, common_dir))
}

fn main_worktree(worktree: &Path, git_dir: &Path, common_dir: &Path) -> PathBuf {
    if let Some(parent) = common_dir.parent()
        && common_dir.ends_with(".git")
        && (parent == worktree || git_dir != common_dir)
    {
        return parent.to_owned();
    }
    read_path(&common_dir.join(STATE_DIR).join(LocalFile::Home.name()), "")
        .filter(|home| git_dirs(home).is_some_and(|(_, common)| common == common_dir))
        .unwrap_or_else(|| worktree.to_owned())
}

/// The path that follows `prefix` in a one-line file.
fn read_path(file: &Path, prefix: &str) -> Option<PathBuf> {
    let content = fs::read(file).ok()?;
    let path = content.strip_prefix(prefix.as_bytes())?.trim_ascii_end();
    Some(os::path_from_bytes(path))
}

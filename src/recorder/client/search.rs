//! Sorts the sessions that a client keeps into this project's, other projects', and those of folders that are gone.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use crate::format::Time;
use crate::os;

/// What the start of a transcript says of its session.
#[derive(Clone, Default)]
pub struct Header {
    pub session: String,
    /// The folder that it ran in.
    pub folder: PathBuf,
    /// Any commit of its project, and the URL of that project's remote.
    pub commit: Option<String>,
    pub remote: Option<String>,
}

/// Stands for one transcript as it is now, and changes when that does.
pub type TranscriptStamp = u64;

#[derive(Clone)]
pub struct FoundTranscript {
    pub header: Header,
    pub path: PathBuf,
    /// When it was made or, where the system does not say, last written to.
    pub created: Time,
    pub modified: Time,
    pub stamp: TranscriptStamp,
}

#[derive(Clone, Copy, PartialEq)]
enum Ownership {
    Ours,
    Anothers,
    /// Its folder is gone, so the project may have had that name once.
    Unclear,
}

/// One search through the transcripts of one client.
pub struct Search<'a> {
    worktrees: &'a [PathBuf],
    /// The transcripts that an earlier search has dealt with.
    settled: &'a HashSet<TranscriptStamp>,
    folders: HashMap<PathBuf, Ownership>,
    pub ours: Vec<FoundTranscript>,
    /// Those that ran in folders which are gone.
    pub strays: Vec<FoundTranscript>,
    /// The stamps of those that need nothing more.
    pub dismissed: Vec<TranscriptStamp>,
    /// For each file that could not be read, its path and the cause.
    pub failures: Vec<String>,
}

impl<'a> Search<'a> {
    /// `worktrees` are the tops of the project's worktrees, and any folders that it is known to have had.
    pub fn new(worktrees: &'a [PathBuf], settled: &'a HashSet<TranscriptStamp>) -> Self {
        Self {
            worktrees,
            settled,
            folders: HashMap::new(),
            ours: Vec::new(),
            strays: Vec::new(),
            dismissed: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub fn worktrees(&self) -> &'a [PathBuf] {
        self.worktrees
    }

    /// Offers a file. `header` gives `None` for one that is no session of its own.
    pub fn file(&mut self, path: &Path, header: impl FnOnce() -> io::Result<Option<Header>>) {
        let times = path.metadata().and_then(|file| Ok((file.len(), file.modified()?, file.created().ok())));
        let (length, modified, created) = match times {
            Ok(times) => times,
            Err(error) => return self.unreadable(path, error),
        };
        let stamp = stamp_of((path.as_os_str(), length, modified));
        if self.dismiss_if_settled(stamp) {
            return;
        }
        match header() {
            Ok(Some(header)) => {
                let created = created.map_or(modified, |created| created.min(modified));
                let [created, modified] = [created, modified].map(|at| DateTime::<Utc>::from(at).into());
                self.sort(FoundTranscript { header, path: path.to_owned(), created, modified, stamp });
            }
            Ok(None) => self.dismissed.push(stamp),
            Err(error) => self.unreadable(path, error),
        }
    }

    /// Offers a session in a database.
    pub fn row(&mut self, database: &Path, header: Header, modified: Time) {
        let stamp = stamp_of((database, &header.session, modified));
        // Nothing says that a database keeps a session's time up to date, so ours are always looked at.
        if self.ownership(&header.folder) == Ownership::Ours || !self.dismiss_if_settled(stamp) {
            self.sort(FoundTranscript {
                header,
                path: database.to_owned(),
                created: modified,
                modified,
                stamp,
            });
        }
    }

    pub fn unreadable(&mut self, path: &Path, error: impl Display) {
        self.failures.push(format!("cannot read {}: {error}", path.display()));
    }

    /// Whether sessions that ran in this folder may be the project's, with no commit or remote to show for it.
    pub fn may_own(&mut self, folder: &Path) -> bool {
        match self.ownership(folder) {
            Ownership::Ours => true,
            Ownership::Anothers => false,
            Ownership::Unclear => is_akin(self.worktrees, folder),
        }
    }

    fn dismiss_if_settled(&mut self, stamp: TranscriptStamp) -> bool {
        let is_settled = self.settled.contains(&stamp);
        if is_settled {
            self.dismissed.push(stamp);
        }
        is_settled
    }

    fn sort(&mut self, found: FoundTranscript) {
        match self.ownership(&found.header.folder) {
            Ownership::Ours => self.ours.push(found),
            Ownership::Anothers => self.dismissed.push(found.stamp),
            Ownership::Unclear => self.strays.push(found),
        }
    }

    /// A repository that lies in a worktree is another project.
    fn ownership(&mut self, folder: &Path) -> Ownership {
        if let Some(known) = self.folders.get(folder) {
            return *known;
        }
        let is_top = |dir: &Path| self.worktrees.iter().any(|top| top == dir);
        let real = resolved(folder);
        let ownership = match real.ancestors().find(|dir| is_top(dir) || dir.join(".git").exists()) {
            _ if !folder.is_absolute() => Ownership::Anothers,
            Some(top) if is_top(top) => Ownership::Ours,
            _ if real.exists() => Ownership::Anothers,
            _ => Ownership::Unclear,
        };
        self.folders.insert(folder.to_owned(), ownership);
        ownership
    }
}

/// Another build of atwz may hash otherwise, and then only opens every transcript once more.
fn stamp_of(facts: impl Hash) -> TranscriptStamp {
    let mut hasher = DefaultHasher::new();
    facts.hash(&mut hasher);
    hasher.finish()
}

/// The path with no links in it, as far as it still exists.
pub fn resolved(folder: &Path) -> PathBuf {
    let through = |dir: &Path| Some(os::real_path(dir).ok()?.join(folder.strip_prefix(dir).ok()?));
    folder.ancestors().find_map(through).unwrap_or_else(|| folder.to_owned())
}

/// Whether a folder that is gone lay beside one of the worktrees, or had such a one's name in its path.
pub fn is_akin(worktrees: &[PathBuf], folder: &Path) -> bool {
    let outermost_gone = folder.ancestors().take_while(|dir| !dir.exists()).last().unwrap_or(folder);
    let beside = outermost_gone.parent().map(resolved);
    worktrees.iter().any(|top| {
        let has_name = top.file_name().is_some_and(|name| folder.iter().any(|part| part == name));
        has_name || top.parent() == beside.as_deref()
    })
}

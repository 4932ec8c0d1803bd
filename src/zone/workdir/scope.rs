//! Which part of the working copy a command looks at.

use crate::format::{Agent, PathKind, SessionDir, WorkFile, ZonePath};

#[derive(Clone, Debug)]
pub enum Scope {
    All,
    /// All but archives, journals, sessions and people's lines of work, which grow without end.
    Live,
    /// These files and folders, but for archives and journals below them.
    /// A lead's folder means only what the lead owns.
    Paths(Vec<ZonePath>),
    /// These files, and everything below these folders.
    Trees(Vec<ZonePath>),
    /// A file that an agent's tool has just written. Such tools refuse to write what they have not read.
    Written(ZonePath),
}

impl Scope {
    /// One agent's own files.
    pub fn of(agent: &Agent) -> Self {
        Self::Paths(vec![agent.dir()])
    }

    pub fn starts(&self) -> Vec<ZonePath> {
        match self {
            Self::All | Self::Live => vec![ZonePath::root()],
            Self::Paths(paths) | Self::Trees(paths) => paths.clone(),
            Self::Written(path) => vec![path.clone()],
        }
    }

    /// Whether a walk that began at `start` goes on to `path`.
    pub fn reaches(&self, start: &ZonePath, path: &ZonePath, is_dir: bool) -> bool {
        if matches!(self, Self::All | Self::Trees(_)) {
            return true;
        }
        let keeps_growing = Agent::of_dir(&path.parent()).is_some_and(|owner| match path.file_name() {
            WorkFile::JOURNAL | WorkFile::OLDER_DECISIONS => true,
            name => name == Agent::LINES && owner.is_person(),
        });
        let is_month = path.parent() == SessionDir::root() && SessionDir::is_month(path.file_name());
        if is_dir
            && (keeps_growing || is_month || (PathKind::is_archived(path) && !PathKind::is_archived(start)))
        {
            return false;
        }
        match Agent::of_dir(start).filter(Agent::is_lead) {
            Some(lead) if is_dir => path.child("file").is_ok_and(|file| PathKind::owner(&file) == Some(lead)),
            Some(lead) => PathKind::owner(path) == Some(lead),
            None => true,
        }
    }
}

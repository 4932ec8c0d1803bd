//! Whose a journal is, and the names of its pages.

use chrono::DateTime;

use crate::format::{Agent, PathKind, SessionDir, SessionFile, WorkFile, ZonePath};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Agent(Agent),
    /// A session that is bound to no agent.
    Session(SessionDir),
}

impl Owner {
    /// The owner of the journal that this file is a page of.
    pub fn of_page(path: &ZonePath) -> Option<Self> {
        match PathKind::of(path) {
            PathKind::Workstation(agent, WorkFile::Journal) => Some(Self::Agent(agent)),
            PathKind::Session(dir, SessionFile::Journal) => Some(Self::Session(dir)),
            _ => None,
        }
    }

    pub fn dir(&self) -> ZonePath {
        match self {
            Self::Agent(agent) => agent.dir(),
            Self::Session(dir) => dir.path().clone(),
        }
    }

    pub fn journal(&self) -> ZonePath {
        self.dir().join(WorkFile::JOURNAL)
    }

    /// The first page of the day of `order`, and the later page that an entry of that order would open.
    /// Pages sort by their paths.
    pub fn pages_at(&self, order: i64) -> [ZonePath; 2] {
        let at = DateTime::from_timestamp(order, 0).unwrap_or_default();
        ["%Y-%m/%d.md", "%Y-%m/%d/%H%M%S.md"].map(|name| self.journal().join(&at.format(name).to_string()))
    }
}

impl From<&Agent> for Owner {
    fn from(agent: &Agent) -> Self {
        Self::Agent(agent.clone())
    }
}

impl From<&SessionDir> for Owner {
    fn from(dir: &SessionDir) -> Self {
        Self::Session(dir.clone())
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Agent(agent) => agent.fmt(f),
            Self::Session(dir) => write!(f, "session {}", dir.short_id()),
        }
    }
}

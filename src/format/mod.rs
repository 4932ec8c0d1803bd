//! The zone's data as values: parse, render, merge and redact. Nothing here does I/O.

mod action;
mod agent;
pub mod checkpoint;
pub mod decision;
pub mod diff;
pub mod document;
mod homes;
pub mod id;
pub mod journal;
pub mod lists;
pub mod markdown;
pub mod merge;
pub mod moves;
mod name;
pub mod needle;
mod path;
mod path_kind;
pub mod portable;
pub mod prose;
pub mod redact;
mod session_dir;
mod settings;
mod stamp;
pub mod team;
pub mod text;
mod text_hash;
pub mod time;
pub mod worktree;

pub use self::action::{Action, Kind};
pub use self::agent::{Actor, Agent, Team};
pub use self::checkpoint::Checkpoint;
pub use self::decision::Decision;
pub use self::homes::Homes;
pub use self::name::Name;
pub use self::path::ZonePath;
pub use self::path_kind::{PathKind, WorkFile};
pub use self::session_dir::{SessionDir, SessionFile};
pub use self::settings::Settings;
pub use self::stamp::Stamp;
pub use self::text_hash::TextHash;
pub use self::time::{Time, When};

/// The folder, at the project's root, where the branch is checked out.
pub const ZONE_DIR: &str = "_agent_team_work_zone";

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
mod place;
pub mod portable;
pub mod redact;
mod session_dir;
mod settings;
mod stamp;
pub mod team;
pub mod text;
mod text_hash;
pub mod time;
pub mod worktree;

pub use action::{Action, Kind};
pub use agent::{Actor, Agent, Team};
pub use checkpoint::Checkpoint;
pub use decision::Decision;
pub use homes::Homes;
pub use name::Name;
pub use path::ZonePath;
pub use place::{Place, WorkFile};
pub use session_dir::{SessionDir, SessionFile};
pub use settings::Settings;
pub use stamp::Stamp;
pub use text_hash::TextHash;
pub use time::{Time, When};

/// The folder, at the project's root, where the branch is checked out.
pub const ZONE_DIR: &str = "_agent_team_work_zone";

//! Claude Code: its hooks, its sessions and transcripts, and the installer.

mod client;
mod comeback;
mod enrolment;
pub mod errors;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod hook;
pub mod install;
mod lenient;
pub mod plugin;
mod process;
mod recorder;
mod session;
mod shell;
mod tool;
mod transcript;

pub use self::comeback::{SpawnCall, brief_within, running, take_over};
pub use self::process::Process;
pub use self::recorder::recover;
pub use self::session::{Session, Sessions};

/// The version that `tests/client/run` installs.
pub const TESTED_CLIENT: &str = "2.1.358";

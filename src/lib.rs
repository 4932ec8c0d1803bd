//! Durable, auditable memory for Claude Code agent teams, kept on a git branch.

mod audit;
mod claude;
mod cli;
mod doctor;
mod error;
mod model;
mod report;
mod store;
mod sync;
mod workdir;
mod zone;

#[doc(hidden)]
pub use cli::main;

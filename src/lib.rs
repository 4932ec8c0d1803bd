//! Durable, auditable memory for Claude Code agent teams, kept on a git branch.

mod error;
mod model;

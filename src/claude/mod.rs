//! Claude Code: its hooks, its sessions and transcripts, and the installer.

pub mod install;
pub mod plugin;

//! The four clients, from stand-ins, and the clients that run Claude Code's hooks uninvited.
//! `tests/client/run` has the real programs.

mod behaviours;
mod forms;
mod hooks;
mod install;
mod stand_ins;
mod transcripts;

const CLIENTS: [&str; 3] = ["codex", "gemini", "opencode"];

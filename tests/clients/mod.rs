//! Codex, Gemini CLI and OpenCode, and the clients that run Claude Code's hooks uninvited.
//! `tests/client/run` has the real programs.

mod hooks;
mod install;
mod transcripts;

const CLIENTS: [&str; 3] = ["codex", "gemini", "opencode"];

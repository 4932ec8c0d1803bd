//! Claude Code: its hooks, its sessions and transcripts, and the installer.

pub mod client;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod install;
pub mod lenient;
pub mod plugin;
pub mod tool;
pub mod transcript;

use crate::model::Agent;
use crate::session::Client;
pub use crate::session::comeback::{SpawnCall, brief_within, running, take_over};
pub use crate::session::{Process, Session, Sessions, errors, hook};

/// The version that `tests/client/run` installs.
pub const TESTED_CLIENT: &str = "2.1.358";

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn name_of(&self, agent: &Agent) -> String {
        client::name_of(agent)
    }

    fn unread(&self, lead: &Session, recipient: &Agent) -> Vec<(String, String)> {
        let team = lead.client_team.clone().unwrap_or_else(|| client::team_of_session(lead.id()));
        let queue =
            lead.transcript.iter().flat_map(|file| client::queue(file, &team, &self.name_of(recipient)));
        queue.filter(|it| !it.text.starts_with("{\"type\":")).map(|it| (it.from, it.text)).collect()
    }
}

pub fn recover(zone: &crate::zone::Zone) {
    crate::session::recovery::recover(zone, super::ALL);
}

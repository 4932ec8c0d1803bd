//! What the rules of a session need to know of an agent client.

use super::state::Session;
use super::transcript::Transcripts;
use crate::model::Agent;

pub trait Client: Transcripts {
    /// As `--client` spells it.
    fn name(&self) -> &'static str;

    /// What the agent is called in a team of this client.
    fn name_of(&self, agent: &Agent) -> String {
        agent.name().to_string()
    }

    /// The sender and text of each message that a killed client left in `recipient`'s inbox.
    fn unread(&self, _lead: &Session, _recipient: &Agent) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// Every client that atwz knows.
#[derive(Clone, Copy)]
pub struct Clients(pub &'static [&'static dyn Client]);

impl Clients {
    /// The first is the default, and owns the session files that name no client.
    pub fn of(self, session: &Session) -> &'static dyn Client {
        *self.0.iter().find(|client| client.name() == session.client).unwrap_or(&self.0[0])
    }
}

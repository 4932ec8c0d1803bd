//! What a client with teams of its own can tell about them. One that has none takes the defaults.

use std::path::{Path, PathBuf};

use super::event::{Event, TeamPlace};
use crate::format::Agent;
use crate::recorder::session::{Process, Session};

pub trait Teams {
    fn has_teams(&self) -> bool {
        false
    }

    /// What the agent is called in a team of this client.
    fn name_of(&self, agent: &Agent) -> String {
        agent.name().to_string()
    }

    /// How a conversation began. `None` until the client has written that down.
    fn first_message(&self, _transcript: &Path) -> Option<FirstMessage> {
        Some(FirstMessage::default())
    }

    /// The teammate that a session seems to be, before its transcript can say.
    fn presume(&self, _event: &Event<'_>) -> Option<TeamPlace> {
        None
    }

    /// Every team of the profile that holds this transcript.
    fn teams(&self, _transcript: &Path) -> Vec<ClientTeam> {
        Vec::new()
    }

    /// The name that the lead's team has, or would have.
    fn team_of(&self, lead: &Session) -> Option<String> {
        lead.client_team.clone()
    }

    /// The session key and the transcript of a teammate, given its lead's transcript.
    fn conversation(&self, _post: &TeamPlace, _lead: &Path) -> Option<(String, PathBuf)> {
        None
    }

    /// The transcript of the teammate `id`, which shares its lead's session.
    fn transcript_within(&self, _id: &str, _lead: &Path) -> Option<PathBuf> {
        None
    }

    /// The name that the subagent `id` was started with, given its session's transcript.
    fn subagent_name(&self, _id: &str, _lead: &Path) -> Option<String> {
        None
    }

    /// What the client will call a second bearer of `name`.
    fn second_name(&self, _name: &str, _crew: &ClientTeam) -> Option<String> {
        None
    }

    /// The sender and text of each message that a killed client left in `recipient`'s inbox.
    fn unread(&self, _lead: &Session, _recipient: &Agent) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The arguments that spawn a member. With no `prompt`, it is given apart.
    fn spawn_call(
        &self,
        agent: &Agent,
        _model: Option<&str>,
        _subagent: Option<&str>,
        prompt: Option<String>,
    ) -> String {
        serde_json::json!({ "name": self.name_of(agent), "prompt": prompt }).to_string()
    }
}

#[derive(Default)]
pub struct FirstMessage {
    /// Of a teammate that has a session of its own.
    pub place: Option<TeamPlace>,
    pub prompt: String,
    /// Of one that the client has noted as a teammate, within its lead's session.
    pub teammate: Option<ListedTeammate>,
}

/// The client's own team, which lasts as long as its lead's process.
pub struct ClientTeam {
    pub name: String,
    pub lead: String,
    pub lead_transcript: PathBuf,
    pub lead_process: Process,
    pub teammates: Vec<ListedTeammate>,
}

#[derive(Clone, Default)]
pub struct ListedTeammate {
    pub name: String,
    pub model: Option<String>,
    /// The client's definition of an agent that it was started from.
    pub kind: Option<String>,
}

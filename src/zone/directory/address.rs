//! Who an address reaches, in all the ways that documents spell one.

use std::fmt;
use std::rc::Rc;

use anyhow::Result;

use super::names::{Directory, bare, key};
use super::roster::Roster;
use crate::error::refuse;
use crate::format::{Actor, Agent, Team};
use crate::store::Snapshot;

/// Someone that a document can name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Party {
    User,
    Agent(Agent),
    /// `ALL`: a team, or with none the whole zone.
    Everyone(Option<Team>),
    /// `TBD`: a handoff that has no taker yet.
    Unassigned,
    /// Nobody here, such as an agent of another project.
    Unknown(String),
}

impl Party {
    pub fn agent(&self) -> Option<&Agent> {
        if let Self::Agent(agent) = self { Some(agent) } else { None }
    }

    /// Whether this names the actor itself, and not a group that holds it.
    pub fn is(&self, actor: &Actor) -> bool {
        match actor {
            Actor::User => *self == Self::User,
            Actor::Agent(agent) => self.agent() == Some(agent),
        }
    }

    pub fn covers(&self, actor: &Actor) -> bool {
        match self {
            Self::Everyone(team) => team.is_none() || team.as_ref() == actor.team(),
            _ => self.is(actor),
        }
    }

    /// The spelling that is stored, which means the same in any room.
    pub fn address(&self) -> String {
        match self {
            Self::Agent(agent) => agent.address(),
            Self::Everyone(Some(team)) => format!("{team}/ALL"),
            _ => self.to_string(),
        }
    }

    /// The shortest spelling that is clear to a member of `near`.
    pub fn short(&self, near: Option<&Team>) -> String {
        match self.agent().filter(|agent| near.is_some() && agent.team() == near) {
            Some(Agent::Lead(_)) => "lead".to_owned(),
            Some(agent) => agent.to_string(),
            None => self.address(),
        }
    }
}

impl From<&Actor> for Party {
    fn from(actor: &Actor) -> Self {
        actor.agent().cloned().map_or(Self::User, Self::Agent)
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.pad("user"),
            Self::Agent(agent) => agent.fmt(f),
            Self::Everyone(_) => f.pad("ALL"),
            Self::Unassigned => f.pad("TBD"),
            Self::Unknown(word) => f.pad(word),
        }
    }
}

/// The [`Directory`] with its rosters: who is here, who has left, and whom an address reaches.
pub struct AddressBook<'s> {
    directory: Directory<'s>,
    pub rosters: Rc<[Roster]>,
    /// Each lead before its teammates, and whether the agent has left.
    everyone: Vec<(Agent, bool)>,
}

impl<'s> AddressBook<'s> {
    pub fn read(tree: &Snapshot<'s>) -> Result<Self> {
        let directory = Directory::read(tree)?;
        let (rosters, mut everyone) = (directory.rosters()?, Vec::new());
        for agent in directory.agents().iter().filter(|agent| !matches!(agent, Agent::Member(..))) {
            everyone.push((agent.clone(), false));
            for roster in rosters.iter().filter(|roster| Some(&roster.team) == agent.team()) {
                everyone.extend(roster.members.iter().map(|member| (member.agent.clone(), false)));
                everyone.extend(roster.left.iter().map(|agent| (agent.clone(), true)));
            }
        }
        Ok(Self { directory, rosters, everyone })
    }

    /// Those who work here now, each lead before its teammates.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.everyone.iter().filter(|(_, has_left)| !has_left).map(|(agent, _)| agent)
    }

    /// Those whom the actor answers for: itself, a lead's team, or for the user everybody.
    pub fn under(&self, actor: &Actor) -> Vec<Agent> {
        self.agents().filter(|other| answers_for(actor, other)).cloned().collect()
    }

    /// The same, with those who have left. One machine may remove a teammate while it makes a promise on another.
    pub fn ever_under(&self, actor: &Actor) -> Vec<Agent> {
        self.everyone
            .iter()
            .map(|(agent, _)| agent)
            .filter(|other| answers_for(actor, other))
            .cloned()
            .collect()
    }

    /// The shortest spelling that names this agent alone.
    pub fn spelling(&self, agent: &Agent) -> String {
        self.directory.spelling(agent)
    }

    pub fn has_left(&self, agent: &Agent) -> bool {
        self.rosters.iter().any(|roster| roster.left.contains(agent))
    }

    /// Who `word` means to a member of `near`.
    pub fn resolve(&self, word: &str, near: Option<&Team>) -> Party {
        let found = match key(bare(word)).as_str() {
            "user" => Some(Party::User),
            "all" => Some(Party::Everyone(None)),
            "tbd" => Some(Party::Unassigned),
            address => match address.strip_suffix("/all") {
                Some(team) => self.directory.team(team).ok().map(|team| Party::Everyone(Some(team))),
                None => self.directory.only_bearer(word, near).map(Party::Agent),
            },
        };
        found.unwrap_or_else(|| Party::Unknown(word.to_owned()))
    }

    /// Like [`Self::resolve`], but refuses a name that is unknown or whose bearer has left.
    pub fn recipient(&self, word: &str, near: Option<&Team>) -> Result<Party> {
        let party = match self.resolve(word, near) {
            Party::Unknown(_) => Party::Agent(self.directory.find(word, near)?),
            party => party,
        };
        match party
            .agent()
            .filter(|agent| self.has_left(agent))
            .and_then(|agent| Some((agent, agent.team()?)))
        {
            Some((agent, team)) => Err(refuse(
                format!("{agent} has left {team}"),
                format!("see who is there with `atwz team list {team}`"),
            )),
            None => Ok(party),
        }
    }

    /// The one agent that `word` names, who must still work here.
    pub fn agent(&self, word: &str, near: Option<&Team>) -> Result<Agent> {
        match self.recipient(word, near)? {
            Party::Agent(agent) => Ok(agent),
            _ => Err(refuse(format!("{word:?} is not an agent"), "see the agents with `atwz status`")),
        }
    }
}

fn answers_for(actor: &Actor, other: &Agent) -> bool {
    match actor {
        Actor::User => true,
        Actor::Agent(Agent::Lead(team)) => other.team() == Some(team),
        Actor::Agent(agent) => agent == other,
    }
}

//! Who an address reaches, in all the ways that documents spell one.

use std::cell::OnceCell;
use std::fmt;

use anyhow::Result;

use super::Lineup;
use crate::error::refuse;
use crate::model::team::member_table;
use crate::model::{Actor, Agent, Name, Team, text};
use crate::store::Snapshot;
use crate::zone::{Directory, Workstation};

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

/// An agent, and the names that it answers to.
struct Card {
    agent: Agent,
    names: Vec<(Claim, String)>,
    has_left: bool,
}

/// How strongly an agent holds a name. The strongest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Own,
    /// Its role alone, or a name from the member table or the roster.
    Alias,
    /// A name that it had before it moved.
    Former,
}

pub struct AddressBook<'s> {
    directory: Directory<'s>,
    cards: Vec<Card>,
    /// The same agents under the names that they had before they moved. Few addresses need these,
    /// and they take a read of every workstation.
    former: OnceCell<Vec<Card>>,
    tree: Snapshot<'s>,
    pub lineups: Vec<Lineup>,
}

impl<'s> AddressBook<'s> {
    pub fn read(tree: &Snapshot<'s>) -> Result<Self> {
        let directory = Directory::read(tree)?;
        let rows = member_table::rows(&tree.text(&super::members_table::path())?.unwrap_or_default());
        let (mut cards, mut lineups) = (Vec::new(), Vec::new());
        for agent in directory.agents().iter().filter(|agent| !matches!(agent, Agent::Member(..))) {
            let mut card = Card::new(agent, false);
            let own_rows = rows.iter().filter(|row| row.dir.eq_ignore_ascii_case(agent.dir().as_str()));
            card.add(Claim::Alias, own_rows.flat_map(|row| [row.english_name.as_str(), &row.role_name]));
            let lineup = agent.team().map(|team| Lineup::read(tree, team)).transpose()?;
            card.add(Claim::Alias, lineup.as_ref().and_then(|lineup| lineup.lead_name.as_deref()));
            cards.push(card);
            if let Some(lineup) = lineup {
                let present = lineup.members.iter().map(|member| (&member.agent, false));
                for (agent, has_left) in present.chain(lineup.left.iter().map(|agent| (agent, true))) {
                    cards.push(Card::new(agent, has_left));
                }
                lineups.push(lineup);
            }
        }
        Ok(Self { directory, cards, former: OnceCell::new(), tree: tree.clone(), lineups })
    }

    /// Those who work here now, each lead before its teammates.
    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.cards.iter().filter(|card| !card.has_left).map(|card| &card.agent)
    }

    /// Those whom the actor answers for: itself, a lead's team, or for the user everybody.
    pub fn under(&self, actor: &Actor) -> Vec<Agent> {
        self.agents().filter(|other| answers_for(actor, other)).cloned().collect()
    }

    /// The same, with those who have left. One machine may remove a teammate while it makes a promise on another.
    pub fn ever_under(&self, actor: &Actor) -> Vec<Agent> {
        self.cards.iter().map(|card| &card.agent).filter(|other| answers_for(actor, other)).cloned().collect()
    }

    /// The shortest spelling that names this agent alone.
    pub fn spelling(&self, agent: &Agent) -> String {
        self.directory.spelling(agent)
    }

    pub fn has_left(&self, agent: &Agent) -> bool {
        self.cards.iter().any(|card| card.has_left && card.agent == *agent)
    }

    /// Who `word` means to a member of `near`.
    pub fn resolve(&self, word: &str, near: Option<&Team>) -> Party {
        let address = word.trim().trim_start_matches('@').trim_end_matches('/');
        let name = key(address.rsplit('/').next().unwrap_or(address));
        let found = match address.split_once('/') {
            Some((team, _)) => {
                self.anywhere(&key(team), None).and_then(Agent::team).and_then(|team| match name.as_str() {
                    "all" => Some(Party::Everyone(Some(team.clone()))),
                    _ => self.within(team, &name).cloned().map(Party::Agent),
                })
            }
            None => match name.as_str() {
                "" => None,
                "user" => Some(Party::User),
                "all" => Some(Party::Everyone(None)),
                "tbd" => Some(Party::Unassigned),
                _ => self.anywhere(&name, near).cloned().map(Party::Agent),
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

    fn within(&self, team: &Team, name: &str) -> Option<&Agent> {
        best(self.bearers(name, |card| card.agent.team() == Some(team)), name, None)
    }

    fn anywhere(&self, name: &str, near: Option<&Team>) -> Option<&Agent> {
        best(self.bearers(name, |_| true), name, near)
    }

    /// Those of the `eligible` who answer to a name or, if nobody does, who once did.
    fn bearers(&self, name: &str, eligible: impl Fn(&Card) -> bool) -> Vec<&Card> {
        let bears = |card: &&Card| eligible(card) && card.claim_to(name).is_some();
        let today: Vec<&Card> = self.cards.iter().filter(bears).collect();
        if !today.is_empty() {
            return today;
        }
        let former = || self.cards.iter().map(|card| card.as_formerly(&self.tree)).collect();
        self.former.get_or_init(former).iter().filter(bears).collect()
    }
}

fn answers_for(actor: &Actor, other: &Agent) -> bool {
    match actor {
        Actor::User => true,
        Actor::Agent(Agent::Lead(team)) => other.team() == Some(team),
        Actor::Agent(agent) => agent == other,
    }
}

/// The one agent with the best claim to a name. Between equal claims the asker's own team wins,
/// and then an agent who is still here.
fn best<'a>(bearers: Vec<&'a Card>, name: &str, near: Option<&Team>) -> Option<&'a Agent> {
    let rank = |card: &'a Card| {
        ((card.claim_to(name), near.is_none() || card.agent.team() != near, card.has_left), &card.agent)
    };
    let mut ranked: Vec<_> = bearers.into_iter().map(rank).collect();
    ranked.sort();
    match ranked[..] {
        [(first, _), (second, _), ..] if first == second => None,
        _ => ranked.first().map(|(_, agent)| *agent),
    }
}

impl Card {
    fn new(agent: &Agent, has_left: bool) -> Self {
        let mut card = Self { agent: agent.clone(), names: Vec::new(), has_left };
        if agent.is_lead() {
            card.add(Claim::Own, ["lead", "team-lead", "team_lead"]);
        }
        card.add_names_of(agent, Claim::Own);
        card
    }

    /// If the workstation cannot be read, a document for an old name is listed as reaching nobody.
    fn as_formerly(&self, tree: &Snapshot) -> Self {
        let mut card = Self { agent: self.agent.clone(), names: Vec::new(), has_left: self.has_left };
        let homes = Workstation::new(tree, &self.agent).former_homes().unwrap_or_default();
        for former in homes.iter().filter_map(Agent::of_dir) {
            card.add_names_of(&former, Claim::Former);
        }
        card
    }

    fn claim_to(&self, name: &str) -> Option<Claim> {
        self.names.iter().filter(|(_, own)| own == name).map(|(claim, _)| *claim).min()
    }

    fn add_names_of(&mut self, bearer: &Agent, claim: Claim) {
        self.add(claim, [bearer.name().as_str(), bearer.dir().file_name()]);
        if let Agent::Member(team, name) = bearer {
            self.add(claim.max(Claim::Alias), team.role_of(name));
        }
    }

    fn add<'a>(&mut self, claim: Claim, names: impl IntoIterator<Item = &'a str>) {
        self.names.extend(names.into_iter().map(|name| (claim, key(name))));
    }
}

impl Team {
    /// What follows the team's slug in a member's name: `api` of `shop-api`.
    pub fn role_of<'a>(&self, name: &'a Name) -> Option<&'a str> {
        name.as_str().strip_prefix(self.slug().as_str())?.strip_prefix('-').filter(|role| !role.is_empty())
    }
}

fn key(name: &str) -> String {
    text::fold(name.trim()).replace(' ', "_")
}

//! Who is who, and where each one's files live.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Name, ZonePath, text};

const TEAM_SUFFIX: &str = "_team";

/// A team, known by its slug: `shop` is shown and stored as `shop_team`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Team(Name);

impl Team {
    pub fn new(slug: Name) -> Self {
        Self(slug)
    }

    /// The team that a top-level folder such as `shop_team` holds.
    pub fn of_folder(folder: &str) -> Option<Self> {
        Name::of_folder(folder.strip_suffix(TEAM_SUFFIX)?).map(Self)
    }

    /// The team that `shop` or `shop_team` stands for.
    pub fn named(name: Name) -> Self {
        Self::of_folder(name.as_str()).unwrap_or(Self(name))
    }

    pub fn slug(&self) -> &Name {
        &self.0
    }

    pub fn lead(&self) -> Agent {
        Agent::Lead(self.clone())
    }

    pub fn member(&self, name: Name) -> Agent {
        Agent::Member(self.clone(), name)
    }

    /// What follows the team's slug in a member's name: `api` of `shop-api`.
    pub fn role_of<'a>(&self, name: &'a Name) -> Option<&'a str> {
        name.as_str().strip_prefix(self.slug().as_str())?.strip_prefix('-').filter(|role| !role.is_empty())
    }

    pub fn dir(&self) -> ZonePath {
        ZonePath::root().join(&self.to_string())
    }

    pub fn teammates(&self) -> ZonePath {
        self.dir().join("teammates")
    }

    pub fn roster(&self) -> ZonePath {
        self.dir().join("TEAMMATE_INFO.json")
    }

    pub fn roundtable(&self) -> ZonePath {
        self.dir().join("roundtable")
    }

    pub fn archive(&self) -> ZonePath {
        self.dir().join("archive")
    }

    pub fn ledger(&self) -> ZonePath {
        self.dir().join("RULES_LEDGER.md")
    }

    pub fn recipes(&self) -> ZonePath {
        self.dir().join("team_recipes")
    }
}

/// The owner of a workstation: a lasting role, which one session after another takes up.
///
/// The value says where that workstation is, so a rename or a promotion makes it another value.
/// [`Homes`](super::Homes) tells that the two are one agent. It displays and serialises as its bare name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Agent {
    Solo(Name),
    Lead(Team),
    Member(Team, Name),
    /// A person, or with an id one of their plain lines of work. Neither is onboarded, listed or
    /// written to, but each has a folder for what it writes down: `@ada`, and `@ada/lines/XX/ID`.
    Person(Name, Option<String>),
}

impl Agent {
    /// Ends the name of an agent that has left, once another has taken its name.
    pub const RETIRED: &str = ".left";
    /// Starts the name of a person's folder. No agent's name can.
    pub const PERSON: char = '@';
    /// The folder in a person's that holds those of their lines of work.
    pub const LINES: &str = "lines";

    pub fn name(&self) -> &Name {
        match self {
            Self::Solo(name) | Self::Member(_, name) | Self::Person(name, _) => name,
            Self::Lead(team) => team.slug(),
        }
    }

    pub fn team(&self) -> Option<&Team> {
        match self {
            Self::Solo(_) | Self::Person(..) => None,
            Self::Lead(team) | Self::Member(team, _) => Some(team),
        }
    }

    pub fn is_lead(&self) -> bool {
        matches!(self, Self::Lead(_))
    }

    pub fn is_person(&self) -> bool {
        matches!(self, Self::Person(..))
    }

    /// The id of the plain line of work that this is, if it is one.
    pub fn plain_line(&self) -> Option<&str> {
        match self {
            Self::Person(_, line) => line.as_deref(),
            _ => None,
        }
    }

    /// Whose `decisions.md` has its decisions. A person has one for all their lines, so that reading
    /// everybody's decisions costs the same however many lines there have been.
    pub fn decisions_owner(&self) -> Self {
        match self {
            Self::Person(name, _) => Self::Person(name.clone(), None),
            agent => agent.clone(),
        }
    }

    pub fn dir(&self) -> ZonePath {
        match self {
            Self::Solo(name) => ZonePath::root().join(name.as_str()),
            Self::Lead(team) => team.dir(),
            Self::Member(team, name) => team.teammates().join(name.as_str()),
            Self::Person(name, None) => ZonePath::root().join(&format!("{}{name}", Self::PERSON)),
            // Every commit rewrites the folders above its files, so the lines are spread by a digest.
            Self::Person(_, Some(line)) => {
                self.decisions_owner().file(Self::LINES).join(&text::short_id(&[line])[..2]).join(line)
            }
        }
    }

    pub fn file(&self, name: &str) -> ZonePath {
        self.dir().join(name)
    }

    /// What the `nth` agent to give up this name that way is called: `shop-ui.left`, `shop-ui.left2`.
    pub fn retired(&self, nth: usize) -> Self {
        let number = if nth > 1 { nth.to_string() } else { String::new() };
        let name = self.name().with_ending(&format!("{}{number}", Self::RETIRED));
        match self {
            Self::Solo(_) | Self::Person(..) => Self::Solo(name),
            Self::Lead(_) => Team(name).lead(),
            Self::Member(team, _) => team.member(name),
        }
    }

    /// A spelling that names this agent alone: `billing`, `shop_team/lead`, `shop_team/shop-api`.
    pub fn address(&self) -> String {
        match self {
            Self::Solo(name) => name.to_string(),
            Self::Lead(team) => format!("{team}/lead"),
            Self::Member(team, name) => format!("{team}/{name}"),
            Self::Person(..) => Actor::User.name().to_owned(),
        }
    }
}

/// Whoever does something: an agent, or the user, who may do anything.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Actor {
    User,
    Agent(Agent),
}

impl Actor {
    pub fn name(&self) -> &str {
        self.agent().map_or("user", |agent| agent.name().as_str())
    }

    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Self::User => None,
            Self::Agent(agent) => Some(agent),
        }
    }

    pub fn team(&self) -> Option<&Team> {
        self.agent()?.team()
    }
}

impl From<Agent> for Actor {
    fn from(agent: Agent) -> Self {
        Self::Agent(agent)
    }
}

impl From<&Agent> for Actor {
    fn from(agent: &Agent) -> Self {
        Self::Agent(agent.clone())
    }
}

impl fmt::Display for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{TEAM_SUFFIX}", self.0))
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! serialize_as_displayed {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}

serialize_as_displayed!(Team, Agent, Actor);

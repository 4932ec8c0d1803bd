//! Finding agents and teams by any of the ways that people and models spell them.

use anyhow::Result;

use super::Workstation;
use crate::error::refuse;
use crate::model::team::member_table;
use crate::model::{Agent, Name, Team, ZonePath, text};
use crate::store::Snapshot;

/// How many names an error lists.
const LISTED: usize = 12;

/// Everyone who has a workstation, former members included.
pub struct Directory<'s> {
    agents: Vec<Agent>,
    /// For the rarer spellings, which take more reading.
    tree: Snapshot<'s>,
}

impl<'s> Directory<'s> {
    pub fn read(tree: &Snapshot<'s>) -> Result<Self> {
        Ok(Self { agents: tree.workstations()?, tree: tree.clone() })
    }

    /// Each lead comes before its teammates.
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    pub fn teams(&self) -> Vec<Team> {
        self.agents.iter().filter(|agent| agent.is_lead()).filter_map(Agent::team).cloned().collect()
    }

    /// The shortest spelling that names this agent alone.
    pub fn spelling(&self, agent: &Agent) -> String {
        let shared =
            self.agents.iter().any(|other| other != agent && other.name().matches(agent.name().as_str()));
        if shared { agent.address() } else { agent.to_string() }
    }

    /// The team that `shop`, `shop_team` or its lead's English name stands for.
    pub fn team(&self, spelled: &str) -> Result<Team> {
        let teams = self.teams();
        let name = bare(spelled);
        if let Some(team) = teams.iter().find(|team| names_team(name, team)) {
            return Ok(team.clone());
        }
        if let Some(Agent::Lead(team)) = self.alias(name)? {
            return Ok(team);
        }
        let names: Vec<String> = teams.iter().map(Team::to_string).collect();
        let hint = match nearest(&format!("{}_team", name.trim_end_matches("_team")), &names) {
            _ if self.agents.iter().any(|agent| matches!(agent, Agent::Solo(solo) if solo.matches(name))) => {
                format!("{name} works alone; make it a team with `atwz promote {name}`")
            }
            Some(nearest) => format!("did you mean {nearest}?"),
            None if names.is_empty() => "start one with `atwz onboard NAME --team --role TEXT`".into(),
            None => format!("the teams are {}", listed(&names)),
        };
        Err(refuse(format!("there is no team {spelled:?}"), hint))
    }

    /// The agent that a spelling stands for. Within the team `near`, `lead` and a bare role do too.
    pub fn find(&self, spelled: &str, near: Option<&Team>) -> Result<Agent> {
        let name = bare(spelled);
        let found = match name.split_once('/') {
            Some((team, member)) => {
                let member = member.strip_prefix("teammates/").unwrap_or(member);
                self.team(team).ok().and_then(|team| self.in_team(&team, member))
            }
            None => match near.and_then(|team| self.named_in(team, name)) {
                Some(agent) => Some(agent),
                None => self.anywhere(name)?.or_else(|| self.in_team(near?, name)),
            },
        };
        match found {
            Some(agent) => Ok(agent),
            None => self.alias(name)?.ok_or_else(|| self.unknown(name)),
        }
    }

    fn named_in(&self, team: &Team, name: &str) -> Option<Agent> {
        if is_lead(name) {
            return Some(team.lead());
        }
        self.agents.iter().find(|agent| agent.team() == Some(team) && agent.name().matches(name)).cloned()
    }

    fn in_team(&self, team: &Team, name: &str) -> Option<Agent> {
        self.named_in(team, name).or_else(|| self.named_in(team, &format!("{}-{name}", team.slug())))
    }

    fn anywhere(&self, name: &str) -> Result<Option<Agent>> {
        let named = |agent: &&Agent| match agent {
            Agent::Lead(team) => names_team(name, team) || is_lead(name),
            _ => agent.name().matches(name),
        };
        let found: Vec<&Agent> = self.agents.iter().filter(named).collect();
        // A solo agent has no longer spelling to be told apart by.
        match (found.iter().find(|agent| agent.team().is_none()), &found[..]) {
            (Some(&agent), _) | (None, &[agent]) => Ok(Some(agent.clone())),
            (None, []) => Ok(None),
            (None, _) => {
                let addresses: Vec<String> = found.iter().map(|agent| agent.address()).collect();
                Err(refuse(
                    format!("{name} could be any of {}", listed(&addresses)),
                    format!("write it in full, as in {}", addresses[0]),
                ))
            }
        }
    }

    /// An English name from the member table, or the name that an agent had before it moved.
    fn alias(&self, name: &str) -> Result<Option<Agent>> {
        let table = self.tree.text(&ZonePath::root().join("README.md"))?.unwrap_or_default();
        let row = member_table::rows(&table)
            .into_iter()
            .find(|row| text::fold(&row.english_name) == text::fold(name));
        let dir = row.map(|row| row.dir.trim_matches('/').to_owned());
        if let Some(agent) = self.agents.iter().find(|agent| Some(agent.dir().as_str()) == dir.as_deref()) {
            return Ok(Some(agent.clone()));
        }
        for agent in &self.agents {
            let homes = Workstation::new(&self.tree, agent).former_homes()?;
            let was = |old: Agent| old.name().matches(name) || text::fold(&old.address()) == text::fold(name);
            if homes.iter().filter_map(Agent::of_dir).any(was) {
                return Ok(Some(agent.clone()));
            }
        }
        Ok(None)
    }

    fn unknown(&self, name: &str) -> anyhow::Error {
        if let Some(Err(invalid)) = name.splitn(2, '/').map(Name::parse).find(Result::is_err) {
            return invalid;
        }
        let member = name.rsplit('/').next().unwrap_or(name);
        let hint = nearest(member, &self.spellings())
            .map_or_else(|| self.choices(), |nearest| format!("did you mean {nearest}?"));
        refuse(format!("there is no agent {name:?}"), hint)
    }

    fn spellings(&self) -> Vec<String> {
        self.agents.iter().map(|agent| self.spelling(agent)).collect()
    }

    /// The end of a hint that asks for an agent.
    pub(super) fn choices(&self) -> String {
        if self.agents.is_empty() {
            return "there are no agents yet: make one with `atwz onboard NAME --role TEXT`".into();
        }
        format!("the agents are {}", listed(&self.spellings()))
    }
}

fn bare(spelled: &str) -> &str {
    spelled.trim().trim_start_matches('@').trim_end_matches('/')
}

fn is_lead(name: &str) -> bool {
    ["lead", "team-lead"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

fn names_team(name: &str, team: &Team) -> bool {
    team.slug().matches(name) || text::fold(name) == text::fold(&team.to_string())
}

fn nearest<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let name = text::fold(&text::cut(name, 80));
    let score = |known: &String| {
        let known = text::fold(known);
        let likeness = strsim::normalized_damerau_levenshtein(&name, &known);
        if known.ends_with(&format!("-{name}")) || known.ends_with(&format!("/{name}")) {
            likeness.max(0.7)
        } else {
            likeness
        }
    };
    let best =
        known.iter().map(|known| (score(known), known)).max_by(|one, other| one.0.total_cmp(&other.0))?;
    (best.0 >= 0.55).then_some(best.1)
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(LISTED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

//! Finding agents and teams by any of the ways that people and models spell them.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::roster::Roster;
use crate::error::ErrorKind;
use crate::format::team::member_table;
use crate::format::{Agent, Name, Team, WorkFile, ZonePath, text};
use crate::store::Snapshot;

/// How many names an error lists.
const LISTED: usize = 12;

/// How strongly an agent holds a name. The strongest comes first, and takes the least reading.
#[derive(Clone, Copy)]
enum Claim {
    Own,
    /// Its role alone, or a name from the member table or the roster.
    Alias,
    /// A name that it had before it moved.
    Former,
}

/// Everyone who has a workstation, former members included.
pub struct Directory<'s> {
    agents: Vec<Agent>,
    tree: Snapshot<'s>,
    rosters: OnceCell<Rc<[Roster]>>,
    /// For each [`Claim`], who holds which name.
    claims: [OnceCell<HashMap<String, Vec<Agent>>>; 3],
}

impl<'s> Directory<'s> {
    pub fn read(tree: &Snapshot<'s>) -> Result<Self> {
        Ok(Self::of(tree.workstations()?, tree))
    }

    /// A directory of `agents`, who need not all be in `tree`.
    pub fn of(agents: Vec<Agent>, tree: &Snapshot<'s>) -> Self {
        Self { agents, tree: tree.clone(), rosters: OnceCell::new(), claims: Default::default() }
    }

    pub(super) fn rosters(&self) -> Result<Rc<[Roster]>> {
        once(&self.rosters, || self.teams().iter().map(|team| Roster::read(&self.tree, team)).collect())
            .cloned()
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
        if let [Agent::Lead(team)] = &self.bearers(name, Agent::is_lead)?[..] {
            return Ok(team.clone());
        }
        let names: Vec<String> = teams.iter().map(Team::to_string).collect();
        let hint = match nearest(&format!("{}_team", name.trim_end_matches("_team")), &names) {
            _ if self.agents.iter().any(|agent| matches!(agent, Agent::Solo(solo) if solo.matches(name))) => {
                format!("{name} works alone; make it a team with `atwz promote {name}`")
            }
            Some(nearest) => format!("did you mean {nearest}?"),
            None if names.is_empty() => "start one with `atwz onboard NAME --team --role TEXT`".into(),
            None => format!("the teams are {}", text::some_of(&names, LISTED)),
        };
        Err(ErrorKind::NotFound.refuse(format!("there is no team {spelled:?}"), hint))
    }

    /// The agent that a spelling stands for, to a member of `near`.
    pub fn find(&self, spelled: &str, near: Option<&Team>) -> Result<Agent> {
        match &self.meant(spelled, near)?[..] {
            [agent] => Ok(agent.clone()),
            [] => Err(self.unknown(bare(spelled))),
            several => {
                let addresses: Vec<String> = several.iter().map(Agent::address).collect();
                Err(ErrorKind::Ambiguous.refuse(
                    format!("{} could be any of {}", bare(spelled), text::some_of(&addresses, LISTED)),
                    format!("write it in full, as in {}", addresses[0]),
                ))
            }
        }
    }

    /// [`Self::find`], where no reason is needed.
    pub(super) fn only_bearer(&self, spelled: &str, near: Option<&Team>) -> Option<Agent> {
        self.meant(spelled, near).ok().filter(|found| found.len() == 1)?.pop()
    }

    /// The agents that a spelling fits best. Between equal claims the asker's own team wins, then an
    /// agent who is still here, and then a solo agent, which has no longer spelling to be told apart by.
    pub fn meant(&self, spelled: &str, near: Option<&Team>) -> Result<Vec<Agent>> {
        let mut found = match bare(spelled).split_once('/') {
            Some((team, member)) => {
                let Ok(team) = self.team(team) else { return Ok(Vec::new()) };
                self.bearers(member.rsplit('/').next().unwrap_or(member), |agent| {
                    agent.team() == Some(&team)
                })?
            }
            None => self.bearers(bare(spelled), |_| true)?,
        };
        prefer(&mut found, |agent| near.is_some() && agent.team() == near);
        if found.len() > 1 {
            let rosters = self.rosters()?;
            prefer(&mut found, |agent| !rosters.iter().any(|roster| roster.left.contains(agent)));
            prefer(&mut found, |agent| agent.team().is_none());
        }
        Ok(found)
    }

    /// Those of the `eligible` who have the strongest claim to a name.
    fn bearers(&self, name: &str, eligible: impl Fn(&Agent) -> bool) -> Result<Vec<Agent>> {
        for claim in [Claim::Own, Claim::Alias, Claim::Former] {
            let holders = once(&self.claims[claim as usize], || self.holders(claim))?.get(&key(name));
            let found: Vec<Agent> =
                holders.into_iter().flatten().filter(|it| eligible(it)).cloned().collect();
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    fn holders(&self, claim: Claim) -> Result<HashMap<String, Vec<Agent>>> {
        let mut holders: HashMap<String, Vec<Agent>> = HashMap::new();
        let mut add = |agent: &Agent, names: &[&str]| {
            for name in names.iter().filter(|name| !name.trim().is_empty()) {
                let known = holders.entry(key(name)).or_default();
                if !known.contains(agent) {
                    known.push(agent.clone());
                }
            }
        };
        match claim {
            Claim::Own => {
                for agent in &self.agents {
                    add(agent, &[agent.name().as_str(), agent.dir().file_name()]);
                    add(agent, if agent.is_lead() { &["lead", "team-lead", "team_lead"] } else { &[] });
                }
            }
            Claim::Alias => {
                let table = self.tree.text(&ZonePath::root().join(WorkFile::README))?.unwrap_or_default();
                for row in member_table::rows(&table) {
                    let owns =
                        |agent: &&Agent| row.dir.trim_matches('/').eq_ignore_ascii_case(agent.dir().as_str());
                    self.agents
                        .iter()
                        .filter(owns)
                        .for_each(|agent| add(agent, &[&row.english_name, &row.role_name]));
                }
                for roster in self.rosters()?.iter() {
                    add(&roster.team.lead(), roster.lead_name.as_deref().as_slice());
                    // The roster may list a member that has no folder yet.
                    for agent in roster.members.iter().map(|member| &member.agent).chain(&roster.left) {
                        add(agent, &[agent.name().as_str(), role(agent)]);
                    }
                }
            }
            Claim::Former => {
                for (agent, old) in self.tree.homes()?.former() {
                    add(agent, &[old.name().as_str(), old.dir().file_name(), role(old)]);
                }
            }
        }
        Ok(holders)
    }

    fn unknown(&self, name: &str) -> anyhow::Error {
        if let Some(Err(invalid)) = name.splitn(2, '/').map(Name::parse).find(Result::is_err) {
            return invalid;
        }
        let member = name.rsplit('/').next().unwrap_or(name);
        let hint = nearest(member, &self.spellings())
            .map_or_else(|| self.choices(), |nearest| format!("did you mean {nearest}?"));
        ErrorKind::NotFound.refuse(format!("there is no agent {name:?}"), hint)
    }

    pub fn spellings(&self) -> Vec<String> {
        self.agents.iter().map(|agent| self.spelling(agent)).collect()
    }

    /// The end of a hint that asks for an agent.
    pub fn choices(&self) -> String {
        if self.agents.is_empty() {
            return "there are no agents yet: make one with `atwz onboard NAME --role TEXT`".into();
        }
        format!("the agents are {}", text::some_of(&self.spellings(), LISTED))
    }
}

pub(super) fn bare(spelled: &str) -> &str {
    spelled.trim().trim_start_matches('@').trim_end_matches('/')
}

pub(super) fn key(name: &str) -> String {
    text::fold(name.trim()).replace(' ', "_")
}

fn role(agent: &Agent) -> &str {
    agent.team().and_then(|team| team.role_of(agent.name())).unwrap_or_default()
}

/// Keeps the agents that are `preferred`, if any is.
fn prefer(agents: &mut Vec<Agent>, preferred: impl Fn(&Agent) -> bool) {
    if agents.iter().any(&preferred) {
        agents.retain(preferred);
    }
}

fn once<T>(cell: &OnceCell<T>, read: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => read().map(|value| cell.get_or_init(|| value)),
    }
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

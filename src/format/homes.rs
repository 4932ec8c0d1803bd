//! Where agents lived before a rename or a promotion, and so who is who in two states of the zone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Agent, WorkFile, ZonePath};

/// The agents of one state of the zone, each with its ids and the folders that it has had.
///
/// Whatever must tell one agent across a rename or a promotion asks this: a merge, `restore`, the search
/// for an earlier checkpoint, and a late write to an old path. An id decides wherever there is one. The
/// folders are for agents that have none, since they were made by hand or in format 1.
pub struct Homes(BTreeMap<Agent, Identity>);

struct Identity {
    /// None if it was made by hand or in format 1, and several if two machines each made it.
    ids: BTreeSet<String>,
    /// Who it was before, oldest first.
    former: Vec<Agent>,
}

/// The folders that an agent has had among its neighbours, by their last part: a team may move too.
type Trail<'a> = (&'a Agent, BTreeSet<String>);

impl Homes {
    /// `text` reads a file of the zone, and gives a missing one as empty.
    pub fn read(
        agents: impl IntoIterator<Item = Agent>,
        text: impl Fn(&ZonePath) -> Result<String>,
    ) -> Result<Self> {
        let homes = agents.into_iter().map(|agent| {
            let file = text(&agent.file(WorkFile::FORMER_HOMES))?;
            let former = file.lines().filter_map(|line| Agent::of_dir(&ZonePath::parse(line.trim()).ok()?));
            let ids = text(&agent.file(WorkFile::ID))?.split_whitespace().map(str::to_owned).collect();
            Ok((agent, Identity { ids, former: former.collect() }))
        });
        homes.collect::<Result<_>>().map(Self)
    }

    pub fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.0.keys()
    }

    pub fn contains(&self, agent: &Agent) -> bool {
        self.0.contains_key(agent)
    }

    /// Each agent with each of its former selves.
    pub fn former(&self) -> impl Iterator<Item = (&Agent, &Agent)> {
        self.0.iter().flat_map(|(agent, it)| it.former.iter().map(move |old| (agent, old)))
    }

    /// An agent that has moved out of `old`.
    pub fn moved_from(&self, old: &Agent) -> Option<&Agent> {
        let was = |(agent, former): &(&Agent, &Agent)| {
            *former == old || (is_neighbour(agent, old) && folder(former) == folder(old))
        };
        self.former().find(was).map(|(agent, _)| agent)
    }

    /// Who `old`, one of these agents, has become among the `later` ones.
    pub fn successor(&self, old: &Agent, later: &Self) -> Option<Agent> {
        let unmoved = match old {
            Agent::Member(team, name) if self.contains(&team.lead()) => {
                self.successor(&team.lead(), later)?.team()?.member(name.clone())
            }
            _ => old.clone(),
        };
        let own = self.trail(old).1;
        // A name can be used again, so the agent that had it earlier lists it too.
        let earlier: Vec<Trail> = self.once_at(old).collect();
        let is_earlier = |(agent, trail): &Trail| {
            let same = |holder| folder(holder) == folder(agent) || trail.contains(&folder(holder));
            earlier.iter().any(|(holder, its)| same(holder) && trail.is_superset(its))
        };
        let moved = later.once_at(&unmoved).filter(|found| found.1.is_superset(&own) && !is_earlier(found));
        // An id is given at birth, so whoever has one that `old` lacked is somebody else.
        let may_be = |agent: &&Agent| {
            later.0.get(*agent).is_some_and(|Identity { ids, .. }| {
                ids.is_empty() || self.0.get(old).is_some_and(|old| !old.ids.is_disjoint(ids))
            })
        };
        moved.map(|(agent, _)| agent).chain([&unmoved]).find(may_be).cloned()
    }

    /// Who `agent`, one of these, was among the `earlier` ones.
    pub fn predecessor<'e>(&self, agent: &Agent, earlier: &'e Self) -> Option<&'e Agent> {
        let mut names = self.trail(agent).1;
        names.insert(folder(agent));
        let mut namesakes = earlier.agents().filter(|old| names.contains(&folder(old)));
        namesakes.find(|old| earlier.successor(old, self).as_ref() == Some(agent))
    }

    /// The neighbours of `place` that once had its folder.
    fn once_at<'a>(&'a self, place: &'a Agent) -> impl Iterator<Item = Trail<'a>> {
        let movers = self.0.iter().filter(|(_, it)| !it.former.is_empty()).map(|(agent, _)| agent);
        let neighbours = movers.filter(move |agent| *agent != place && is_neighbour(agent, place));
        neighbours.map(|agent| self.trail(agent)).filter(|(_, trail)| trail.contains(&folder(place)))
    }

    fn trail<'a>(&self, agent: &'a Agent) -> Trail<'a> {
        let is_member = |agent: &Agent| matches!(agent, Agent::Member(..));
        let former = self.0.get(agent).into_iter().flat_map(|it| &it.former);
        (agent, former.filter(|old| is_member(old) == is_member(agent)).map(folder).collect())
    }
}

fn folder(agent: &Agent) -> String {
    agent.dir().file_name().to_owned()
}

fn is_neighbour(one: &Agent, other: &Agent) -> bool {
    one.dir().parent() == other.dir().parent()
}

//! A team's members, from its roster and its folders together, so that neither can hide one.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use crate::error::refuse;
use crate::format::document::Flaw;
use crate::format::team::roster::{MemberStatus, RosterEntry, RosterFile};
use crate::format::{Agent, Name, Team, Time, text};
use crate::store::Snapshot;

/// What the roster says of a teammate. One that it does not list is active, and the rest is unknown.
#[derive(Clone, Debug, Serialize)]
pub struct Member {
    #[serde(rename = "name")]
    pub agent: Agent,
    pub status: MemberStatus,
    pub model: Option<String>,
    pub scope: Option<String>,
    /// The subagent definition that it is spawned from.
    pub subagent: Option<String>,
    pub plan_approval: bool,
    pub spawned_at: Option<Time>,
    pub revived_count: u64,
    /// `receipt`, `lead` or `user`: how it was last known to be back.
    pub confirmed_by: Option<String>,
    pub confirmed_at: Option<Time>,
    pub bench_reason: Option<String>,
    /// Whether it joined because the lead spawned it, and not through `team add`.
    #[serde(skip)]
    pub enrolled_by_spawn: bool,
    #[serde(skip)]
    pub entry: RosterEntry,
}

impl Member {
    pub fn new(agent: Agent, entry: RosterEntry) -> Self {
        let text = |key| entry.text(key).map(str::to_owned);
        Self {
            agent,
            status: entry.status(),
            model: text("model"),
            scope: entry.scope(),
            subagent: entry.role_source("subagent_name").map(str::to_owned),
            plan_approval: entry.flag("plan_mode_gating"),
            spawned_at: entry.time("spawned_at"),
            revived_count: entry.revived_count(),
            confirmed_by: text("confirmed_by"),
            confirmed_at: entry.time("confirmed_at"),
            bench_reason: text("bench_reason"),
            enrolled_by_spawn: entry.text("enrolled") == Some("spawn"),
            entry,
        }
    }
}

/// Who is in one team, and who has left it.
///
/// It joins `TEAMMATE_INFO.json` with the teammates' folders, since people edit either by hand. Reading
/// never fails over a damaged file, and [`Roster::edit`] never overwrites one.
#[derive(Clone, Debug, Serialize)]
pub struct Roster {
    pub team: Team,
    /// In the roster's order, then the folders that it does not list.
    pub members: Vec<Member>,
    /// Those who were removed, and whose folders stay.
    pub left: Vec<Agent>,
    pub disbanded: bool,
    /// Why the roster could not be read, in which case every folder counts as an active member.
    pub flaw: Option<Flaw>,
    #[serde(skip)]
    pub lead_name: Option<String>,
}

impl Roster {
    pub fn read(tree: &Snapshot, team: &Team) -> Result<Self> {
        let (file, mut flaw) = match parse(tree, team)? {
            Ok(file) => (file, None),
            Err(flaw) => (empty(team), Some(flaw)),
        };
        let folders = tree.list(&team.teammates())?.into_iter().filter(|entry| entry.is_dir);
        let folders: Vec<Agent> = folders.filter_map(|entry| Agent::of_dir(&entry.path)).collect();
        let key = |agent: &Agent| text::fold(agent.name().as_str());
        let housed: HashMap<String, &Agent> = folders.iter().rev().map(|agent| (key(agent), agent)).collect();
        let (mut members, mut listed) = (Vec::new(), HashSet::new());
        let present = file.members.iter().filter(|entry| entry.status() != MemberStatus::Offboarded);
        for entry in present.filter(|entry| listed.insert(entry.key())) {
            let unhoused = || Name::of_folder(&entry.name().replace(' ', "_")).map(|name| team.member(name));
            match housed.get(&entry.key()).map(|&agent| agent.clone()).or_else(unhoused) {
                Some(agent) => members.push(Member::new(agent, entry.clone())),
                None => {
                    flaw = Some(Flaw {
                        line: 1,
                        what: format!("{:?} cannot be a teammate's name", entry.name()),
                    })
                }
            }
        }
        let taken: BTreeSet<&Agent> = listed.iter().filter_map(|key| housed.get(key).copied()).collect();
        let gone = file.keys_of_leavers();
        let others = folders.iter().filter(|agent| !taken.contains(agent)).cloned();
        let (left, unlisted): (Vec<_>, Vec<_>) = others.partition(|agent| gone.contains(&key(agent)));
        members.extend(unlisted.into_iter().map(|agent| Member::new(agent, RosterEntry::default())));
        Ok(Self {
            team: team.clone(),
            disbanded: file.is_disbanded(),
            members,
            left,
            flaw,
            lead_name: file.lead_name().map(str::to_owned),
        })
    }

    pub fn member(&self, agent: &Agent) -> Option<&Member> {
        self.members.iter().find(|member| member.agent == *agent)
    }

    /// Like [`Self::member`], but also for one who has left.
    pub fn place_of(&self, agent: &Agent) -> Option<Member> {
        let gone = || Member {
            status: MemberStatus::Offboarded,
            ..Member::new(agent.clone(), RosterEntry::default())
        };
        self.member(agent).cloned().or_else(|| self.left.contains(agent).then(gone))
    }

    /// The roster's flaw as one line, with its file.
    pub fn problem(&self) -> Option<String> {
        self.flaw.as_ref().map(|flaw| flaw.in_file(&self.team.roster()))
    }

    /// Changes a teammate's entry, making one if the roster does not list it.
    pub fn edit_entry<T>(
        tree: &mut Snapshot,
        agent: &Agent,
        now: Time,
        change: impl FnOnce(&mut RosterEntry) -> T,
    ) -> Result<T> {
        let Agent::Member(team, name) = agent else {
            return Err(refuse(
                format!("{agent} is not a teammate"),
                "see the teammates with `atwz team list`",
            ));
        };
        Self::edit(tree, team, now, |file| change(file.entry(name.as_str(), now)))
    }

    /// Changes a roster. One that cannot be read is never overwritten, and one that stays the same is not written.
    pub fn edit<T>(
        tree: &mut Snapshot,
        team: &Team,
        now: Time,
        change: impl FnOnce(&mut RosterFile) -> T,
    ) -> Result<T> {
        let path = team.roster();
        let old = parse(tree, team)?.map_err(|flaw| {
            refuse(
                flaw.in_file(&path),
                format!("mend that line, or go back with `atwz restore {path} --at yesterday`"),
            )
        })?;
        let mut file = old.clone();
        let value = change(&mut file);
        if file != old || tree.blob_id(&path)?.is_none() {
            let content = file.render(now);
            if let Err(flaw) = RosterFile::parse(content.as_bytes()) {
                return Err(refuse(
                    format!("{path} would become unreadable: {}", flaw.what),
                    "shorten what you gave, or delete old entries from that file",
                ));
            }
            tree.put(&path, text::restored(&content))?;
        }
        Ok(value)
    }
}

fn parse(tree: &Snapshot, team: &Team) -> Result<Result<RosterFile, Flaw>> {
    let bytes = tree.read(&team.roster())?.filter(|bytes| !bytes.trim_ascii().is_empty());
    Ok(bytes.map_or_else(|| Ok(empty(team)), |bytes| RosterFile::parse(&bytes)))
}

fn empty(team: &Team) -> RosterFile {
    RosterFile::new(&team.to_string(), team.slug().as_str())
}

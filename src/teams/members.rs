//! `team list`, `team set` and `team bench`: the teammates who stay.

use anyhow::Result;
use serde::Serialize;

use crate::caller::Caller;
use crate::error::refuse;
use crate::format::team::{readme, recipe};
use crate::format::{Action, Agent, Kind, PathKind, Team, Time, WorkFile, ZonePath};
use crate::store::Snapshot;
use crate::work::Work;
use crate::zone::directory::roster::Member;
use crate::zone::directory::{AddressBook, Roster};
use crate::zone::workdir::Scope;
use crate::zone::{Directory, Zone};

#[derive(Serialize)]
pub struct ListedTeam {
    #[serde(flatten)]
    pub roster: Roster,
    /// Each member's role in a line, in the roster's order.
    #[serde(skip)]
    pub roles: Vec<String>,
}

/// New values for a teammate. Those that are not given stay.
pub struct MemberChanges {
    pub role: Option<String>,
    pub model: Option<String>,
    pub scope: Option<String>,
}

/// Every agent, by a name that any command accepts, and every team.
pub fn names(caller: &Caller) -> Result<(Vec<String>, Vec<Team>)> {
    let zone = caller.zone()?;
    let directory = Directory::read(&zone.snapshot()?)?;
    Ok((directory.spellings(), directory.teams()))
}

/// The named team, or all of them.
pub fn list(caller: &Caller, team: Option<&str>) -> Result<Vec<ListedTeam>> {
    let zone = caller.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let (directory, work) = (Directory::read(&tree)?, Work::open(&tree)?);
    let teams = match team {
        Some(name) => vec![directory.team(name)?],
        None => directory.teams(),
    };
    let listed = |team| {
        let roster = Roster::read(&tree, team)?;
        let roles = roster.members.iter().map(|member| {
            let role = super::role_as(&tree, &member.agent, Some(member))?;
            Ok(readme::summary(&role) + &work.signature(&role)?)
        });
        Ok(ListedTeam { roles: roles.collect::<Result<_>>()?, roster })
    };
    teams.iter().map(listed).collect()
}

/// Benches a teammate, so that a reactivation passes it over unless it is named.
pub fn bench(caller: &Caller, name: &str, reason: Option<&str>) -> Result<Member> {
    let zone = &*caller.zone()?;
    change_member(zone, name, "bench a teammate", |tree, agent| {
        let redacted = reason.map(|reason| zone.redacted_line(reason));
        Roster::edit_entry(tree, agent, zone.now(), |entry| entry.bench(redacted.as_deref(), zone.now()))?;
        Ok(format!("bench {agent}{}", reason.map(|reason| format!(": {reason}")).unwrap_or_default()))
    })
}

pub fn set(caller: &Caller, name: &str, new: &MemberChanges) -> Result<Member> {
    let zone = &*caller.zone()?;
    change_member(zone, name, "change a teammate", |tree, agent| {
        let mut changed = Vec::new();
        if let Some(role) = &new.role {
            zone.required_line(role, "the role", "say what the teammate is for")?;
            let role = zone.store().redact_text(role);
            tree.put(&agent.file(WorkFile::README), readme::render(agent.name(), &role))?;
            Roster::edit_entry(tree, agent, zone.now(), |entry| entry.describe(&readme::summary(&role)))?;
            changed.push("role");
        }
        for (key, value) in [("model", &new.model), ("scope", &new.scope)] {
            if let Some(value) = value {
                Roster::edit_entry(tree, agent, zone.now(), |entry| {
                    entry.set(key, zone.redacted_line(value))
                })?;
                changed.push(key);
            }
        }
        Ok(format!("set {} of {agent}", changed.join(", ")))
    })
}

/// Makes one change to the named teammate, as one commit, if the actor is its lead or the user.
/// `deed` names the change in a refusal, and `change` returns the commit's summary.
pub fn change_member(
    zone: &Zone,
    name: &str,
    deed: &str,
    change: impl FnOnce(&mut Snapshot, &Agent) -> Result<String>,
) -> Result<Member> {
    let (team, agent) = teammate(zone, name)?;
    let actor = zone.lead_or_user(&team, deed)?;
    let saved = zone.write(&Scope::Paths(vec![team.roster(), agent.dir()]), |tree| {
        // The teammate may have been removed or renamed while this waited for the lock.
        let agent = AddressBook::read(tree)?.agent(&agent.address(), None)?;
        let summary = change(tree, &agent)?;
        let entry = Roster::edit_entry(tree, &agent, zone.now(), |entry| entry.clone())?;
        Ok((Action::new(actor, Kind::Team, summary), Member::new(agent, entry)))
    })?;
    Ok(saved.value)
}

/// The teammate that `name` means to the actor, and its team.
pub fn teammate(zone: &Zone, name: &str) -> Result<(Team, Agent)> {
    let agent = AddressBook::read(&zone.snapshot()?)?.agent(name, zone.actor()?.team())?;
    match &agent {
        Agent::Member(team, _) => Ok((team.clone(), agent)),
        _ => Err(refuse(format!("{agent} is not a teammate"), "see the teammates with `atwz team list`")),
    }
}

/// Logs that a member joined or left, in its team's newest recipe if there is one.
pub fn log_in_recipe(tree: &mut Snapshot, change: &str, member: &Agent, now: Time) -> Result<()> {
    let Some(team) = member.team() else { return Ok(()) };
    let Some(newest) = recipe_files(tree, team)?.pop() else { return Ok(()) };
    tree.edit(&newest, |bytes| recipe::amend(bytes, change, member.name().as_str(), now))
}

/// A team's recipes, the oldest first.
pub fn recipe_files(tree: &Snapshot, team: &Team) -> Result<Vec<ZonePath>> {
    let paths = tree.files(&team.recipes())?.into_iter().map(|(path, _)| path);
    Ok(paths.filter(|path| matches!(PathKind::of(path), PathKind::Recipe(_))).collect())
}

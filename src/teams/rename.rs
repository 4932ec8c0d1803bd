//! Promotion and renaming: a workstation moves, and everything that names it follows.

use anyhow::Result;

use super::onboard::{self, AgentHome};
use super::{member_table, names};
use crate::caller::{Caller, binding};
use crate::documents::{Rooms, readdress};
use crate::error::refuse;
use crate::format::team::ledger;
use crate::format::{Action, Actor, Agent, Kind, Name, Team, Time, WorkFile};
use crate::store::Snapshot;
use crate::zone::directory::AddressBook;
use crate::zone::directory::roster::Roster;
use crate::zone::workdir::Scope;
use crate::zone::workstation;

/// Makes a solo agent the lead of a new team, on its own word or the user's.
pub fn promote(caller: &Caller, name: &str) -> Result<AgentHome> {
    let zone = &*caller.zone()?;
    let (actor, solo) = (zone.actor()?, zone.find(name)?);
    itself_or_user(&actor, &solo, "promote")?;
    zone.write(&Scope::Trees(vec![solo.dir(), member_table::path()]), |tree| {
        Ok((Action { actor, ..promote_in(tree, &solo, zone.now())? }, ()))
    })?;
    let lead = Team::new(solo.name().clone()).lead();
    binding::follow(zone, &solo, &lead);
    Ok(lead.into())
}

/// The promotion itself, as the agent's own action. It keeps its name and its files.
pub fn promote_in(tree: &mut Snapshot, solo: &Agent, now: Time) -> Result<Action> {
    let Agent::Solo(name) = solo else {
        let team = solo.team().map(Team::to_string).unwrap_or_default();
        return Err(refuse(
            format!("{solo} is in {team} already, and only an agent that works alone is promoted"),
            "start another team with `atwz onboard NAME --team --role TEXT`",
        ));
    };
    let team = Team::new(name.clone());
    names::check_free(tree, &team.lead(), Some(solo))?;

    let moved = vec![workstation::relocate(tree, solo, &team.lead())?];
    onboard::add_team_files(tree, &team, now)?;
    member_table::set_row(tree, solo, &team.lead())?;
    Ok(Action { moved, ..Action::new(team.lead(), Kind::Promote, format!("{name} now leads {team}")) })
}

/// Renames a solo agent, a teammate, or a lead and with it the team. Teammates keep their names.
/// Returns who the agent was, and where it is now.
pub fn rename(caller: &Caller, old: &str, new: &str) -> Result<(Agent, AgentHome)> {
    let zone = &*caller.zone()?;
    let old = AddressBook::read(&zone.snapshot()?)?.agent(old, zone.actor()?.team())?;
    let name = Name::parse(new)?;
    let (actor, new) = match &old {
        Agent::Member(team, _) => (zone.lead_or_user(team, "rename a teammate")?, team.member(name)),
        Agent::Lead(_) => (zone.actor()?, Team::named(name).lead()),
        Agent::Solo(_) | Agent::Person(..) => (zone.actor()?, Agent::Solo(name)),
    };
    if !matches!(old, Agent::Member(..)) {
        itself_or_user(&actor, &old, "rename")?;
    }
    if old.name().matches(new.name().as_str()) {
        return Err(refuse(
            format!("{new} is the name that {old} has, but for letter case at most"),
            "choose another name: letter case never tells two apart",
        ));
    }
    let saved = zone.write(&Scope::All, |tree| {
        let moves = rename_in(tree, &old, &new, zone.now())?;
        let actor = if actor.agent() == Some(&old) { Actor::from(&new) } else { actor };
        let moved = vec![(old.dir(), new.dir())];
        Ok((Action { moved, ..Action::new(actor, Kind::Rename, format!("{old} is now {new}")) }, moves))
    })?;
    for (from, to) in &saved.value {
        binding::follow(zone, from, to);
    }
    Ok((old, new.into()))
}

/// The renaming itself.
pub fn rename_in(tree: &mut Snapshot, old: &Agent, new: &Agent, now: Time) -> Result<Vec<(Agent, Agent)>> {
    names::check_free(tree, new, Some(old))?;

    let mut moves = vec![(old.clone(), new.clone())];
    if let (Agent::Lead(from), Agent::Lead(to)) = (old, new) {
        let Roster { members, left, .. } = Roster::read(tree, from)?;
        let everyone = members.into_iter().map(|member| member.agent).chain(left);
        moves.extend(everyone.map(|agent| (agent.clone(), to.member(agent.name().clone()))));
    }
    let rooms = Rooms::read(tree, *now.offset())?;
    readdress::follow(tree, &rooms, &moves)?;
    workstation::relocate(tree, old, new)?;
    for (from, to) in &moves[1..] {
        workstation::note_former_home(tree, from, to)?;
    }
    rename_in_records(tree, old, new, now)?;
    Ok(moves)
}

fn rename_in_records(tree: &mut Snapshot, old: &Agent, new: &Agent, now: Time) -> Result<()> {
    let (old_name, new_name) = (old.name().as_str(), new.name().as_str());
    tree.edit(&new.file(WorkFile::README), |bytes| {
        match bytes.strip_prefix(format!("# {old}\n").as_bytes()) {
            Some(rest) => [format!("# {new}\n").as_bytes(), rest].concat(),
            None => bytes.to_vec(),
        }
    })?;
    match new {
        Agent::Member(team, _) => {
            Roster::edit(tree, team, now, |roster| roster.entry(old_name, now).set("name", new_name))?;
            return tree.edit(&team.ledger(), |bytes| ledger::rename_member(bytes, old_name, new_name));
        }
        Agent::Lead(team) => {
            Roster::edit(tree, team, now, |roster| roster.rename(&team.to_string(), new_name))?
        }
        Agent::Solo(_) | Agent::Person(..) => {}
    }
    member_table::set_row(tree, old, new)
}

fn itself_or_user(actor: &Actor, agent: &Agent, verb: &str) -> Result<()> {
    match actor.agent() {
        Some(other) if other != agent => Err(refuse(
            format!("{other} cannot {verb} {agent}: only {agent} itself or the user can"),
            format!("ask it: `atwz send --to {} --subject \"Please {verb} yourself\"`", agent.address()),
        )),
        _ => Ok(()),
    }
}

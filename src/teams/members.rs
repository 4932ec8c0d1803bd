//! A team's members, and the recipes that repeat its make-up.

use anyhow::Result;
use serde::Serialize;

use super::changes::{self, Terms};
use super::recipes::{self, Kept};
use super::removal::{self, Departure, OpenWork};
use super::requests::Placed;
use super::{Hire, TeamRun};
use crate::caller::{Caller, binding};
use crate::format::Team;
use crate::format::team::readme;
use crate::teams;
use crate::work::Work;
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workdir::Scope;
use crate::zone::{Directory, directory};

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub roster: Roster,
    /// Each member's, in a line.
    #[serde(skip)]
    pub roles: Vec<String>,
}

pub fn add(caller: &Caller, team: &str, name: &str, hire: Hire) -> Result<(Team, Placed)> {
    let zone = caller.zone()?;
    let team = directory::team_meant(&zone, Some(team))?;
    let occasion = TeamRun::now(zone.store(), &team, binding::id(caller, &zone).as_deref());
    let member = teams::add(&zone, &team, name, &Hire { occasion, ..hire })?;
    Ok((team, member.agent.into()))
}

/// The named team, or all.
pub fn list(caller: &Caller, team: Option<&str>) -> Result<Vec<Listed>> {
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
            let role = member.role(&tree)?;
            Ok(readme::summary(&role) + &work.signature(&role)?)
        });
        Ok(Listed { roles: roles.collect::<Result<_>>()?, roster })
    };
    teams.iter().map(listed).collect()
}

pub fn set(caller: &Caller, name: &str, terms: &Terms) -> Result<Member> {
    changes::set_terms(&*caller.zone()?, name, terms)
}

pub fn bench(caller: &Caller, name: &str, why: Option<&str>) -> Result<Member> {
    changes::order_bench(&*caller.zone()?, name, why)
}

/// Takes the caller's word on whether a teammate came back.
pub fn confirm(caller: &Caller, name: &str, is_back: bool) -> Result<Member> {
    let zone = caller.zone()?;
    teams::take_word(&zone, name, is_back, binding::id(caller, &zone).as_deref())
}

pub fn remove(caller: &Caller, name: &str, why: &str, work: Option<&OpenWork>) -> Result<Departure> {
    removal::remove(&*caller.zone()?, name, why, work)
}

pub fn disband(
    caller: &Caller,
    team: &str,
    why: &str,
    work: Option<&OpenWork>,
) -> Result<(Team, Vec<Departure>)> {
    let zone = caller.zone()?;
    let team = directory::team_meant(&zone, Some(team))?;
    removal::disband(&zone, &team, why, work).map(|departures| (team, departures))
}

/// With no team given, it is the one called `name`, or else the caller's.
pub fn save_recipe(
    caller: &Caller,
    name: Option<&str>,
    team: Option<&str>,
    task: Option<&str>,
) -> Result<Kept> {
    let zone = caller.zone()?;
    let namesake =
        name.filter(|_| team.is_none()).and_then(|name| directory::team_meant(&zone, Some(name)).ok());
    recipes::save(&zone, &namesake.map_or_else(|| directory::team_meant(&zone, team), Ok)?, name, task)
}

pub fn apply_recipe(caller: &Caller, recipe: &str, team: &str) -> Result<Roster> {
    let zone = caller.zone()?;
    recipes::apply(&zone, recipe, team, binding::id(caller, &zone).as_deref())
}

pub fn list_recipes(caller: &Caller) -> Result<Vec<Kept>> {
    recipes::all(&caller.zone()?.present(&Scope::Live)?)
}

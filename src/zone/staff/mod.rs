//! Who works here: onboarding, rosters, promotions and departures.

pub mod changes;
mod hire;
mod members_table;
pub mod moves;
mod names;
mod profile;
pub mod recipes;
pub mod removal;
mod revival;

use anyhow::Result;

pub use self::changes::{bench, wake};
pub use self::hire::{Hire, add, create, enrol, onboard};
pub use self::members_table::align_member_table;
pub use self::profile::{member, role, role_as};
pub use self::revival::{Evidence, Occasion, begin_reactivation, confirm, take_word};

use super::Zone;
use super::directory::lineup;
pub use super::directory::lineup::{Lineup, Member, update};
pub use super::directory::{AddressBook, Party};
use crate::error::refuse;
use crate::model::{Actor, Team};

/// The actor, if it may manage this team. `deed` completes "only its lead or the user can".
pub fn lead_or_user(zone: &Zone, team: &Team, deed: &str) -> Result<Actor> {
    match zone.actor()? {
        Actor::Agent(agent) if agent != team.lead() => Err(refuse(
            format!("{agent} cannot {deed}: only the lead of {team} or the user can"),
            format!("ask the lead: `atwz send --to {team}/lead --subject \"Please {deed}\"`"),
        )),
        actor => Ok(actor),
    }
}

/// The named team; else the actor's own; else the only one that there is.
pub fn team_meant(zone: &Zone, named: Option<&str>) -> Result<Team> {
    let directory = super::Directory::read(&zone.snapshot()?)?;
    if let Some(name) = named {
        return directory.team(name);
    }
    if let Some(team) = zone.actor()?.team() {
        return Ok(team.clone());
    }
    match &directory.teams()[..] {
        [only] => Ok(only.clone()),
        [] => Err(refuse("there is no team yet", "start one with `atwz onboard NAME --team --role TEXT`")),
        [first, ..] => Err(refuse("there are several teams", format!("say which, as in `--team {first}`"))),
    }
}

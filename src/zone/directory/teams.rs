//! Which team a command is about, and who may manage it.

use anyhow::Result;

use super::names::Directory;
use crate::error::ErrorKind;
use crate::format::{Actor, Team};
use crate::zone::Zone;

/// The actor, if it may manage this team. `deed` completes "only its lead or the user can".
pub fn lead_or_user(zone: &Zone, team: &Team, deed: &str) -> Result<Actor> {
    match zone.actor()? {
        Actor::Agent(agent) if agent != team.lead() => Err(ErrorKind::Forbidden.refuse(
            format!("{agent} cannot {deed}: only the lead of {team} or the user can"),
            format!("ask the lead: `atwz send --to {team}/lead --subject \"Please {deed}\"`"),
        )),
        actor => Ok(actor),
    }
}

/// The named team; else the actor's own; else the only one that there is.
pub fn team_meant(zone: &Zone, named: Option<&str>) -> Result<Team> {
    let directory = Directory::read(&zone.snapshot()?)?;
    if let Some(name) = named {
        return directory.team(name);
    }
    if let Some(team) = zone.actor()?.team() {
        return Ok(team.clone());
    }
    match &directory.teams()[..] {
        [only] => Ok(only.clone()),
        [] => Err(ErrorKind::NotFound
            .refuse("there is no team yet", "start one with `atwz onboard NAME --team --role TEXT`")),
        [first, ..] => Err(ErrorKind::Ambiguous
            .refuse("there are several teams", format!("say which, as in `--team {first}`"))),
    }
}

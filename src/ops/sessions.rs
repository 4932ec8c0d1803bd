//! The sessions that belong to no agent: listing them, finding one, and bringing in those of the past.

use anyhow::Result;
use serde::Serialize;

use super::caller::variable;
use super::{Caller, binding};
use crate::clients;
use crate::error::ErrorKind;
use crate::model::When;
use crate::model::journal::{Card, Owner};
use crate::model::time::Edge;
use crate::session::Sessions;
use crate::session::recorder::import::{self, Outcome};
use crate::zone::{Zone, sessions};

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub card: Card,
    /// Whether it is running on this machine.
    pub running: bool,
}

/// Every session, the last at work first.
pub fn list(caller: &Caller) -> Result<Vec<Listed>> {
    let zone = caller.zone()?;
    binding::recover(&zone);
    let (tree, local) = (zone.snapshot()?, Sessions::of(zone.store().location()).all());
    let mut all = Vec::new();
    for dir in sessions::all(&tree)? {
        let running = local.iter().any(|session| session.key == dir.id() && session.is_running());
        all.extend(sessions::card(&tree, &dir)?.map(|card| Listed { card, running }));
    }
    all.sort_by_key(|listed| std::cmp::Reverse((listed.card.last, listed.card.order)));
    Ok(all)
}

/// The agent with this name, or else the session whose id starts so. One that became an agent stands for that agent.
pub(super) fn owner(zone: &Zone, typed: &str) -> Result<Owner> {
    let no_agent = match zone.find(typed) {
        Ok(agent) => return Ok(Owner::Agent(agent)),
        Err(no_agent) => no_agent,
    };
    let tree = zone.snapshot()?;
    let Some(dir) = sessions::named(&tree, typed)? else {
        let is_like_an_id =
            typed.contains(|c: char| c.is_ascii_digit()) && sessions::recent(&tree)?.next().is_some();
        return Err(match is_like_an_id {
            true => ErrorKind::NotFound.refuse(
                format!("there is no agent or session {typed:?}"),
                "see them with `atwz sessions` and `atwz status`",
            ),
            false => no_agent,
        });
    };
    match sessions::card(&tree, &dir)?.and_then(|card| card.agent) {
        Some(agent) => zone.find(&agent).map(Owner::Agent),
        None => Ok(Owner::Session(dir)),
    }
}

#[derive(Serialize)]
pub struct Imported {
    pub dry_run: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Records the transcripts that the clients have of this project. `progress` is told how many are done, and of how many.
pub fn import(
    caller: &Caller,
    since: Option<&str>,
    dry_run: bool,
    progress: &dyn Fn(usize, usize),
) -> Result<Imported> {
    let zone = if dry_run { caller.zone()? } else { caller.started_zone()?.0 };
    let since = match since.map(|since| caller.when(since, Edge::Start)).transpose()? {
        Some(When::Time(time)) => Some(time),
        Some(When::Commit(_)) => {
            return Err(ErrorKind::Invalid
                .refuse("--since needs a time, and not a commit", "give a date, or an age such as 7d"));
        }
        None => None,
    };
    let candidates = import::candidates(&zone, clients::ALL, variable, since)?;
    let outcome = import::run(&zone, &candidates, since, dry_run, &|done| progress(done, candidates.len()))?;
    Ok(Imported { dry_run, outcome })
}

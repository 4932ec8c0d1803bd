//! A team's saved recipes, of which the newest logs how the roster has changed since.

use anyhow::Result;

use crate::format::team::recipe;
use crate::format::{Agent, PathKind, Team, Time, ZonePath};
use crate::store::Snapshot;

/// Logs a change of the roster in the team's newest recipe, if it has one.
pub fn amend(tree: &mut Snapshot, change: &str, member: &Agent, now: Time) -> Result<()> {
    let Some(team) = member.team() else { return Ok(()) };
    let Some(newest) = files(tree, team)?.pop() else { return Ok(()) };
    tree.edit(&newest, |bytes| recipe::amend(bytes, change, member.name().as_str(), now))
}

pub fn files(tree: &Snapshot, team: &Team) -> Result<Vec<ZonePath>> {
    let paths = tree.files(&team.recipes())?.into_iter().map(|(path, _)| path);
    Ok(paths.filter(|path| matches!(PathKind::of(path), PathKind::Recipe(_))).collect())
}

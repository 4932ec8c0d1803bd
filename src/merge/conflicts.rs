//! Conflicts that a merge left for someone to look at, and settling them.

use anyhow::Result;
use serde::Serialize;

use crate::error::refuse;
use crate::format::merge::{self, Conflict};
use crate::format::{Action, Actor, Agent, Kind, PathKind, ZonePath, text};
use crate::store::Snapshot;
use crate::zone::workdir::{self, Scope};
use crate::zone::{Saved, Zone};

/// A file that two sides changed in the same place.
#[derive(Clone, Debug, Serialize)]
pub struct Unsettled {
    /// Where the file is now.
    pub path: ZonePath,
    /// The version that lost.
    pub other: ZonePath,
    #[serde(skip)]
    record: Conflict,
}

/// Which side of a conflict stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Current,
    Other,
}

#[derive(Serialize)]
pub struct Settled {
    pub path: ZonePath,
}

/// Every unsettled conflict, sorted by path.
pub fn unsettled(tree: &Snapshot) -> Result<Vec<Unsettled>> {
    let mut all = Vec::new();
    for (other, _) in tree.files(&Conflict::root())? {
        let Some(record) = Conflict::of_lost(&other) else { continue };
        let moved = match tree.blob_id(&record.path)? {
            Some(_) => None,
            None => workdir::forward::target(tree, &record.path)?,
        };
        all.push(Unsettled { path: moved.unwrap_or_else(|| record.path.clone()), other, record });
    }
    all.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}

/// Settles the conflicts of a file, or the one whose losing version is at `path`.
pub fn settle(zone: &Zone, path: &ZonePath, keep: Side) -> Result<Saved<Settled>> {
    let actor = zone.actor()?;
    zone.write(&Scope::All, |tree| {
        let conflicts = chosen(tree, path, keep)?;
        let file = conflicts[0].path.clone();
        check_right(&actor, &file)?;
        for conflict in &conflicts {
            if keep == Side::Other {
                reverse(tree, conflict)?;
            }
            tree.remove(&conflict.record.dir())?;
        }
        let side = if keep == Side::Other { "other" } else { "current" };
        let action = Action::new(actor.clone(), Kind::Settle, format!("keep the {side} side of {file}"));
        Ok((action, Settled { path: file }))
    })
}

/// The conflicts that `path` names: at least one, and only one if its other side is to stand.
fn chosen(tree: &Snapshot, path: &ZonePath, keep: Side) -> Result<Vec<Unsettled>> {
    let (named, rest): (Vec<_>, Vec<_>) =
        unsettled(tree)?.into_iter().partition(|conflict| [&conflict.path, &conflict.other].contains(&path));
    match (&named[..], rest.first()) {
        ([], None) => Err(refuse(
            format!("{path} has no conflict, and nor has any other file"),
            "nothing needs settling",
        )),
        ([], Some(elsewhere)) => Err(refuse(
            format!("{path} has no conflict, but {} has", elsewhere.path),
            "`atwz status` lists them all",
        )),
        ([_, _, ..], _) if keep == Side::Other => {
            let others: Vec<&str> = named.iter().map(|conflict| conflict.other.as_str()).collect();
            Err(refuse(
                format!("{path} has {} other versions: {}", others.len(), others.join(", ")),
                format!(
                    "name the one to keep, as in `atwz settle {} --keep other`",
                    shlex::try_quote(others[0])?
                ),
            ))
        }
        _ => Ok(named),
    }
}

fn check_right(actor: &Actor, file: &ZonePath) -> Result<()> {
    match (actor.agent(), PathKind::owner(file)) {
        (Some(agent), Some(owner))
            if *agent != owner && !(agent.is_lead() && agent.team() == owner.team()) =>
        {
            Err(refuse(
                format!("{agent} cannot settle {file}: it is in {owner}'s workstation"),
                format!("leave it to {owner}, its lead or the user"),
            ))
        }
        _ => Ok(()),
    }
}

/// Gives what was disputed to the side that lost, and keeps what has been written since.
fn reverse(tree: &mut Snapshot, conflict: &Unsettled) -> Result<()> {
    let kept = |path: &ZonePath| {
        let content = tree.read(path)?;
        content.map(|content| with_present_names(tree, &conflict.path, content)).transpose()
    };
    let lost = kept(&conflict.other)?.unwrap_or_default();
    let content = match (kept(&conflict.record.won())?, tree.read(&conflict.path)?) {
        (Some(won), Some(current)) => merge::file(&conflict.path, Some(&won), &lost, &current).content,
        _ => lost,
    };
    tree.put(&conflict.path, content).map(drop)
}

/// An old version of a roster would bring a renamed teammate back under its old name.
fn with_present_names(tree: &Snapshot, file: &ZonePath, content: Vec<u8>) -> Result<Vec<u8>> {
    let PathKind::Roster(team) = PathKind::of(file) else { return Ok(content) };
    let homes = tree.homes()?;
    let given_up = homes.former().filter(|(_, old)| !homes.contains(&team.member(old.name().clone())));
    let names = given_up.chain(homes.agents().map(|agent| (agent, agent)));
    let names = names.filter(|(agent, _)| matches!(agent, Agent::Member(own, _) if *own == team));
    let names: Vec<_> = names.map(|(agent, old)| (old.name().as_str(), agent.name().as_str())).collect();
    Ok(merge::rename_members(&text::decode(&content), &names).map_or(content, String::into_bytes))
}

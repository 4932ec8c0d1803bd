//! A name can be used again. Its new bearer is another agent, and gets nothing of the last one's.

use anyhow::Result;
use chrono::{Offset, Utc};

use crate::documents::{self, Rooms, readdress};
use crate::format::lists::promises;
use crate::format::{Action, Actor, Agent, Kind, PathKind, Time, WorkFile, text};
use crate::store::{Snapshot, Transaction};
use crate::zone::directory::Party;
use crate::zone::directory::roster::Roster;
use crate::zone::{Zone, workstation};

/// Gives a new agent its id, which every machine would derive alike and no other agent has.
pub fn write_id(tree: &mut Snapshot, agent: &Agent, now: Time) -> Result<()> {
    let tip = tree.commit().map(|tip| tip.to_string()).unwrap_or_default();
    let id = text::short_id(&[&agent.address(), &now.timestamp().to_string(), &tip]);
    tree.put(&agent.file(WorkFile::ID), format!("{id}\n")).map(drop)
}

/// Moves aside the workstations of those who left and whose names the `newcomers` are to have.
///
/// Each move is a commit of its own, so that history can tell the two bearers apart.
pub fn retire_leavers(zone: &Zone, tx: &mut Transaction, actor: &Actor, newcomers: &[Agent]) -> Result<()> {
    let Some(team) = newcomers.first().and_then(Agent::team) else { return Ok(()) };
    for leaver in Roster::read(tx, team)?.left.iter().filter(|leaver| newcomers.contains(leaver)) {
        let mut retired = leaver.retired(1);
        for nth in 2.. {
            if !tx.is_dir(&retired.dir())? {
                break;
            }
            retired = leaver.retired(nth);
        }
        let moved = vec![workstation::relocate(tx, leaver, &retired)?];
        Roster::edit(tx, team, zone.now(), |roster| {
            roster.rename_leaver(leaver.name().as_str(), retired.name().as_str())
        })?;
        let summary = format!("{leaver}, who left, is now {retired}");
        zone.commit(tx, Action { moved, ..Action::new(actor.clone(), Kind::Rename, summary) })?;
    }
    Ok(())
}

/// Respells the documents and open promises that mean an earlier bearer of a newcomer's name.
/// The archives are read only if there was one. `mover` is the newcomer, if it only changes its name.
pub fn readdress_old_documents(
    tree: &mut Snapshot,
    newcomers: &[Agent],
    mover: Option<&Agent>,
) -> Result<()> {
    let homes = tree.homes()?;
    let mut names = Vec::new();
    for newcomer in newcomers {
        let name = newcomer.name();
        let bore_it =
            |(agent, old): (&Agent, &Agent)| Some(agent) != mover && old.name().matches(name.as_str());
        if homes.former().any(bore_it) || tree.blob_id(&PathKind::departed(name))?.is_some() {
            let (dir, role) = (newcomer.dir(), newcomer.team().and_then(|team| team.role_of(name)));
            names.extend([name.as_str(), dir.file_name()].into_iter().chain(role).map(text::fold));
        }
    }
    if names.is_empty() {
        return Ok(());
    }
    let respelt = |word: &str, party: &Party| {
        let bare = word.trim().trim_start_matches('@').trim_end_matches('/');
        let address = match party {
            Party::Unknown(_) => format!("{bare}{}", Agent::RETIRED),
            party => party.address(),
        };
        let is_taken = bare.split('/').any(|part| names.contains(&text::fold(part)));
        (is_taken && address != word).then_some(address)
    };
    let rooms = Rooms::read(tree, Utc.fix())?;
    for document in &rooms.documents {
        readdress::respell(tree, document, respelt)?;
    }
    for path in documents::archived(tree, &rooms.book)? {
        let document = rooms.load(tree, path)?;
        readdress::respell(tree, &document, respelt)?;
    }
    for agent in homes.agents() {
        let recipient = |word: &str| respelt(word, &rooms.book.resolve(word, agent.team()));
        tree.edit(&agent.file(promises::FILE), |bytes| promises::readdress(bytes, recipient))?;
    }
    Ok(())
}

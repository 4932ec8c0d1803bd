//! `inbox`: the documents and rules that are open for one reader.

use anyhow::Result;
use serde::Serialize;

use super::Document;
use super::{Rooms, room_paths, rules};
use crate::caller::Caller;
use crate::format::team::ledger::Rule;
use crate::format::{Actor, Team};
use crate::work::Work;
use crate::zone::workdir::Scope;

/// What is open for one reader, the oldest first.
#[derive(Serialize)]
pub struct Inbox {
    #[serde(skip)]
    pub reader: Actor,
    pub inbox: Vec<Document>,
    pub sent: Vec<Document>,
    /// For the user: what passes between agents.
    pub others: Vec<Document>,
    /// The rules that the reader has yet to acknowledge.
    pub rules: Vec<Rule>,
}

/// The inbox of the named agent, or else the caller's.
pub fn inbox(caller: &Caller, whose: Option<&str>) -> Result<Inbox> {
    let zone = caller.zone()?;
    let reader = whose.map_or_else(|| zone.actor(), |name| zone.find(name).map(Actor::Agent))?;
    let mut paths = room_paths(&zone)?;
    paths.extend(reader.team().map(Team::ledger));
    let tree = zone.present(&Scope::Paths(paths))?;
    let rooms = Rooms::read(&tree, *zone.now().offset())?;
    let is_between_agents = |document: &&Document| {
        reader == Actor::User
            && !document.awaits(&reader)
            && !document.informs(&reader)
            && !document.is_managed_by(&reader)
    };
    let work = Work::open(&tree)?;
    let rules = reader.agent().map(|agent| rules::rules_for(&tree, agent)).transpose()?;
    Ok(Inbox {
        inbox: rooms.inbox(&reader).into_iter().cloned().collect(),
        sent: rooms.sent(&reader).into_iter().cloned().collect(),
        others: rooms.documents.iter().filter(is_between_agents).cloned().collect(),
        rules: rules.into_iter().flatten().map(|rule| rule.signed(&work)).collect::<Result<_>>()?,
        reader,
    })
}

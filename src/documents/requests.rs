//! Documents between agents.

use anyhow::Result;
use serde::Serialize;

use super::handoff::{self, Handed, Offer};
use super::rules::rules_for;
use super::send::NewDocument;
use super::{Document, Rooms};
use crate::caller::{Caller, binding};
use crate::documents;
use crate::format::Actor;
use crate::format::document::DocumentStatus;
use crate::format::team::ledger::Rule;
use crate::work::Work;
use crate::zone::directory::Party;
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
    /// Those that the reader has yet to acknowledge.
    pub rules: Vec<Rule>,
}

/// The named agent's, or the caller's.
pub fn inbox(caller: &Caller, whose: Option<&str>) -> Result<Inbox> {
    let zone = caller.zone()?;
    let reader = whose.map_or_else(|| zone.actor(), |name| zone.find(name).map(Actor::Agent))?;
    let mut paths = documents::room_paths(&zone)?;
    paths.extend(reader.team().map(|team| team.ledger()));
    let tree = zone.present(&Scope::Paths(paths))?;
    let rooms = Rooms::read(&tree, *zone.now().offset())?;
    let is_other = |document: &&Document| {
        reader == Actor::User
            && !document.awaits(&reader)
            && !document.informs(&reader)
            && !document.is_kept_by(&reader)
    };
    let (work, rules) =
        (Work::open(&tree)?, reader.agent().map(|agent| rules_for(&tree, agent)).transpose()?);
    Ok(Inbox {
        inbox: rooms.inbox(&reader).into_iter().cloned().collect(),
        sent: rooms.sent(&reader).into_iter().cloned().collect(),
        others: rooms.documents.iter().filter(is_other).cloned().collect(),
        rules: rules.into_iter().flatten().map(|rule| rule.signed(&work)).collect::<Result<_>>()?,
        reader,
    })
}

pub fn send(caller: &Caller, outgoing: &NewDocument) -> Result<Document> {
    documents::send::send(&*caller.zone()?, outgoing)
}

/// Gives the reply, and the document that it answers.
pub fn reply(
    caller: &Caller,
    id: &str,
    outgoing: &NewDocument,
    status: Option<DocumentStatus>,
) -> Result<(Document, Document)> {
    documents::send::reply(&*caller.zone()?, id, outgoing, status)
}

pub fn mark(caller: &Caller, id: &str, status: DocumentStatus, note: Option<&str>) -> Result<Document> {
    documents::mark::mark(&*caller.zone()?, id, status, note)
}

pub fn reassign(caller: &Caller, id: &str, to: &[String]) -> Result<Document> {
    documents::readdress::reassign(&*caller.zone()?, id, to)
}

/// With no ids, all of the caller's that are finished.
pub fn archive(caller: &Caller, ids: &[String]) -> Result<Vec<Document>> {
    documents::archive::archive(&*caller.zone()?, ids)
}

/// No hook runs for a taker that is idle, so a giver that can message it is asked to.
pub fn give(caller: &Caller, offer: &Offer) -> Result<Handed> {
    let zone = caller.zone()?;
    let handed = handoff::give(&zone, offer)?;
    if let Some(own) = caller.session(zone.store().location()) {
        for taker in handed.document.recipients.iter().filter_map(Party::agent) {
            let within_reach = binding::running(&zone, taker, Some(&own)).0;
            if within_reach.iter().any(|session| session.agent().as_ref() == Some(taker)) {
                let (name, id) = (caller.clients().of(&own).name_of(taker), handed.document.short_id());
                zone.notice(format!("now wake {name} with a message: \"Run atwz handoff take {id}\""));
            }
        }
    }
    Ok(handed)
}

pub fn take(caller: &Caller, id: &str) -> Result<Handed> {
    handoff::take(&*caller.zone()?, id)
}

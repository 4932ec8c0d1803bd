//! Changing whom an open document is from or for.

use anyhow::Result;

use super::envelope::{HANDOFF, parties};
use super::{Document, Rooms, action, mark};
use crate::caller::Caller;
use crate::error::refuse;
use crate::format::document::checklist::ChecklistRow;
use crate::format::document::{DocumentStatus, edit};
use crate::format::{Actor, Agent, Kind};
use crate::store::Snapshot;
use crate::zone::directory::Party;

/// Gives a document other recipients, on the word of its sender or of a lead who stands in.
pub fn reassign(caller: &Caller, word: &str, to: &[String]) -> Result<Document> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let rooms = Rooms::read(tree, *zone.now().offset())?;
        let document = rooms.get_open(tree, word)?;
        let id = document.short_id();
        if actor != Actor::User && !document.is_managed_by(&actor) {
            return Err(refuse(
                format!("{actor} cannot reassign this document: only its sender, {}, can", document.sender),
                format!("ask with `atwz reply {id} --text TEXT`"),
            ));
        }
        if document.status.is_closed() {
            return Err(refuse(
                format!("{id} is {}", document.status),
                format!("reopen it first: `atwz mark {id} open`"),
            ));
        }
        let to = parties(&rooms.book, &actor, to)?;
        if to.is_empty()
            || (document.kind == HANDOFF && !matches!(to[..], [Party::Agent(_) | Party::Unassigned]))
        {
            return Err(refuse(
                "a document needs a recipient, and a handoff exactly one",
                "name it with --to",
            ));
        }
        let document = set_recipients(tree, &rooms, &document, &to)?;
        Ok((
            action(&actor, Kind::Mark, &format!("reassign to {}", document.recipient_names()), &document),
            document,
        ))
    })?;
    Ok(saved.value)
}

/// Passes a departing recipient's part to an heir or, with none, drops it.
pub fn release(
    tree: &mut Snapshot,
    rooms: &Rooms,
    document: &Document,
    leaver: &Agent,
    heir: Option<&Agent>,
) -> Result<()> {
    let mut to: Vec<Party> =
        document.recipients.iter().filter(|party| party.agent() != Some(leaver)).cloned().collect();
    if let Some(heir) = heir.cloned().map(Party::Agent) {
        match document.row_of(&heir) {
            // The heir has finished its own part, but not this one.
            Some(row) if row.done => {
                tree.edit(&document.path, |bytes| edit::set_row(bytes, &row.cleared()))?
            }
            _ if !to.contains(&heir) => to.push(heir),
            _ => {}
        }
    }
    if to.is_empty() {
        return withdraw(tree, document);
    }
    set_recipients(tree, rooms, document, &to).map(drop)
}

pub fn withdraw(tree: &mut Snapshot, document: &Document) -> Result<()> {
    if document.kind == HANDOFF {
        super::handoff::before_mark(tree, document, DocumentStatus::Withdrawn)?;
    }
    tree.edit(&document.path, |bytes| edit::set_status(bytes, DocumentStatus::Withdrawn))
}

/// Gives the open documents of agents who are moving their new addresses.
pub fn follow(tree: &mut Snapshot, rooms: &Rooms, moves: &[(Agent, Agent)]) -> Result<()> {
    let moved = |_: &str, party: &Party| {
        moves.iter().find(|(old, _)| party.agent() == Some(old)).map(|(_, new)| new.address())
    };
    rooms.documents.iter().try_for_each(|document| respell(tree, document, moved))
}

/// Replaces each address for which, as written and as understood, `respelt` gives another.
pub fn respell(
    tree: &mut Snapshot,
    document: &Document,
    respelt: impl Fn(&str, &Party) -> Option<String>,
) -> Result<()> {
    tree.edit(&document.path, |bytes| {
        let mut bytes = bytes.to_vec();
        for party in &document.recipients {
            if let Some((row, name)) =
                document.row_of(party).and_then(|row| Some((row, respelt(&row.name, party)?)))
            {
                bytes = edit::set_row(&bytes, &ChecklistRow { name, ..row.clone() });
            }
        }
        let sender = (std::slice::from_ref(&document.from), std::slice::from_ref(&document.sender));
        let fields = [
            ("from", sender),
            ("to", (&document.to, &document.recipients)),
            ("cc", (&document.cc, &document.copied)),
        ];
        for (key, (words, parties)) in fields {
            let new: Vec<String> = words
                .iter()
                .zip(parties)
                .map(|(word, party)| respelt(word, party).unwrap_or(word.clone()))
                .collect();
            if new != words {
                bytes = edit::set_names(&bytes, key, &new);
            }
        }
        bytes
    })
}

/// Sets `to`, and brings the checklist and the status in line with it.
fn set_recipients(tree: &mut Snapshot, rooms: &Rooms, document: &Document, to: &[Party]) -> Result<Document> {
    let dropped = document.named_recipients().filter(|party| !to.contains(party));
    let mut rows: Vec<&ChecklistRow> =
        dropped.filter_map(|party| document.row_of(party)).filter(|row| !row.done).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.line));
    let names: Vec<String> = to.iter().map(Party::address).collect();
    tree.edit(&document.path, |bytes| {
        let bytes = rows.iter().fold(bytes.to_vec(), |bytes, row| edit::remove_row(&bytes, row));
        edit::set_names(&bytes, "to", &names)
    })?;
    let mut changed = rooms.load(tree, document.path.clone())?;
    if changed.named_recipients().count() > 1 || !document.checklist.is_empty() {
        changed = mark::with_rows(tree, rooms, &changed)?;
    }
    let is_started = changed.named_recipients().any(|party| match document.row_of(party) {
        Some(row) => row.is_started(),
        None => document.status == DocumentStatus::InProgress && document.recipients.contains(party),
    });
    let status = match (changed.is_finished(), is_started) {
        (true, _) => DocumentStatus::Resolved,
        (false, true) => DocumentStatus::InProgress,
        (false, false) => DocumentStatus::Open,
    };
    if status != changed.status {
        tree.edit(&document.path, |bytes| edit::set_status(bytes, status))?;
    }
    rooms.load(tree, changed.path)
}

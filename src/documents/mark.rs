//! Changing a document's status, which only its sender and its recipients may do.

use anyhow::Result;

use super::envelope::HANDOFF;
use super::{Document, Rooms, action, handoff};
use crate::caller::Caller;
use crate::error::refuse;
use crate::format::document::checklist::ChecklistRow;
use crate::format::document::{DocumentStatus, edit};
use crate::format::{Action, Actor, Kind, Time, markdown, text, time};
use crate::store::Snapshot;
use crate::zone::directory::Party;

const MOST_ROW_CHARS: usize = 200;

pub struct StatusChange<'a> {
    pub status: DocumentStatus,
    /// A result, which is added to the document.
    pub note: Option<&'a str>,
    /// A few words for the actor's checklist row, where there is no note.
    pub summary: Option<&'a str>,
}

/// Marks a document, and returns it as it then stands.
pub fn mark(caller: &Caller, word: &str, status: DocumentStatus, note: Option<&str>) -> Result<Document> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let note = note.filter(|note| !note.trim().is_empty()).map(|note| zone.store().redact_text(note));
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let rooms = Rooms::read(tree, *zone.now().offset())?;
        let document = rooms.get_open(tree, word)?;
        apply(
            tree,
            &rooms,
            &document,
            &actor,
            &StatusChange { status, note: note.as_deref(), summary: None },
            zone.now(),
        )?;
        let action = action(&actor, Kind::Mark, status.as_str(), &document);
        let body = note.as_deref().unwrap_or_default().to_owned();
        Ok((Action { body, ..action }, rooms.load(tree, document.path)?))
    })?;
    Ok(saved.value)
}

pub fn apply(
    tree: &mut Snapshot,
    rooms: &Rooms,
    document: &Document,
    actor: &Actor,
    mark: &StatusChange<'_>,
    now: Time,
) -> Result<()> {
    if *actor != Actor::User && !document.is_managed_by(actor) {
        check_recipient(document, actor, mark.status)?;
    }
    if document.kind == HANDOFF {
        handoff::before_mark(tree, document, mark.status)?;
    }
    // Finishing is the one step that needs a checklist, so only that adds one to a document without.
    let needs_row = document.named_recipients().count() > 1 && mark.status == DocumentStatus::Resolved;
    let in_row = document.is_addressed_to(actor)
        && mark.status != DocumentStatus::Withdrawn
        && (needs_row || document.row_of(&Party::from(actor)).is_some());
    let status = if in_row { mark_row(tree, rooms, document, actor, mark, now)? } else { mark.status };
    if !in_row && !status.is_closed() && document.is_finished() {
        clear_rows(tree, document)?;
    }
    if status != document.status || document.flaw.is_some() {
        tree.edit(&document.path, |bytes| edit::set_status(bytes, status))?;
    }
    match mark.note {
        Some(note) if !in_row || row_remark(note) != note.trim() => {
            add_note(tree, document, actor, note, now)
        }
        _ => Ok(()),
    }
}

/// Adds a signed paragraph at the end of a document.
pub fn add_note(
    tree: &mut Snapshot,
    document: &Document,
    actor: &Actor,
    note: &str,
    now: Time,
) -> Result<()> {
    let paragraph = format!("**{actor}, {}:**\n{}", time::stamp(now), markdown::quote(note));
    tree.edit(&document.path, |bytes| edit::append(bytes, &paragraph))
}

fn check_recipient(document: &Document, actor: &Actor, status: DocumentStatus) -> Result<()> {
    if let Some(problem) = document.problem()
        && !document.is_addressed_to(actor)
    {
        return Err(refuse(problem, "mend that line of the file, so that it says who may mark it"));
    }
    let what = if !document.is_addressed_to(actor) {
        format!(
            "{actor} cannot mark this document: only its sender ({}) and its named recipients can, and it is addressed to {}",
            document.sender,
            document.recipient_names()
        )
    } else if status == DocumentStatus::Withdrawn {
        format!("{actor} cannot withdraw this document: only its sender, {}, can", document.sender)
    } else if document.status == DocumentStatus::Withdrawn {
        format!("{actor} cannot mark this document: its sender has withdrawn it")
    } else {
        return Ok(());
    };
    Err(refuse(what, format!("answer it with `atwz reply {} --text TEXT`", document.short_id())))
}

/// Updates the actor's own row, and returns the status that the whole document then has.
fn mark_row(
    tree: &mut Snapshot,
    rooms: &Rooms,
    document: &Document,
    actor: &Actor,
    mark: &StatusChange<'_>,
    now: Time,
) -> Result<DocumentStatus> {
    let document = with_rows(tree, rooms, document)?;
    let own = Party::from(actor);
    let Some(old) = document.row_of(&own) else { return Ok(document.status) };
    let at = time::stamp(now);
    let remark = mark.note.or(mark.summary).map(|note| format!(" — {}", row_remark(note)));
    let (done, note) = match mark.status {
        DocumentStatus::Resolved => (true, at),
        DocumentStatus::InProgress => (false, format!("started: {at}")),
        DocumentStatus::Open | DocumentStatus::Withdrawn => (false, old.cleared().note),
    };
    let new = ChecklistRow { done, note: note + remark.as_deref().unwrap_or_default(), ..old.clone() };
    if (new.done, new.is_started()) != (old.done, old.is_started()) || mark.note.is_some() {
        tree.edit(&document.path, |bytes| edit::set_row(bytes, &new))?;
    }
    let row_of = |party: &Party| if *party == own { Some(&new) } else { document.row_of(party) };
    let rows: Vec<&ChecklistRow> = document.recipients.iter().filter_map(row_of).collect();
    Ok(if rows.iter().all(|row| row.done) || (done && document.status == DocumentStatus::Resolved) {
        DocumentStatus::Resolved
    } else if rows.iter().any(|row| row.is_started()) {
        DocumentStatus::InProgress
    } else {
        DocumentStatus::Open
    })
}

/// A document that its sender reopens with every row ticked would reach no inbox, so all start again.
fn clear_rows(tree: &mut Snapshot, document: &Document) -> Result<()> {
    let rows: Option<Vec<&ChecklistRow>> =
        document.named_recipients().map(|party| document.row_of(party).filter(|row| row.done)).collect();
    rows.iter()
        .flatten()
        .try_for_each(|row| tree.edit(&document.path, |bytes| edit::set_row(bytes, &row.cleared())))
}

/// The document, once every named recipient has a row.
pub fn with_rows(tree: &mut Snapshot, rooms: &Rooms, document: &Document) -> Result<Document> {
    for party in document.named_recipients().filter(|party| document.row_of(party).is_none()) {
        tree.edit(&document.path, |bytes| edit::add_row(bytes, &ChecklistRow::pending(&party.address())))?;
    }
    rooms.load(tree, document.path.clone())
}

fn row_remark(note: &str) -> String {
    text::cut(&text::one_line(note), MOST_ROW_CHARS)
}

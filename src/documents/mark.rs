//! Changing a document's status, which only its sender and its recipients may do.

use anyhow::Result;

use super::envelope::HANDOFF;
use super::{Letter, Mail, action, handoff};
use crate::error::refuse;
use crate::format::document::checklist::Row;
use crate::format::document::{Status, edit};
use crate::format::{Action, Actor, Kind, Time, markdown, text, time};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::Party;

const MOST_ROW_CHARS: usize = 200;

pub struct Mark<'a> {
    pub status: Status,
    /// A result, which is added to the document.
    pub note: Option<&'a str>,
    /// A few words for the actor's checklist row, where there is no note.
    pub summary: Option<&'a str>,
}

/// Marks a document, and returns it as it then stands.
pub fn mark(zone: &Zone, word: &str, status: Status, note: Option<&str>) -> Result<Letter> {
    let actor = zone.actor()?;
    let note = note.filter(|note| !note.trim().is_empty()).map(|note| zone.store().redact_text(note));
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let mail = Mail::read(tree, *zone.now().offset())?;
        let letter = mail.get_open(tree, word)?;
        apply(
            tree,
            &mail,
            &letter,
            &actor,
            &Mark { status, note: note.as_deref(), summary: None },
            zone.now(),
        )?;
        let action = action(&actor, Kind::Mark, status.as_str(), &letter);
        let body = note.as_deref().unwrap_or_default().to_owned();
        Ok((Action { body, ..action }, mail.load(tree, letter.path)?))
    })?;
    Ok(saved.value)
}

pub fn apply(
    tree: &mut Snapshot,
    mail: &Mail,
    letter: &Letter,
    actor: &Actor,
    mark: &Mark<'_>,
    now: Time,
) -> Result<()> {
    if *actor != Actor::User && !letter.is_kept_by(actor) {
        check_recipient(letter, actor, mark.status)?;
    }
    if letter.kind == HANDOFF {
        handoff::before_mark(tree, letter, mark.status)?;
    }
    // Finishing is the one step that needs a checklist, so only that adds one to a document without.
    let needs_row = letter.named_recipients().count() > 1 && mark.status == Status::Resolved;
    let in_row = letter.is_addressed_to(actor)
        && mark.status != Status::Withdrawn
        && (needs_row || letter.row_of(&Party::from(actor)).is_some());
    let status = if in_row { mark_row(tree, mail, letter, actor, mark, now)? } else { mark.status };
    if !in_row && !status.is_closed() && letter.is_finished() {
        clear_rows(tree, letter)?;
    }
    if status != letter.status || letter.flaw.is_some() {
        tree.edit(&letter.path, |bytes| edit::set_status(bytes, status))?;
    }
    match mark.note {
        Some(note) if !in_row || row_remark(note) != note.trim() => add_note(tree, letter, actor, note, now),
        _ => Ok(()),
    }
}

/// Adds a signed paragraph at the end of a document.
pub fn add_note(tree: &mut Snapshot, letter: &Letter, actor: &Actor, note: &str, now: Time) -> Result<()> {
    let paragraph = format!("**{actor}, {}:**\n{}", time::stamp(now), markdown::quote(note));
    tree.edit(&letter.path, |bytes| edit::append(bytes, &paragraph))
}

fn check_recipient(letter: &Letter, actor: &Actor, status: Status) -> Result<()> {
    if let Some(problem) = letter.problem().filter(|_| !letter.is_addressed_to(actor)) {
        return Err(refuse(problem, "mend that line of the file, so that it says who may mark it"));
    }
    let what = if !letter.is_addressed_to(actor) {
        format!(
            "{actor} cannot mark this document: only its sender ({}) and its named recipients can, and it is addressed to {}",
            letter.sender,
            letter.recipient_names()
        )
    } else if status == Status::Withdrawn {
        format!("{actor} cannot withdraw this document: only its sender, {}, can", letter.sender)
    } else if letter.status == Status::Withdrawn {
        format!("{actor} cannot mark this document: its sender has withdrawn it")
    } else {
        return Ok(());
    };
    Err(refuse(what, format!("answer it with `atwz reply {} --text TEXT`", letter.short_id())))
}

/// Updates the actor's own row, and returns the status that the whole document then has.
fn mark_row(
    tree: &mut Snapshot,
    mail: &Mail,
    letter: &Letter,
    actor: &Actor,
    mark: &Mark<'_>,
    now: Time,
) -> Result<Status> {
    let letter = with_rows(tree, mail, letter)?;
    let own = Party::from(actor);
    let Some(old) = letter.row_of(&own) else { return Ok(letter.status) };
    let at = time::stamp(now);
    let remark = mark.note.or(mark.summary).map(|note| format!(" — {}", row_remark(note)));
    let (done, note) = match mark.status {
        Status::Resolved => (true, at),
        Status::InProgress => (false, format!("started: {at}")),
        Status::Open | Status::Withdrawn => (false, old.cleared().note),
    };
    let new = Row { done, note: note + remark.as_deref().unwrap_or_default(), ..old.clone() };
    if (new.done, new.is_started()) != (old.done, old.is_started()) || mark.note.is_some() {
        tree.edit(&letter.path, |bytes| edit::set_row(bytes, &new))?;
    }
    let row_of = |party: &Party| if *party == own { Some(&new) } else { letter.row_of(party) };
    let rows: Vec<&Row> = letter.recipients.iter().filter_map(row_of).collect();
    Ok(if rows.iter().all(|row| row.done) || (done && letter.status == Status::Resolved) {
        Status::Resolved
    } else if rows.iter().any(|row| row.is_started()) {
        Status::InProgress
    } else {
        Status::Open
    })
}

/// A document that its sender reopens with every row ticked would reach no inbox, so all start again.
fn clear_rows(tree: &mut Snapshot, letter: &Letter) -> Result<()> {
    let rows: Option<Vec<&Row>> =
        letter.named_recipients().map(|party| letter.row_of(party).filter(|row| row.done)).collect();
    rows.iter()
        .flatten()
        .try_for_each(|row| tree.edit(&letter.path, |bytes| edit::set_row(bytes, &row.cleared())))
}

/// The document, once every named recipient has a row.
pub fn with_rows(tree: &mut Snapshot, mail: &Mail, letter: &Letter) -> Result<Letter> {
    for party in letter.named_recipients().filter(|party| letter.row_of(party).is_none()) {
        tree.edit(&letter.path, |bytes| edit::add_row(bytes, &Row::pending(&party.address())))?;
    }
    mail.load(tree, letter.path.clone())
}

fn row_remark(note: &str) -> String {
    text::cut(&text::one_line(note), MOST_ROW_CHARS)
}

//! Changing whom an open document is from or for.

use anyhow::Result;

use super::envelope::{HANDOFF, parties};
use super::{Letter, Mail, action, mark};
use crate::error::refuse;
use crate::format::document::checklist::Row;
use crate::format::document::{Status, edit};
use crate::format::{Actor, Agent, Kind};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::Party;

/// Gives a document other recipients, on the word of its sender or of a lead who stands in.
pub fn reassign(zone: &Zone, word: &str, to: &[String]) -> Result<Letter> {
    let actor = zone.actor()?;
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let mail = Mail::read(tree, *zone.now().offset())?;
        let letter = mail.get_open(tree, word)?;
        let id = letter.short_id();
        if actor != Actor::User && !letter.is_kept_by(&actor) {
            return Err(refuse(
                format!("{actor} cannot reassign this document: only its sender, {}, can", letter.sender),
                format!("ask with `atwz reply {id} --text TEXT`"),
            ));
        }
        if letter.status.is_closed() {
            return Err(refuse(
                format!("{id} is {}", letter.status),
                format!("reopen it first: `atwz mark {id} open`"),
            ));
        }
        let to = parties(&mail.book, &actor, to)?;
        if to.is_empty()
            || (letter.kind == HANDOFF && !matches!(to[..], [Party::Agent(_) | Party::Unassigned]))
        {
            return Err(refuse(
                "a document needs a recipient, and a handoff exactly one",
                "name it with --to",
            ));
        }
        let letter = set_recipients(tree, &mail, &letter, &to)?;
        Ok((
            action(&actor, Kind::Mark, &format!("reassign to {}", letter.recipient_names()), &letter),
            letter,
        ))
    })?;
    Ok(saved.value)
}

/// Passes a departing recipient's part to an heir or, with none, drops it.
pub fn release(
    tree: &mut Snapshot,
    mail: &Mail,
    letter: &Letter,
    leaver: &Agent,
    heir: Option<&Agent>,
) -> Result<()> {
    let mut to: Vec<Party> =
        letter.recipients.iter().filter(|party| party.agent() != Some(leaver)).cloned().collect();
    if let Some(heir) = heir.cloned().map(Party::Agent) {
        match letter.row_of(&heir) {
            // The heir has finished its own part, but not this one.
            Some(row) if row.done => tree.edit(&letter.path, |bytes| edit::set_row(bytes, &row.cleared()))?,
            _ if !to.contains(&heir) => to.push(heir),
            _ => {}
        }
    }
    if to.is_empty() {
        return withdraw(tree, letter);
    }
    set_recipients(tree, mail, letter, &to).map(drop)
}

pub fn withdraw(tree: &mut Snapshot, letter: &Letter) -> Result<()> {
    if letter.kind == HANDOFF {
        super::handoff::before_mark(tree, letter, Status::Withdrawn)?;
    }
    tree.edit(&letter.path, |bytes| edit::set_status(bytes, Status::Withdrawn))
}

/// Gives the open documents of agents who are moving their new addresses.
pub fn follow(tree: &mut Snapshot, mail: &Mail, moves: &[(Agent, Agent)]) -> Result<()> {
    let moved = |_: &str, party: &Party| {
        moves.iter().find(|(old, _)| party.agent() == Some(old)).map(|(_, new)| new.address())
    };
    mail.letters.iter().try_for_each(|letter| respell(tree, letter, moved))
}

/// Replaces each address for which, as written and as understood, `respelt` gives another.
pub fn respell(
    tree: &mut Snapshot,
    letter: &Letter,
    respelt: impl Fn(&str, &Party) -> Option<String>,
) -> Result<()> {
    tree.edit(&letter.path, |bytes| {
        let mut bytes = bytes.to_vec();
        for party in &letter.recipients {
            if let Some((row, name)) =
                letter.row_of(party).and_then(|row| Some((row, respelt(&row.name, party)?)))
            {
                bytes = edit::set_row(&bytes, &Row { name, ..row.clone() });
            }
        }
        let sender = (std::slice::from_ref(&letter.from), std::slice::from_ref(&letter.sender));
        let fields = [
            ("from", sender),
            ("to", (&letter.to, &letter.recipients)),
            ("cc", (&letter.cc, &letter.copied)),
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
fn set_recipients(tree: &mut Snapshot, mail: &Mail, letter: &Letter, to: &[Party]) -> Result<Letter> {
    let dropped = letter.named_recipients().filter(|party| !to.contains(party));
    let mut rows: Vec<&Row> =
        dropped.filter_map(|party| letter.row_of(party)).filter(|row| !row.done).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.line));
    let names: Vec<String> = to.iter().map(Party::address).collect();
    tree.edit(&letter.path, |bytes| {
        let bytes = rows.iter().fold(bytes.to_vec(), |bytes, row| edit::remove_row(&bytes, row));
        edit::set_names(&bytes, "to", &names)
    })?;
    let mut changed = mail.load(tree, letter.path.clone())?;
    if changed.named_recipients().count() > 1 || !letter.checklist.is_empty() {
        changed = mark::with_rows(tree, mail, &changed)?;
    }
    let is_started = changed.named_recipients().any(|party| match letter.row_of(party) {
        Some(row) => row.is_started(),
        None => letter.status == Status::InProgress && letter.recipients.contains(party),
    });
    let status = match (changed.is_finished(), is_started) {
        (true, _) => Status::Resolved,
        (false, true) => Status::InProgress,
        (false, false) => Status::Open,
    };
    if status != changed.status {
        tree.edit(&letter.path, |bytes| edit::set_status(bytes, status))?;
    }
    mail.load(tree, changed.path)
}

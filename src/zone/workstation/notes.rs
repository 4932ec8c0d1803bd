//! An agent's own lists, and its team's rules.

use anyhow::Result;

use crate::error::{ErrorKind, refuse};
use crate::format::id::{self, Fit};
use crate::format::lists::notes;
use crate::format::{Action, Agent, Kind, ZonePath, text};
use crate::record::{self, pins};
use crate::work::Work;
use crate::zone::Zone;
use crate::zone::workdir::Scope;

/// Files a note under a topic of the acting agent's `notes.md`, and returns that file.
/// What the user pins is for everybody, and goes in the zone's own.
pub fn note(zone: &Zone, topic: &str, note: &str) -> Result<ZonePath> {
    let actor = if topic == notes::PINNED { zone.actor()? } else { zone.writer()?.into() };
    let topic = zone.required_line(topic, "the topic", "name it, as in --topic Testing")?;
    let summary = zone.required_line(
        note,
        "the note",
        "give it as an argument, as in `atwz note \"Tests need Redis\"`",
    )?;
    let path = notes_of(actor.agent());
    zone.write(&Scope::Paths(vec![path.clone()]), |tree| {
        tree.edit(&path, |bytes| notes::add(bytes, &topic, note))?;
        Ok((Action::new(actor, Kind::Note, summary), ()))
    })?;
    Ok(path)
}

/// Removes the pinned note that has these words, from the record or from the branch, and returns it.
pub fn unpin(zone: &Zone, words: &str) -> Result<String> {
    let actor = zone.actor()?;
    let path = notes_of(actor.agent());
    let scope = Scope::Paths(vec![path.clone()]);
    let private = pins::all(&record::snapshot(zone.store())?)?;
    let shared = notes::pinned(&zone.present(&scope)?.text(&path)?.unwrap_or_default());
    let all = private.iter().cloned().chain(shared.into_iter().map(|(_, note)| note)).collect();
    let Some(note) = pick(all, words, "pinned note", |note| ("", note))? else {
        let hint = format!("see them with `atwz show {path}`");
        return Err(ErrorKind::NotFound.refuse(format!("{actor} has no pinned note with {words:?}"), hint));
    };
    if private.contains(&note) {
        zone.write_record("unpin", |record| pins::remove(record, &note))?;
    } else {
        zone.write(&scope, |tree| {
            tree.edit(&path, |bytes| notes::unpin(bytes, &note))?;
            Ok((Action::new(actor, Kind::Note, format!("unpin {note}")), ()))
        })?;
    }
    Ok(note)
}

/// Pins a note in the user's record, for all their sessions and agents.
pub fn pin_privately(zone: &Zone, note: &str) -> Result<()> {
    let note = zone.required_line(note, "the note", "give it as an argument")?;
    zone.write_record("pin", |record| pins::add(record, &note, zone.now()))
}

/// What is pinned for everybody, for the user alone, and for this agent. Another person's pin has their name.
pub fn pinned(work: &Work, agent: Option<&Agent>) -> Result<Vec<String>> {
    let on_branch = |agent| -> Result<Vec<String>> {
        let signed = |(_, note): (_, String)| {
            Ok(work
                .other_author_of(&note)?
                .map_or_else(|| note.clone(), |name| format!("From {name}: {note}")))
        };
        notes::pinned(&work.zone().text(&notes_of(agent))?.unwrap_or_default())
            .into_iter()
            .map(signed)
            .collect()
    };
    let mut pinned = on_branch(None)?;
    pinned.extend(pins::all(&record::snapshot(work.zone().store())?)?);
    if agent.is_some() {
        pinned.extend(on_branch(agent)?);
    }
    Ok(pinned)
}

fn notes_of(agent: Option<&Agent>) -> ZonePath {
    agent.map_or_else(ZonePath::root, Agent::dir).join(notes::FILE)
}

/// The refusal to append text that would close a comment, and so be hidden in it.
pub fn swallowed(path: &ZonePath) -> anyhow::Error {
    refuse(format!("{path} has a `<!--` that is never closed"), "close it with `-->`, then try again")
}

/// The item that `word` names: by its whole text, else by a prefix of its id or a part of its text.
pub fn pick<T>(items: Vec<T>, word: &str, noun: &str, describe: fn(&T) -> (&str, &str)) -> Result<Option<T>> {
    let word =
        text::fold(&text::required(word, &format!("the {noun}"), "give its id, or some of its words")?);
    let fit = |item: &T| {
        let (id, text) = describe(item);
        match text::fold(&text::one_line(text)) {
            text if text == word => Some(Fit::Whole),
            text => id::fit(id, &word).or(text.contains(&word).then_some(Fit::Part)),
        }
    };
    let label = |item: &T| {
        let (id, text) = describe(item);
        format!("{} ({})", text::abbreviate(id), text::cut(text, 40))
    };
    id::pick(items, (noun, &word), fit, label)
}

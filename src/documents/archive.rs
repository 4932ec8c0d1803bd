//! Moving finished documents from their room to its archive, which only their sender may do.

use anyhow::Result;

use super::{Letter, Mail, archive_of};
use crate::error::refuse;
use crate::format::document::file_name::FileName;
use crate::format::{Action, Actor, Kind, ZonePath, text};
use crate::store::Snapshot;
use crate::zone::Zone;

/// Archives the named documents or, with none named, every finished one that the actor may.
pub fn archive(zone: &Zone, words: &[String]) -> Result<Vec<Letter>> {
    let actor = zone.actor()?;
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let mail = Mail::read(tree, *zone.now().offset())?;
        let mut letters: Vec<Letter> = Vec::new();
        if words.is_empty() {
            let own = |letter: &&Letter| {
                letter.is_finished() && (actor == Actor::User || letter.is_kept_by(&actor))
            };
            letters.extend(mail.letters.iter().filter(own).cloned());
        }
        for word in words {
            let letter = mail.get(tree, word)?;
            check(&letter, &actor)?;
            if letters.iter().all(|other| other.path != letter.path) {
                letters.push(letter);
            }
        }
        let summary = match &letters[..] {
            [only] => only.subject.clone(),
            _ => text::count(letters.len(), "document"),
        };
        let mut action = Action::new(actor.clone(), Kind::Archive, summary);
        let shelved = |letter: Letter| {
            let path = if letter.archived { letter.path } else { shelve(tree, &letter, &mut action)? };
            mail.load(tree, path)
        };
        let archived = letters.into_iter().map(shelved).collect::<Result<_>>()?;
        Ok((action, archived))
    })?;
    Ok(saved.value)
}

/// Moves a document, under the same name, to its month in the archive, and notes that in `action`.
pub fn shelve(tree: &mut Snapshot, letter: &Letter, action: &mut Action) -> Result<ZonePath> {
    let name = letter.path.file_name();
    // The name comes first because no edit and no time zone changes it: every machine picks the same folder.
    let day = FileName::parse(name).time.or(letter.date.map(|date| date.naive_local()));
    let month = archive_of(letter.team.as_ref())
        .join(&day.map_or("undated".into(), |day| day.format("%Y-%m").to_string()));
    let mut path = month.child(name)?;
    // Two documents written by hand can have one name. The later gets a folder, and both keep the name.
    for copy in 2.. {
        if tree.blob_id(&path)?.is_none() {
            break;
        }
        path = month.join(&copy.to_string()).child(name)?;
    }
    tree.rename(&letter.path, &path)?;
    action.documents.push(letter.id.clone());
    action.moved.push((letter.path.clone(), path.clone()));
    Ok(path)
}

fn check(letter: &Letter, actor: &Actor) -> Result<()> {
    let id = letter.short_id();
    if letter.archived {
        return Ok(());
    }
    if *actor != Actor::User && !letter.is_kept_by(actor) {
        let hint = if letter.awaits(actor) {
            format!("when you have finished, run `atwz mark {id} resolved`, and leave the rest to the sender")
        } else {
            "leave it to the sender".to_owned()
        };
        let rule =
            format!("only its sender, {}, archives it, or a lead once the sender has left", letter.sender);
        return Err(refuse(format!("{actor} cannot archive this document: {rule}"), hint));
    }
    if !letter.is_finished() {
        return Err(refuse(
            format!("{id} is {}, and only a finished document is archived", letter.status),
            format!(
                "wait for its recipients, or close it with `atwz mark {id} resolved` or `atwz mark {id} withdrawn`"
            ),
        ));
    }
    Ok(())
}

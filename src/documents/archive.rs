//! Moving finished documents from their room to its archive, which only their sender may do.

use anyhow::Result;

use super::{Document, Rooms};
use crate::caller::Caller;
use crate::error::refuse;
use crate::format::document::file_name::FileName;
use crate::format::{Action, Actor, Kind, PathKind, ZonePath, text};
use crate::store::Snapshot;

/// Archives the named documents or, with none named, every finished one that the actor may.
pub fn archive(caller: &Caller, words: &[String]) -> Result<Vec<Document>> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let saved = zone.write(&super::scope(zone, false)?, |tree| {
        let rooms = Rooms::read(tree, *zone.now().offset())?;
        let mut documents: Vec<Document> = Vec::new();
        if words.is_empty() {
            let own = |document: &&Document| {
                document.is_finished() && (actor == Actor::User || document.is_managed_by(&actor))
            };
            documents.extend(rooms.documents.iter().filter(own).cloned());
        }
        for word in words {
            let document = rooms.get(tree, word)?;
            check(&document, &actor)?;
            if documents.iter().all(|other| other.path != document.path) {
                documents.push(document);
            }
        }
        let summary = match &documents[..] {
            [only] => only.subject.clone(),
            _ => text::count(documents.len(), "document"),
        };
        let mut action = Action::new(actor.clone(), Kind::Archive, summary);
        let moved = |document: Document| {
            let path = if document.archived {
                document.path
            } else {
                move_to_archive(tree, &document, &mut action)?
            };
            rooms.load(tree, path)
        };
        let archived = documents.into_iter().map(moved).collect::<Result<_>>()?;
        Ok((action, archived))
    })?;
    Ok(saved.value)
}

/// Moves a document, under the same name, to its month in the archive, and notes that in `action`.
pub fn move_to_archive(tree: &mut Snapshot, document: &Document, action: &mut Action) -> Result<ZonePath> {
    let name = document.path.file_name();
    // The name comes first because no edit and no time zone changes it: every machine picks the same folder.
    let day = FileName::parse(name).time.or(document.date.map(|date| date.naive_local()));
    let month = PathKind::archive(document.team.as_ref())
        .join(&day.map_or("undated".into(), |day| day.format("%Y-%m").to_string()));
    let mut path = month.child(name)?;
    // Two documents written by hand can have one name. The later gets a folder, and both keep the name.
    for copy in 2.. {
        if tree.blob_id(&path)?.is_none() {
            break;
        }
        path = month.join(&copy.to_string()).child(name)?;
    }
    tree.rename(&document.path, &path)?;
    action.documents.push(document.id.clone());
    action.moved.push((document.path.clone(), path.clone()));
    Ok(path)
}

fn check(document: &Document, actor: &Actor) -> Result<()> {
    let id = document.short_id();
    if document.archived {
        return Ok(());
    }
    if *actor != Actor::User && !document.is_managed_by(actor) {
        let hint = if document.awaits(actor) {
            format!("when you have finished, run `atwz mark {id} resolved`, and leave the rest to the sender")
        } else {
            "leave it to the sender".to_owned()
        };
        let rule =
            format!("only its sender, {}, archives it, or a lead once the sender has left", document.sender);
        return Err(refuse(format!("{actor} cannot archive this document: {rule}"), hint));
    }
    if !document.is_finished() {
        return Err(refuse(
            format!("{id} is {}, and only a finished document is archived", document.status),
            format!(
                "wait for its recipients, or close it with `atwz mark {id} resolved` or `atwz mark {id} withdrawn`"
            ),
        ));
    }
    Ok(())
}

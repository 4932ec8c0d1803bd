//! Documents between agents: sending, reading, answering and archiving them.
//!
//! Only a search by id reads the archives, and only their file names, so the everyday commands
//! cost the same however much has been archived.

pub mod archive;
mod document;
mod done_report;
mod envelope;
pub mod find;
pub mod handoff;
mod inbox;
pub mod mark;
pub mod readdress;
pub mod rules;
mod send;
pub mod text;

pub use self::archive::archive;
pub use self::document::Document;
pub use self::find::{archived, find, thread};
pub use self::inbox::inbox;
pub use self::mark::mark;
pub use self::readdress::reassign;
pub use self::send::{NewDocument, reply, send};

use anyhow::Result;
use chrono::FixedOffset;

use crate::error::refuse;
use crate::format::{Action, Actor, Agent, Kind, PathKind, Team, ZonePath};
use crate::store::Snapshot;
use crate::zone::directory::AddressBook;
use crate::zone::workdir::Scope;
use crate::zone::{Directory, Zone};

/// The open documents of the whole zone.
///
/// A *room* is a folder of documents: each team has its roundtable, and everybody shares the meeting room.
/// A finished document moves to its room's archive.
pub struct Rooms<'s> {
    pub book: AddressBook<'s>,
    /// The oldest first.
    pub documents: Vec<Document>,
    local: FixedOffset,
}

impl<'s> Rooms<'s> {
    /// Dates that name no zone are read as `local`.
    pub fn read(tree: &Snapshot<'s>, local: FixedOffset) -> Result<Self> {
        let book = AddressBook::read(tree)?;
        let mut documents = Vec::new();
        for room in room_teams(&book).map(PathKind::room) {
            for (path, blob) in tree.files(&room)?.into_iter().filter(|(path, _)| PathKind::is_document(path))
            {
                documents.push(Document::parse(path, &tree.store().blob(blob)?, &book, local));
            }
        }
        documents.sort_by(|a, b| a.order().cmp(&b.order()));
        Ok(Self { book, documents, local })
    }

    /// What the actor has to act on or to read, the oldest first.
    pub fn inbox(&self, actor: &Actor) -> Vec<&Document> {
        self.documents.iter().filter(|document| document.awaits(actor) || document.informs(actor)).collect()
    }

    /// What the actor sent, or answers for in place of a teammate who has left, and has yet to archive.
    pub fn sent(&self, actor: &Actor) -> Vec<&Document> {
        self.documents.iter().filter(|document| document.is_managed_by(actor)).collect()
    }

    /// The document that `word` names, in a room or else in an archive.
    pub fn get(&self, tree: &Snapshot, word: &str) -> Result<Document> {
        let in_rooms = find::named(self.documents.iter().map(|document| document.path.clone()), word)?;
        let path =
            if in_rooms.is_some() { in_rooms } else { find::named(find::archived(tree, &self.book)?, word)? };
        let path = path.ok_or_else(|| {
            refuse(format!("there is no document {word:?}"), "see the ids with `atwz inbox`")
        })?;
        self.load(tree, path)
    }

    /// Like [`Self::get`], for a document that is about to change.
    fn get_open(&self, tree: &Snapshot, word: &str) -> Result<Document> {
        let document = self.get(tree, word)?;
        if document.archived {
            return Err(refuse(
                format!("{} is archived, and archives are permanent", document.short_id()),
                format!("follow it up with `atwz reply {} --text TEXT`", document.short_id()),
            ));
        }
        Ok(document)
    }

    pub fn load(&self, tree: &Snapshot, path: ZonePath) -> Result<Document> {
        let bytes = tree.read(&path)?.unwrap_or_default();
        Ok(Document::parse(path, &bytes, &self.book, self.local))
    }
}

/// The meeting room and each roundtable.
pub fn room_paths(zone: &Zone) -> Result<Vec<ZonePath>> {
    Ok(Directory::read(&zone.snapshot()?)?
        .teams()
        .iter()
        .map(Team::roundtable)
        .chain([PathKind::room(None)])
        .collect())
}

/// The rooms and, if a document may draw on them or change them, the actor's own files.
fn scope(zone: &Zone, with_own_files: bool) -> Result<Scope> {
    let (actor, mut paths) = (zone.actor()?, room_paths(zone)?);
    if with_own_files {
        paths.extend(actor.agent().map(Agent::dir));
    }
    Ok(Scope::Paths(paths))
}

/// The action that concerns one document.
fn action(actor: &Actor, kind: Kind, verb: &str, document: &Document) -> Action {
    let summary = format!("{verb}: {}", document.subject);
    Action { documents: vec![document.id.clone()], ..Action::new(actor.clone(), kind, summary) }
}

/// Whom each room belongs to: every team, and `None` for the meeting room.
fn room_teams<'a>(book: &'a AddressBook) -> impl Iterator<Item = Option<&'a Team>> + use<'a> {
    std::iter::once(None).chain(book.rosters.iter().map(|roster| Some(&roster.team)))
}

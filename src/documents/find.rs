//! Finding a document by its id or its name, and the thread that it belongs to.

use std::collections::HashSet;

use anyhow::Result;
use chrono::FixedOffset;

use super::Document;
use super::{Rooms, room_teams};
use crate::format::document::file_name::{self, FileName};
use crate::format::id::{self, Fit};
use crate::format::{PathKind, ZonePath};
use crate::store::Snapshot;
use crate::zone::directory::AddressBook;

/// The document, open or archived, that `word` names: a prefix of its id, its file name or its path.
pub fn find(tree: &Snapshot, word: &str, local: FixedOffset) -> Result<Option<Document>> {
    let rooms = Rooms::read(tree, local)?;
    let open = rooms.documents.iter().map(|document| document.path.clone());
    named(open.chain(archived(tree, &rooms.book)?), word)?.map(|path| rooms.load(tree, path)).transpose()
}

/// The whole conversation that a document is part of, itself included, the oldest first.
pub fn thread(tree: &Snapshot, document: &Document, local: FixedOffset) -> Result<Vec<Document>> {
    let rooms = Rooms::read(tree, local)?;
    let archived = archived(tree, &rooms.book)?;
    let mut thread = vec![document.clone()];
    let mut seen = HashSet::from([document.path.clone()]);
    while let Some(parent) = thread.last().and_then(|document| document.reply_to.clone()) {
        let mut paths = rooms.documents.iter().map(|document| &document.path).chain(&archived);
        match paths.find(|path| is_named(path, &parent)) {
            Some(path) if seen.insert(path.clone()) => thread.push(rooms.load(tree, path.clone())?),
            _ => break,
        }
    }
    let roots: HashSet<String> =
        thread.iter().map(|document| file_name::root(document.path.file_name())).collect();
    let in_thread = |path: &ZonePath| {
        let mentioned = roots.iter().any(|root| path.file_name().contains(root));
        mentioned && FileName::parse(path.file_name()).thread().is_some()
    };
    for path in archived.into_iter().filter(in_thread) {
        if seen.insert(path.clone()) {
            thread.push(rooms.load(tree, path)?);
        }
    }
    // A reply written by hand names only its parent, which is older and so has been met already.
    for open in &rooms.documents {
        let answers = |parent: &String| thread.iter().any(|document| is_named(&document.path, parent));
        if (in_thread(&open.path) || open.reply_to.as_ref().is_some_and(answers))
            && seen.insert(open.path.clone())
        {
            thread.push(open.clone());
        }
    }
    thread.sort_by(|a, b| a.order().cmp(&b.order()));
    Ok(thread)
}

/// The paths of the archived documents. Only names are read: a year's archive is large.
pub fn archived(tree: &Snapshot, book: &AddressBook) -> Result<Vec<ZonePath>> {
    let mut paths = Vec::new();
    for archive in room_teams(book).map(PathKind::archive) {
        paths.extend(tree.files(&archive)?.into_iter().map(|(path, _)| path).filter(PathKind::is_document));
    }
    Ok(paths)
}

/// The one path that `word` names.
pub fn named(paths: impl IntoIterator<Item = ZonePath>, word: &str) -> Result<Option<ZonePath>> {
    let closeness = |path: &ZonePath| if word.ends_with(path.as_str()) { Fit::Whole } else { Fit::Part };
    let label = |path: &ZonePath| format!("{} (or its path, {path})", file_name::id(path.file_name()));
    id::pick(paths, ("document", word), |path| is_named(path, word).then(|| closeness(path)), label)
}

/// A path names a document by its last part, so a reference into a room still holds after archiving.
fn is_named(path: &ZonePath, word: &str) -> bool {
    let (name, word) = (path.file_name(), word.trim());
    if id::digits(word).is_some() {
        return id::fit(&file_name::id(name), word).is_some();
    }
    let last = word.rsplit('/').next().unwrap_or(word);
    name == last || name.strip_suffix(".md") == Some(last)
}

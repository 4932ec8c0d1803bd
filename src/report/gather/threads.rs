//! The conversations that moved in the period or are still open at its end.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::Source;
use crate::documents::{self, Document, Rooms};
use crate::format::document::file_name::{self, FileName};
use crate::format::{Time, ZonePath};
use crate::report::{Event, Thread};

impl Source<'_> {
    pub(super) fn threads(&self, rooms: &Rooms, events: &[Event], start: Time) -> Result<Vec<Thread>> {
        let touched: HashSet<&String> = events.iter().flat_map(|event| &event.documents).collect();
        let mut shown = HashSet::new();
        // The archive is large, so each name is read once: for its thread, and for whether that moved.
        let mut root_of = |path: &ZonePath, is_current: bool| {
            let (name, id) = (FileName::parse(path.file_name()), file_name::id(path.file_name()));
            let is_recent = touched.contains(&id) || name.time >= Some(start.naive_local());
            let root = name.thread().map_or(id, str::to_owned);
            if is_current || is_recent {
                shown.insert(root.clone());
            }
            root
        };
        let is_current = |document: &Document| !document.is_finished() || document.date >= Some(start);
        let open: Vec<_> = rooms
            .documents
            .iter()
            .map(|document| (root_of(&document.path, is_current(document)), document))
            .collect();
        let archived = documents::archived(self.tree, &rooms.book)?;
        let archived: Vec<_> = archived.into_iter().map(|path| (root_of(&path, false), path)).collect();

        let mut documents: Vec<Document> = open
            .into_iter()
            .filter(|(root, _)| shown.contains(root))
            .map(|(_, document)| document.clone())
            .collect();
        for (_, path) in archived.into_iter().filter(|(root, _)| shown.contains(root)) {
            documents.push(rooms.load(self.tree, path)?);
        }
        let mut threads = Vec::new();
        for documents in conversations(documents) {
            let documents = documents.into_iter().map(|document| self.document_row(&rooms.book, document));
            let mut replies = documents.collect::<Result<Vec<_>>>()?;
            threads.push(Thread { first: replies.remove(0), replies });
        }
        threads
            .sort_by_key(|thread| Reverse((thread.is_open(), thread.documents().map(|one| one.date).max())));
        Ok(threads)
    }
}

/// Groups letters, oldest first. A reply written by hand names only its parent, by id or by file.
fn conversations(mut documents: Vec<Document>) -> impl Iterator<Item = Vec<Document>> {
    documents.sort_by_key(|document| (document.date, document.reply_to.is_some()));
    let mut roots: HashMap<String, String> = HashMap::new();
    let mut groups: BTreeMap<String, Vec<Document>> = BTreeMap::new();
    for document in documents {
        let parent = document.reply_to.as_deref().and_then(|parent| roots.get(parent.rsplit('/').next()?));
        let root = parent.cloned().unwrap_or_else(|| file_name::root(document.path.file_name()));
        for name in [&document.id, document.short_id(), document.path.file_name()] {
            roots.insert(name.to_owned(), root.clone());
        }
        groups.entry(root).or_default().push(document);
    }
    groups.into_values()
}

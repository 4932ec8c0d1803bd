//! The digest of a journal, at a cost that does not grow with it.
//!
//! What all pages but the last come to is cached in the state folder, with a seal made of the ids of
//! those pages. A merge or a rewrite that changes one breaks the seal, and the journal is read again.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::sessions;
use crate::model::journal::Owner;
use crate::model::journal::digest::Digest;
use crate::model::{SessionDir, ZonePath, text};
use crate::store::{Location, Snapshot};

/// How many sessions back a brief follows one that carried on from another.
const LONGEST_CHAIN: usize = 16;

#[derive(Serialize, Deserialize)]
struct Cache {
    /// The first page that the digest lacks.
    next: ZonePath,
    seal: String,
    digest: Digest,
}

pub fn of(tree: &Snapshot, owner: &Owner) -> Result<Digest> {
    chained(tree, owner, LONGEST_CHAIN)
}

pub fn folder(location: &Location) -> PathBuf {
    location.state_dir().join("digests")
}

pub(super) fn file(location: &Location, owner: &Owner) -> PathBuf {
    folder(location).join(text::short_id(&[owner.dir().as_str()]))
}

fn chained(tree: &Snapshot, owner: &Owner, links: usize) -> Result<Digest> {
    let earlier = match owner {
        Owner::Session(dir) if links > 0 => sessions::card(tree, dir)?.and_then(|card| card.continues),
        _ => None,
    };
    let earlier = earlier.and_then(|path| SessionDir::of(&ZonePath::parse(&path).ok()?)).map(Owner::Session);
    let file = file(tree.store().location(), owner);
    let cache = fs::read(&file).ok().and_then(|file| serde_json::from_slice::<Cache>(&file).ok());
    let cache = cache.filter(|cache| {
        seal(tree, owner, earlier.as_ref(), &cache.next).is_ok_and(|seal| seal == cache.seal)
    });
    let journal = Journal::new(tree, owner.clone());
    let mut pages = Vec::new();
    for page in journal.pages() {
        if Some(&*pages.push_mut(page?)) == cache.as_ref().map(|cache| &cache.next) {
            break;
        }
    }
    let mut digest = match (cache.filter(|cache| pages.last() == Some(&cache.next)), &earlier) {
        (Some(cache), _) => cache.digest,
        (None, Some(earlier)) => chained(tree, earlier, links - 1)?,
        (None, None) => Digest::default(),
    };
    for (index, page) in pages.iter().enumerate().rev() {
        if index == 0 && pages.len() > 1 {
            let cache =
                Cache { next: page.clone(), seal: seal(tree, owner, earlier.as_ref(), page)?, digest };
            // A reader may have no right to write, and a torn file is only read again.
            let _ = fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(&file, serde_json::to_vec(&cache)?));
            digest = cache.digest;
        }
        let mut entries = journal.read(page)?;
        entries.sort_by_cached_key(|entry| entry.order());
        entries.iter().for_each(|entry| digest.take(entry));
    }
    Ok(digest)
}

/// Stands for everything that comes before `page`: at each level of folders, the neighbours that sort first.
fn seal(tree: &Snapshot, owner: &Owner, earlier: Option<&Owner>, page: &ZonePath) -> Result<String> {
    let mut ids = vec![env!("CARGO_PKG_VERSION").to_owned()];
    ids.extend(
        earlier
            .map(|earlier| tree.content_id(&earlier.journal()))
            .transpose()?
            .flatten()
            .map(|id| id.to_string()),
    );
    for step in page.ancestors().filter(|step| step.parent().is_within(&owner.journal())) {
        for entry in tree.list(&step.parent())? {
            if format!("{}{}", entry.path, if entry.is_dir { "/" } else { "" }).as_str() < page.as_str()
                && entry.path != step
            {
                ids.extend(tree.content_id(&entry.path)?.map(|id| id.to_string()));
            }
        }
    }
    Ok(text::short_digest(ids.concat().as_bytes()))
}

//! Knowing that the record is whole without reading all of it.
//!
//! A pack never changes. So each packing checks the objects that have come since the last, and notes the
//! packs that it leaves. The next check takes those on trust for as long as their files look the same. It
//! cannot see bits that rot in place, which is why `doctor --fix` reads everything.

use std::collections::BTreeSet;
use std::fs;
use std::time::UNIX_EPOCH;

use anyhow::Result;

use super::intact_object;
use crate::os::disk;
use crate::state::LocalFile;
use crate::store::Store;
use crate::store::repository::objects::links;
use crate::store::repository::packs::Pack;

/// Stands in the list once a check has failed, so that no later packing reads everything again.
const DAMAGED: &str = "damaged";

/// Whether every object is intact, and all that it names is there. Only objects in no noted pack are read.
pub fn is_whole(store: &Store) -> bool {
    let check = || {
        let list = store.location.read(LocalFile::VerifiedPacks)?;
        if list == DAMAGED {
            return Ok(false);
        }
        let mut noted: BTreeSet<&str> = list.lines().collect();
        let packs = store.packs().all()?;
        let (old, mut new): (Vec<_>, Vec<_>) =
            packs.into_iter().partition(|pack| noted.remove(&*stamp(pack)));
        // The other packs may name objects of one that has gone.
        if !noted.is_empty() {
            new.extend(old);
        }
        let mut objects = Vec::from_iter(store.loose_objects().chain(store.tip()?));
        for pack in new {
            objects.extend(pack.objects()?);
        }
        anyhow::Ok(objects.into_iter().all(|id| {
            let named = intact_object(store, id).and_then(|object| links(id, &object).ok());
            named.is_some_and(|named| named.into_iter().all(|link| store.is_stored(link)))
        }))
    };
    check().unwrap_or(false)
}

/// Ends a packing, which began by asking [`is_whole`].
pub fn note(store: &Store, was_whole: bool) -> Result<()> {
    let list = if was_whole {
        store.packs().all()?.iter().map(|pack| stamp(pack) + "\n").collect()
    } else {
        DAMAGED.to_owned()
    };
    store.replace_file(&store.location.file(LocalFile::VerifiedPacks), list.as_bytes())
}

/// Has the next check read everything.
pub fn discard(store: &Store) -> Result<()> {
    Ok(disk::remove(&store.location.file(LocalFile::VerifiedPacks))?)
}

fn stamp(pack: &Pack) -> String {
    let look = |extension| {
        let file = fs::metadata(pack.file(extension)).ok()?;
        Some((file.len(), file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?))
    };
    format!("{} {:?}", pack.name, ["pack", "idx"].map(look))
}

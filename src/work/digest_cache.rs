//! The digest of a line of work, at a cost that does not grow with the line.
//!
//! What the entries up to some order come to is cached, with a checksum of all that they were read from.
//! A merge, an import or `forget` that changes any of that fails the checksum, and the line is read again.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{LineOfWork, Work};
use crate::format::journal::digest::Digest;
use crate::format::text;
use crate::state::LocalFile;
use crate::store::Location;

/// Reading so many entries costs less than writing the cache.
const FEW_ENTRIES: usize = 8;

#[derive(Serialize, Deserialize)]
struct Cache {
    /// The order of the last entry that the digest has.
    up_to: i64,
    checksum: String,
    digest: Digest,
}

/// Where a line's digest is cached. Other caches of the line take the same name, with an extension.
pub fn cache_file(location: &Location, line: &LineOfWork) -> PathBuf {
    location.file(LocalFile::Digests).join(text::short_id(&[line.id()]))
}

impl Work<'_, '_> {
    pub fn digest(&self, line: &LineOfWork) -> Result<Digest> {
        let file = cache_file(self.zone.store().location(), line);
        let cache = fs::read(&file)
            .ok()
            .filter(|_| self.is_present())
            .and_then(|file| serde_json::from_slice::<Cache>(&file).ok());
        let cache = cache.filter(|cache| {
            self.checksum(line, cache.up_to).is_ok_and(|checksum| checksum == cache.checksum)
        });
        let (from, mut digest) =
            cache.map_or((i64::MIN, Digest::default()), |cache| (cache.up_to, cache.digest));
        // The newest session stays partly outside the cache, so that its next turn leaves the checksum as it is.
        let up_to = (self.last_order(line)? - 1).max(from);
        let checksum = self.checksum(line, up_to)?;
        let (sources, mut taken) = (self.sources(line, from)?, 0);
        self.visit(&sources, from, up_to, |entry| {
            digest.take(entry);
            taken += 1;
        })?;
        if taken > FEW_ENTRIES && self.is_present() {
            let cache = Cache { up_to, checksum, digest };
            // A reader may have no right to write, and a torn file is only read again.
            let _ = fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(&file, serde_json::to_vec(&cache)?));
            digest = cache.digest;
        }
        self.visit(&sources, up_to, i64::MAX, |entry| digest.take(entry))?;
        Ok(digest)
    }

    /// Stands for every entry of the line up to this order.
    fn checksum(&self, line: &LineOfWork, up_to: i64) -> Result<String> {
        let sql = "
            SELECT format('%d %d', count(*), sum(print)) FROM sessions
            WHERE line IN (SELECT value FROM json_each(?)) AND last_order <= ?";
        let ended: String =
            self.catalog.db.prepare_cached(sql)?.query_row((line.as_json(), up_to), |row| row.get(0))?;
        let mut parts = vec![env!("CARGO_PKG_VERSION").to_owned(), ended];
        for source in self.sources(line, up_to)? {
            if let Some(page) = source.journal.pages_after(up_to)?.first() {
                parts.extend(source.journal.ids_before(page)?.iter().map(ToString::to_string));
                let entries = source.journal.read(page)?.into_iter().filter(|entry| entry.order() <= up_to);
                parts.extend(entries.map(|entry| entry.body));
            }
        }
        Ok(text::short_digest(parts.concat().as_bytes()))
    }
}

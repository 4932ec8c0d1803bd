//! What readers of the whole history need: finding commits, and reading many of them quickly.

mod diff;

use std::collections::HashSet;
use std::fs::File;
use std::io;

use anyhow::Result;
use gix::objs::{FindHeader, Kind};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::{Commit, Oid, Store};
use crate::error::refuse;

/// Without delta bases at hand, each old version of a file is rebuilt through a long chain.
const DELTA_CACHE_BYTES: usize = 32 << 20;
const OBJECT_CACHE_BYTES: usize = 8 << 20;

impl Store {
    /// The same repository with larger caches, for reading one version after another.
    pub fn for_long_walk(&self) -> Result<Self> {
        let mut store = Self::at(self.location.clone())?;
        store.repo.object_cache_size(OBJECT_CACHE_BYTES);
        store.repo.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        Ok(store)
    }

    /// The commit, of the zone or of the code, whose id starts with these hex digits.
    pub fn find_commit(&self, digits: &str) -> Result<Option<Commit>> {
        let prefix = gix::hash::Prefix::from_hex(digits).ok();
        let Some(prefix) = prefix.filter(|_| digits.len() <= self.repo.object_hash().len_in_hex()) else {
            return Ok(None);
        };
        let mut candidates = HashSet::new();
        self.repo.objects.lookup_prefix(prefix, Some(&mut candidates))?;
        candidates.retain(
            |id| matches!(self.repo.objects.try_header(id), Ok(Some(header)) if header.kind == Kind::Commit),
        );
        if candidates.len() > 1 {
            return Err(refuse(format!("several commits start with {digits}"), "give more of the id"));
        }
        candidates.into_iter().next().map(|id| self.commit(Oid(id))).transpose()
    }

    /// The commits whose parents a shallow clone left out, sorted.
    pub fn shallow_edge(&self) -> Result<Vec<Oid>> {
        let edge = self.repo.shallow_commits()?;
        let mut edge: Vec<Oid> = edge.iter().flat_map(|edge| edge.iter().copied().map(Oid)).collect();
        edge.sort();
        Ok(edge)
    }

    /// Where two lines of history parted, unless they never met.
    pub fn fork_point(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        Ok(self.repo.merge_bases_many(one.0, &[other.0])?.first().map(|base| Oid(base.detach())))
    }

    /// Opens the file whose lock puts the index's builders in a queue. Writers never take it.
    pub fn open_index_lock(&self) -> io::Result<File> {
        self.open_state_file(&self.location.state_dir().join("index.lock"))
    }
}

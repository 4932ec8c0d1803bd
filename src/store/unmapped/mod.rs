//! Reading a few objects without mapping a pack.
//!
//! gix maps packs and their indexes, and Linux answers one touch of a mapped file with up to 2 MB
//! of it. The hundred objects of a write would make most of a large index resident, and cost more
//! time than they take to inflate. So a process reads its first objects with plain reads. Whatever
//! is out of the ordinary here, or comes later, is left to gix.

mod delta;
mod index;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use gix::odb::loose;
use gix::odb::pack::cache::Object as _;
use gix::odb::pack::cache::object::MemoryCappedHashmap;
use gix::odb::pack::data::Entry;
use gix::odb::pack::data::entry::Header;
use gix::zlib::{Decompress, FlushDecompress, Status};

use self::index::Index;
use super::Oid;
use super::loose::longest_stream;
use super::objects::Object;

/// The bytes to inflate, after which mapped packs and gix's cache of delta bases are quicker.
/// It also bounds what a damaged pack can cost, by a false size or by deltas that run in a circle.
const BUDGET: usize = 16 << 20;

/// What an entry takes from the budget, however small it is.
const LEAST_COST: usize = 4096;

/// Each pack takes two file descriptors.
const MOST_PACKS: usize = 32;

/// An entry's kind, its size, and the id of its base.
const LONGEST_HEADER: usize = 64;

/// The objects of one folder, for as long as few have been read.
pub(super) struct Unmapped {
    loose: loose::Store,
    /// Opened at the first object that is not loose.
    packs: Option<Vec<Pack>>,
    inflater: Inflater,
    cache: MemoryCappedHashmap,
}

impl Unmapped {
    pub fn new(objects_dir: PathBuf, hash: gix::hash::Kind, cache_bytes: usize) -> Self {
        Self {
            loose: loose::Store::at(objects_dir, hash),
            packs: None,
            inflater: Inflater { state: None, budget: BUDGET },
            cache: MemoryCappedHashmap::new(cache_bytes),
        }
    }

    /// `None` does not mean that the object is missing, only that gix must look.
    pub fn find(&mut self, id: Oid) -> Option<Object> {
        if self.inflater.budget == 0 {
            return None;
        }
        let mut data = Vec::new();
        if let Some(kind) = self.cache.get(&id.0, &mut data) {
            return Some(Object { kind, data });
        }
        let object = match self.loose.try_find(&id.0, &mut data) {
            Ok(Some(found)) => Object { kind: found.kind, data: found.data.to_vec() },
            _ => {
                let packs = self.packs.get_or_insert_with(|| largest_packs(&self.loose));
                packs.iter().find_map(|pack| pack.read(id, &mut self.inflater))?
            }
        };
        self.cache.put(id.0, object.kind, &object.data);
        Some(object)
    }
}

fn largest_packs(objects: &loose::Store) -> Vec<Pack> {
    let files = fs::read_dir(objects.path().join("pack")).into_iter().flatten().flatten();
    let mut indexes: Vec<PathBuf> = files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|end| end == "idx"))
        .collect();
    indexes.sort_by_cached_key(|path| Reverse(path.metadata().map_or(0, |file| file.len())));
    let open = |path: &PathBuf| {
        let data = File::open(path.with_extension("pack")).ok()?;
        Some(Pack { index: Index::open(path, objects.object_hash())?, data })
    };
    indexes.iter().filter_map(open).take(MOST_PACKS).collect()
}

struct Pack {
    index: Index,
    data: File,
}

impl Pack {
    fn read(&self, id: Oid, inflater: &mut Inflater) -> Option<Object> {
        let mut offset = self.index.offset(&id.0)?;
        let mut deltas: Vec<Vec<u8>> = Vec::new();
        loop {
            let entry = Entry::from_bytes(&self.bytes(offset, LONGEST_HEADER)?, offset, id.0.kind()).ok()?;
            let size = inflater.afford(entry.decompressed_size)?;
            let data = inflater.inflate(&self.bytes(entry.data_offset, longest_stream(size))?, size)?;
            offset = match entry.header {
                Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance)?,
                Header::RefDelta { base_id } => self.index.offset(&base_id)?,
                whole => {
                    let data = deltas.iter().try_rfold(data, |base, delta| delta::apply(&base, delta))?;
                    return Some(Object { kind: whole.as_kind()?, data });
                }
            };
            deltas.push(data);
        }
    }

    /// An entry does not say where it ends, so this may run into the next, or be cut short by the pack's end.
    fn bytes(&self, offset: u64, most: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; most];
        let length = self.data.read_at(&mut bytes, offset).ok()?;
        bytes.truncate(length);
        Some(bytes)
    }
}

struct Inflater {
    state: Option<Decompress>,
    budget: usize,
}

impl Inflater {
    /// Takes an entry of this size from the budget, if that can bear it.
    fn afford(&mut self, size: u64) -> Option<usize> {
        let size = usize::try_from(size).ok().filter(|&size| size < self.budget)?;
        self.budget = self.budget.saturating_sub(size.max(LEAST_COST));
        Some(size)
    }

    fn inflate(&mut self, stream: &[u8], size: usize) -> Option<Vec<u8>> {
        let state = self.state.get_or_insert_with(Decompress::new);
        state.reset();
        let mut data = vec![0; size];
        let status = state.decompress(stream, &mut data, FlushDecompress::Finish).ok()?;
        (status == Status::StreamEnd && state.total_out() == size as u64).then_some(data)
    }
}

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
use std::io::{BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use gix::odb::loose;
use gix::odb::pack::cache::Object as _;
use gix::odb::pack::cache::object::MemoryCappedHashmap;
use gix::odb::pack::data::Entry;
use gix::odb::pack::data::entry::Header;
use gix::zlib::Decompress;
use gix::zlib::stream::inflate;

use self::index::Index;
use super::Oid;
use super::objects::Object;

/// The bytes to inflate, after which mapped packs and gix's cache of delta bases are quicker.
/// It also bounds what a damaged pack can cost, by a false size or by deltas that run in a circle.
const BUDGET: usize = 16 << 20;

/// What an entry takes from the budget, however small it is.
const LEAST_COST: usize = 4096;

/// Each pack takes two file descriptors.
const MOST_PACKS: usize = 32;

/// Most entries are deltas of a few dozen bytes.
const READ_BYTES: usize = 2048;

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
                packs.iter_mut().find_map(|pack| pack.read(id, &mut self.inflater))?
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
        let data = BufReader::with_capacity(READ_BYTES, File::open(path.with_extension("pack")).ok()?);
        Some(Pack { index: Index::open(path, objects.object_hash())?, data })
    };
    indexes.iter().filter_map(open).take(MOST_PACKS).collect()
}

struct Pack {
    index: Index,
    data: BufReader<File>,
}

impl Pack {
    fn read(&mut self, id: Oid, inflater: &mut Inflater) -> Option<Object> {
        let mut offset = self.index.offset(&id.0)?;
        let mut deltas = Vec::new();
        loop {
            self.data.seek(SeekFrom::Start(offset)).ok()?;
            let entry = Entry::from_read(&mut self.data, offset, id.0.kind().len_in_bytes()).ok()?;
            let data = inflater.inflate(&mut self.data, entry.decompressed_size)?;
            offset = match entry.header {
                Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance)?,
                Header::RefDelta { base_id } => self.index.offset(&base_id)?,
                whole => {
                    let data = deltas
                        .into_iter()
                        .try_rfold(data, |base, delta: Vec<u8>| delta::apply(&base, &delta))?;
                    return Some(Object { kind: whole.as_kind()?, data });
                }
            };
            deltas.push(data);
        }
    }
}

struct Inflater {
    state: Option<Decompress>,
    budget: usize,
}

impl Inflater {
    fn inflate(&mut self, stream: &mut BufReader<File>, size: u64) -> Option<Vec<u8>> {
        let size = usize::try_from(size).ok().filter(|&size| size <= self.budget)?;
        self.budget = self.budget.saturating_sub(size.max(LEAST_COST));
        let state = self.state.get_or_insert_with(Decompress::new);
        state.reset();
        // With a byte to spare, the stream is read to its end, where its checksum is.
        let mut data = vec![0; size + 1];
        let written = inflate::read(stream, state, &mut data).ok()?;
        data.truncate(size);
        (written == size).then_some(data)
    }
}

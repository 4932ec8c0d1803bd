//! Finding an object in a pack's index of version 2, as gitformat-pack(5) lays it out.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use gix::hash::oid;

use crate::store::pack::INDEX_SIGNATURE;

/// The signature, and for each first byte the count of ids up to it.
const HEAD_BYTES: usize = INDEX_SIGNATURE.len() + 256 * 4;

/// Ids are spread evenly, so this many around an id's likely place seldom need a second read.
const WINDOW: u64 = 64;

/// An offset with this bit is a position in the table of large offsets.
const LARGE: u32 = 1 << 31;

pub struct Index {
    file: File,
    counts: Vec<u64>,
    id_bytes: usize,
}

impl Index {
    pub fn open(path: &Path, hash: gix::hash::Kind) -> Option<Self> {
        let file = File::open(path).ok()?;
        let head: [u8; HEAD_BYTES] = read(&file, 0)?;
        let (counts, _) = head.strip_prefix(INDEX_SIGNATURE)?.as_chunks();
        let counts = counts.iter().map(|&count| u32::from_be_bytes(count).into()).collect();
        Some(Self { file, counts, id_bytes: hash.len_in_bytes() })
    }

    /// Where the object starts in the pack.
    pub fn offset(&self, id: &oid) -> Option<u64> {
        let count = self.counts[255];
        // The ids come first, then a checksum for each.
        let offsets = HEAD_BYTES as u64 + count * (self.id_bytes as u64 + 4);
        let offset = u32::from_be_bytes(read(&self.file, offsets + 4 * self.position(id.as_bytes())?)?);
        match offset.checked_sub(LARGE) {
            Some(large) => {
                read(&self.file, offsets + 4 * count + 8 * u64::from(large)).map(u64::from_be_bytes)
            }
            None => Some(offset.into()),
        }
    }

    fn position(&self, id: &[u8]) -> Option<u64> {
        let first = usize::from(id[0]);
        let (mut low, mut high) =
            (first.checked_sub(1).map_or(0, |byte| self.counts[byte]), self.counts[first]);
        let likely = low + ((high.checked_sub(low)? * u64::from(u16::from_be_bytes([id[1], id[2]]))) >> 16);
        while low < high {
            let start = likely.saturating_sub(WINDOW / 2).min(high.saturating_sub(WINDOW)).max(low);
            let end = high.min(start + WINDOW);
            let mut ids = vec![0; (end - start) as usize * self.id_bytes];
            self.file.read_exact_at(&mut ids, HEAD_BYTES as u64 + start * self.id_bytes as u64).ok()?;
            let ids: Vec<&[u8]> = ids.chunks(self.id_bytes).collect();
            match ids.binary_search(&id) {
                Ok(found) => return Some(start + found as u64),
                Err(0) => high = start,
                Err(after) if after == ids.len() => low = end,
                Err(_) => break,
            }
        }
        None
    }
}

fn read<const N: usize>(file: &File, at: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, at).ok().map(|()| bytes)
}

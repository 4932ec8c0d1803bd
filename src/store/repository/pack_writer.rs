//! Writing many objects as one pack and its index: two files to sync, whatever their number.
//!
//! git packs only objects that are on disk already, and gix writes no deltas. `forget` makes millions of
//! objects that each differ a little from the last, so it needs both at once.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::data::{Version, header};
use tempfile::NamedTempFile;

use super::Repository;
use super::draft::DraftFile;
use super::loose::Compressor;

use super::packs::{DRAFT_PREFIX, KeepFile};
use crate::os::disk;
use crate::store::oid::Oid;

const INDEX_SIGNATURE: &[u8] = b"\xfftOc\0\0\0\x02";

/// Where an object is in the pack.
struct Slot {
    id: Oid,
    offset: u32,
    crc: u32,
}

/// A pack under a temporary name, which disappears unless it is finished and placed.
pub struct PackWriter<'r> {
    repository: &'r Repository,
    file: BufWriter<NamedTempFile>,
    length: u64,
    slots: Vec<Slot>,
    compressor: Compressor,
}

impl<'r> PackWriter<'r> {
    pub fn new(repository: &'r Repository) -> Result<Self> {
        let dir = repository.packs().dir();
        disk::sync_dirs(&repository.create_dir(&dir)?)?;
        let mut file = BufWriter::with_capacity(1 << 16, disk::draft(&dir, DRAFT_PREFIX, 0o444)?);
        let head = header::encode(Version::V2, 0);
        file.write_all(&head)?;
        Ok(Self {
            repository,
            file,
            length: head.len() as u64,
            slots: Vec::new(),
            compressor: Compressor::new(),
        })
    }

    /// Returns the object's offset. No object may be added twice.
    pub fn add(&mut self, id: Oid, kind: Kind, data: &[u8]) -> Result<u64> {
        let header = match kind {
            Kind::Blob => Header::Blob,
            Kind::Tree => Header::Tree,
            Kind::Commit => Header::Commit,
            Kind::Tag => Header::Tag,
        };
        self.append(id, header, data)
    }

    /// Adds an object as its difference from `base`, which is at `base_offset`.
    pub fn add_like(&mut self, id: Oid, data: &[u8], base: &[u8], base_offset: u64) -> Result<u64> {
        self.append(id, Header::OfsDelta { base_distance: self.length - base_offset }, &delta(base, data))
    }

    fn append(&mut self, id: Oid, header: Header, data: &[u8]) -> Result<u64> {
        let mut entry = Vec::new();
        header.write_to(data.len() as u64, &mut entry)?;
        entry.extend(self.compressor.compress(data)?);
        self.file.write_all(&entry)?;
        let start = self.length;
        self.length += entry.len() as u64;
        // An offset with its top bit set would point into a table of large ones.
        let offset = i32::try_from(start).context("one write cannot exceed 2 GB")?;
        self.slots.push(Slot { id, offset: offset.cast_unsigned(), crc: crc32fast::hash(&entry) });
        Ok(start)
    }

    /// Makes the pack durable, and some `other` files in the same batch, and then lets git see it.
    pub fn finish(self, others: &[&File]) -> Result<KeepFile> {
        let Self { repository, file, length, slots, .. } = self;
        let hash = repository.repo.object_hash();
        let mut pack = file.into_inner().map_err(|error| error.into_error())?;
        pack.rewind()?;
        pack.write_all(&header::encode(Version::V2, slots.len().try_into()?))?;
        pack.rewind()?;
        let checksum =
            gix::hash::bytes(&mut pack, length, hash, &mut gix::progress::Discard, &AtomicBool::new(false))?;
        disk::write(pack.as_file(), checksum.as_bytes())?;

        let mut content = index_of(slots, Oid(checksum));
        let mut hasher = gix::hash::hasher(hash);
        hasher.update(&content);
        content.extend(hasher.try_finalize()?.as_bytes());
        let index = disk::draft(&repository.packs().dir(), DRAFT_PREFIX, 0o444)?;
        disk::write(index.as_file(), &content)?;

        let named = repository.packs().named(&format!("pack-{checksum}"));
        named.mark()?;
        let keep_file = named.keep()?;
        // The index reveals the pack, so it comes last.
        let drafts = [(pack, "pack"), (index, "idx")];
        let drafts = drafts.map(|(file, extension)| DraftFile { file, target: named.file(extension) });
        repository.put_in_place(drafts.into(), others)?;
        Ok(keep_file)
    }
}

/// A delta, as gitformat-pack(5) lays it out, that copies what the two share at either end.
/// That suits a folder with one new entry, and a file that grew.
fn delta(base: &[u8], data: &[u8]) -> Vec<u8> {
    let start = base.iter().zip(data).take_while(|(a, b)| a == b).count();
    let end = base[start..].iter().rev().zip(data[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut delta = Vec::new();
    for mut size in [base.len(), data.len()] {
        while size > 0x7f {
            delta.push(size as u8 | 0x80);
            size >>= 7;
        }
        delta.push(size as u8);
    }
    let copy = |delta: &mut Vec<u8>, from: usize, to: usize| {
        for offset in (from..to).step_by(0xffff) {
            delta.push(0x80 | 0x3f);
            delta.extend((offset as u32).to_le_bytes());
            delta.extend(((to - offset).min(0xffff) as u16).to_le_bytes());
        }
    };
    copy(&mut delta, 0, start);
    for literal in data[start..data.len() - end].chunks(0x7f) {
        delta.push(literal.len() as u8);
        delta.extend(literal);
    }
    copy(&mut delta, base.len() - end, base.len());
    delta
}

/// A version 2 index, as gitformat-pack(5) lays it out, without its own checksum.
fn index_of(mut slots: Vec<Slot>, pack: Oid) -> Vec<u8> {
    slots.sort_by_key(|slot| slot.id);
    let mut index = INDEX_SIGNATURE.to_vec();
    for byte in 0..=u8::MAX {
        let count = slots.partition_point(|slot| slot.id.0.first_byte() <= byte);
        index.extend((count as u32).to_be_bytes());
    }
    index.extend(slots.iter().flat_map(|slot| slot.id.0.as_bytes()));
    index.extend(slots.iter().flat_map(|slot| slot.crc.to_be_bytes()));
    index.extend(slots.iter().flat_map(|slot| slot.offset.to_be_bytes()));
    index.extend(pack.0.as_bytes());
    index
}

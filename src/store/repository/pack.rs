//! Writing many objects as one pack and its index: two files to sync, whatever their number.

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
use super::objects::Object;
use super::own_packs::{DRAFT_PREFIX, Shield};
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

impl Repository {
    pub fn draft_pack(&self, objects: &[(Oid, &Object)]) -> Result<(Vec<DraftFile>, Shield)> {
        let mut pack = PackWriter::new(self)?;
        for &(id, object) in objects {
            pack.add(id, object.kind, &object.data)?;
        }
        pack.finish()
    }
}

impl<'r> PackWriter<'r> {
    pub fn new(repository: &'r Repository) -> Result<Self> {
        let dir = repository.pack_dir();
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

    /// The pack and its index, ready to be synced. The index, which reveals the pack, is last.
    pub fn finish(self) -> Result<(Vec<DraftFile>, Shield)> {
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
        let index = disk::draft(&repository.pack_dir(), DRAFT_PREFIX, 0o444)?;
        disk::write(index.as_file(), &content)?;

        let name = format!("pack-{checksum}");
        repository.mark_pack(&name)?;
        let drafts = [(pack, "pack"), (index, "idx")]
            .map(|(file, extension)| DraftFile { file, target: repository.pack_file(&name, extension) });
        Ok((drafts.into(), repository.shield_pack(&name)?))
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

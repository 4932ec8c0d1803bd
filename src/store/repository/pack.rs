//! Writing many objects as one pack and its index: two files to sync, whatever their number.

use anyhow::{Context, Result};
use gix::objs::Kind;
use gix::odb::pack::data::{Version, entry::Header, header};

use super::draft::Draft;
use super::loose::Compressor;
use super::objects::Object;
use super::own_packs::Shield;
use super::{Oid, Repository};
use crate::os::disk;

const INDEX_SIGNATURE: &[u8] = b"\xfftOc\0\0\0\x02";

/// Where an object is in the pack.
struct Slot {
    id: Oid,
    offset: u32,
    crc: u32,
}

impl Repository {
    /// Writes the pack and its index under temporary names. The index, which reveals the pack, is last.
    pub(in crate::store) fn draft_pack(&self, objects: &[(Oid, &Object)]) -> Result<(Vec<Draft>, Shield)> {
        let mut pack = header::encode(Version::V2, objects.len().try_into()?).to_vec();
        let (mut slots, mut compressor) = (Vec::new(), Compressor::new());
        for &(id, object) in objects {
            let start = pack.len();
            let header = match object.kind {
                Kind::Blob => Header::Blob,
                Kind::Tree => Header::Tree,
                Kind::Commit => Header::Commit,
                Kind::Tag => Header::Tag,
            };
            header.write_to(object.data.len() as u64, &mut pack)?;
            pack.extend(compressor.compress(&object.data)?);
            // An offset with its top bit set would point into a table of large ones.
            let offset = i32::try_from(start).context("one write cannot exceed 2 GB")?;
            slots.push(Slot { id, offset: offset.cast_unsigned(), crc: crc32fast::hash(&pack[start..]) });
        }
        let checksum = self.seal(&mut pack)?;
        let mut index = index_of(slots, checksum);
        self.seal(&mut index)?;

        let dir = self.pack_dir();
        disk::sync_dirs(&self.create_dir(&dir)?)?;
        let name = format!("pack-{checksum}");
        self.mark_pack(&name)?;
        let shield = self.shield_pack(&name)?;
        let mut drafts = Vec::new();
        for (extension, content) in [("pack", pack), ("idx", index)] {
            let file = disk::draft(&dir, &format!("tmp_{extension}_"), 0o444)?;
            disk::write(file.as_file(), &content)?;
            let target = self.pack_file(&name, extension);
            drafts.push(Draft { file, target });
        }
        Ok((drafts, shield))
    }

    /// Appends the checksum of `content` to it.
    fn seal(&self, content: &mut Vec<u8>) -> Result<Oid> {
        let mut hasher = gix::hash::hasher(self.repo.object_hash());
        hasher.update(content);
        let checksum = hasher.try_finalize()?;
        content.extend(checksum.as_bytes());
        Ok(Oid(checksum))
    }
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

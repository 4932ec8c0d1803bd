//! Writing objects as loose files, the form that suits a small commit.

use std::io::{self, Write};
use std::path::PathBuf;

use gix::zlib::Compression;
use gix::zlib::stream::deflate;

use super::objects::Object;
use super::publish::Draft;
use super::{Oid, Store, disk};

/// `git prune` clears away files with this prefix, should a kill leave one behind.
pub(super) const DRAFT_PREFIX: &str = "tmp_obj_atwz_";

impl Store {
    /// Writes each object under a temporary name.
    ///
    /// An object that seems to exist is written all the same. That file may be one that a power cut
    /// emptied, one that nobody synced, or one so old that `git gc` is about to prune it.
    pub(super) fn draft_loose(&self, objects: &[(Oid, &Object)]) -> io::Result<Vec<Draft>> {
        let dir = self.objects_dir();
        let mut drafts = Vec::new();
        for (id, object) in objects {
            let header = gix::objs::encode::loose_header(object.kind, object.data.len() as u64);
            let file = disk::draft(&dir, DRAFT_PREFIX, 0o444)?;
            disk::write(file.as_file(), &compress(&[&header, &object.data])?)?;
            let target = self.loose_path(*id);
            drafts.push(Draft { file, target });
        }
        Ok(drafts)
    }

    pub(super) fn loose_path(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.objects_dir().join(&hex[..2]).join(&hex[2..])
    }

    pub(super) fn objects_dir(&self) -> PathBuf {
        self.location.common_dir().join("objects")
    }
}

/// The parts, one after another, as a zlib stream.
pub(super) fn compress(parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut stream = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    for part in parts {
        stream.write_all(part)?;
    }
    stream.flush()?;
    Ok(stream.into_inner())
}

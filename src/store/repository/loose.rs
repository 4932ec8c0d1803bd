//! Writing objects as loose files, the form that suits a small commit.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gix::zlib::stream::deflate::{Compress, FlushCompress};
use gix::zlib::{Compression, Status};

use super::Repository;
use super::draft::DraftFile;
use super::objects::Object;
use crate::os::disk;
use crate::store::oid::Oid;

/// `git prune` clears away files with this prefix, should a kill leave one behind.
pub const DRAFT_PREFIX: &str = "tmp_obj_atwz_";

impl Repository {
    /// Writes each object under a temporary name.
    ///
    /// An object that seems to exist is written all the same. That file may be one that a power cut
    /// emptied, one that nobody synced, or one so old that `git gc` is about to prune it.
    pub fn draft_loose(&self, objects: &[(Oid, &Object)]) -> Result<Vec<DraftFile>> {
        let dir = self.location.objects_dir();
        let (mut drafts, mut compressor) = (Vec::new(), Compressor::new());
        for (id, object) in objects {
            let header = gix::objs::encode::loose_header(object.kind, object.data.len() as u64);
            let file = disk::draft(&dir, DRAFT_PREFIX, 0o444)?;
            disk::write(file.as_file(), &compressor.compress(&[&header[..], &object.data].concat())?)?;
            let target = self.loose_path(*id);
            drafts.push(DraftFile { file, target });
        }
        Ok(drafts)
    }

    pub fn loose_objects(&self) -> impl Iterator<Item = Oid> + use<> {
        gix::odb::loose::Store::at(self.location.objects_dir(), self.repo.object_hash())
            .iter()
            .flatten()
            .map(Oid)
    }

    pub fn loose_path(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.location.objects_dir().join(&hex[..2]).join(&hex[2..])
    }
}

/// Makes zlib streams. Its state is some 400 KB, which costs more to set up than a small object to compress.
pub(super) struct Compressor(Compress);

impl Compressor {
    pub fn new() -> Self {
        Self(Compress::new(Compression::BEST_SPEED))
    }

    pub fn compress(&mut self, content: &[u8]) -> Result<Vec<u8>> {
        self.0.reset();
        let mut stream = vec![0; longest_stream(content.len())];
        let status = self.0.compress(content, &mut stream, FlushCompress::Finish)?;
        ensure!(status == Status::StreamEnd, "an object grew too much in compression");
        stream.truncate(self.0.total_out().try_into()?);
        Ok(stream)
    }
}

/// Room for the zlib stream of so many bytes, of which each may take nine bits.
fn longest_stream(length: usize) -> usize {
    length + length / 4 + 64
}

#[cfg(test)]
#[test]
fn content_that_does_not_compress_is_read_back_whole() {
    let (mut compressor, mut random) = (Compressor::new(), fastrand::Rng::with_seed(1));
    for length in [0, 1, 300, 70_000, 1_000_000, 2] {
        // Deflate's fixed codes are longest for these bytes.
        let content: Vec<u8> = std::iter::repeat_with(|| random.u8(144..)).take(length).collect();
        let (stream, mut read) = (compressor.compress(&content).unwrap(), vec![0; length + 1]);
        let (status, _, written) = gix::zlib::Inflate::default().once(&stream, &mut read).unwrap();
        assert!(status == Status::StreamEnd && read[..written] == content);
    }
}

//! Writes objects as one pack, laid out as git does it: the newest first, and older versions as
//! differences from newer ones. `git fast-import` and `git repack` would take an hour over a million commits.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use gix::ObjectId;
use gix::hash::Kind::Sha1;
use gix::objs::Kind;
use gix::odb::pack::data::{Version, entry::Header, header};
use gix::zlib::Compression;
use gix::zlib::stream::deflate::{Compress, FlushCompress};

/// git's default.
const LONGEST_CHAIN: usize = 50;

/// The pack is written in stretches of this many objects, and no chain leaves its stretch.
const STRETCH: usize = 250_000;

pub struct Pack {
    known: HashSet<ObjectId>,
    objects: Vec<Object>,
    stretch: usize,
    sender: SyncSender<Vec<Object>>,
    writer: JoinHandle<()>,
}

struct Object {
    id: ObjectId,
    kind: Kind,
    data: Vec<u8>,
    /// The newer version that `data` is a difference from, as its number in the stretch.
    base: Option<usize>,
    chain: usize,
}

/// The last version of a path: the number of its stretch, and its own.
pub type Latest = Option<(usize, usize)>;

impl Pack {
    pub fn new(dir: &Path) -> Self {
        let (dir, (sender, receiver)) = (dir.to_owned(), mpsc::sync_channel(0));
        let writer = thread::spawn(move || write(dir, &receiver));
        Self { known: HashSet::new(), objects: Vec::new(), stretch: 0, sender, writer }
    }

    pub fn add(&mut self, kind: Kind, data: Vec<u8>, latest: &mut Latest) -> ObjectId {
        let id = gix::objs::compute_hash(Sha1, kind, &data).unwrap();
        if !self.known.insert(id) {
            return id;
        }
        let (number, mut chain) = (self.objects.len(), 0);
        let earlier = latest.replace((self.stretch, number)).filter(|(stretch, _)| *stretch == self.stretch);
        if let Some(earlier) = earlier.map(|(_, number)| &mut self.objects[number])
            && earlier.chain < LONGEST_CHAIN
        {
            (earlier.data, earlier.base) = (delta(&data, &earlier.data), Some(number));
            chain = earlier.chain + 1;
        }
        self.objects.push(Object { id, kind, data, base: None, chain });
        if self.objects.len() == STRETCH {
            self.stretch += 1;
            self.sender.send(std::mem::take(&mut self.objects)).unwrap();
        }
        id
    }

    pub fn finish(self) {
        self.sender.send(self.objects).unwrap();
        drop(self.sender);
        self.writer.join().unwrap();
    }
}

/// Copies what the two share at either end, to the nearest few bytes.
fn delta(base: &[u8], data: &[u8]) -> Vec<u8> {
    const STEP: usize = 8;
    let start =
        STEP * base.as_chunks::<STEP>().0.iter().zip(data.as_chunks().0).take_while(|(a, b)| a == b).count();
    let ends =
        base[start..].as_rchunks::<STEP>().1.iter().rev().zip(data[start..].as_rchunks().1.iter().rev());
    let end = STEP * ends.take_while(|(a, b)| a == b).count();
    let mut delta = Vec::new();
    for size in [base.len(), data.len()] {
        let groups = (0..=size.max(1).ilog2() / 7).map(|group| size >> (7 * group));
        delta.extend(groups.map(|rest| rest as u8 & 0x7f | u8::from(rest > 0x7f) << 7));
    }
    let copy = |from: usize, length: usize| {
        let [offset, size] = [from, length].map(|number| (number as u32).to_le_bytes());
        if length > 0 { [&[0xff], &offset[..], &size[..3]].concat() } else { Vec::new() }
    };
    delta.extend(copy(0, start));
    for literal in data[start..data.len() - end].chunks(0x7f) {
        delta.push(literal.len() as u8);
        delta.extend(literal);
    }
    delta.extend(copy(base.len() - end, end));
    delta
}

fn write(dir: PathBuf, stretches: &Receiver<Vec<Object>>) {
    let draft = dir.join("draft");
    let mut file = BufWriter::new(File::create_new(&draft).unwrap());
    file.write_all(&header::encode(Version::V2, 0)).unwrap();
    let (mut length, mut slots) = (file.stream_position().unwrap(), Vec::new());
    let (mut compressor, mut entry) = (Compress::new(Compression::BEST_SPEED), Vec::new());
    for objects in stretches {
        let mut offsets = vec![0; objects.len()];
        for kind in [Kind::Commit, Kind::Tree, Kind::Blob] {
            for (number, object) in objects.iter().enumerate().rev().filter(|(_, object)| object.kind == kind)
            {
                let header = match (object.base, kind) {
                    (Some(base), _) => Header::OfsDelta { base_distance: length - offsets[base] },
                    (None, Kind::Commit) => Header::Commit,
                    (None, Kind::Tree) => Header::Tree,
                    (None, _) => Header::Blob,
                };
                entry.clear();
                header.write_to(object.data.len() as u64, &mut entry).unwrap();
                deflate(&mut compressor, &object.data, &mut entry);
                file.write_all(&entry).unwrap();
                slots.push((object.id, crc32fast::hash(&entry), length));
                offsets[number] = length;
                length += entry.len() as u64;
            }
        }
    }
    let mut file = file.into_inner().unwrap();
    file.rewind().unwrap();
    file.write_all(&header::encode(Version::V2, slots.len() as u32)).unwrap();
    file.rewind().unwrap();
    let checksum =
        gix::hash::bytes(&mut file, length, Sha1, &mut gix::progress::Discard, &false.into()).unwrap();
    file.write_all(checksum.as_bytes()).unwrap();
    fs::rename(draft, dir.join(format!("pack-{checksum}.pack"))).unwrap();
    fs::write(dir.join(format!("pack-{checksum}.idx")), index(slots, checksum)).unwrap();
}

/// Appends a zlib stream. What is too short to shrink is stored as it is, which zlib would do too, but slowly.
fn deflate(compressor: &mut Compress, data: &[u8], out: &mut Vec<u8>) {
    if let Ok(length @ ..128) = u8::try_from(data.len()) {
        let (low, high) = data
            .iter()
            .fold((1, 0), |(low, high), &byte| (low + u32::from(byte), high + low + u32::from(byte)));
        out.extend([0x78, 0x01, 0x01, length, 0, !length, 0xff].iter().chain(data));
        return out.extend(((high % 65_521) << 16 | low).to_be_bytes());
    }
    let start = out.len();
    out.resize(start + 2 * data.len(), 0);
    compressor.reset();
    compressor.compress(data, &mut out[start..], FlushCompress::Finish).unwrap();
    out.truncate(start + compressor.total_out() as usize);
}

fn index(mut slots: Vec<(ObjectId, u32, u64)>, pack: ObjectId) -> Vec<u8> {
    slots.sort_unstable();
    let fan_out = (0..=u8::MAX).map(|byte| slots.partition_point(|(id, ..)| id.first_byte() <= byte) as u32);
    let mut index: Vec<u8> = [0xff74_4f63, 2].into_iter().chain(fan_out).flat_map(u32::to_be_bytes).collect();
    slots.iter().for_each(|(id, ..)| index.extend(id.as_bytes()));
    slots.iter().for_each(|(_, crc, _)| index.extend(crc.to_be_bytes()));
    // An offset past 2 GB goes into a table of its own, and is named by its place there.
    let mut far = Vec::new();
    for &(.., offset) in &slots {
        let near = i32::try_from(offset).unwrap_or_else(|_| {
            far.push(offset);
            i32::MIN | (far.len() - 1) as i32
        });
        index.extend(near.to_be_bytes());
    }
    index.extend(far.into_iter().flat_map(u64::to_be_bytes));
    index.extend(pack.as_bytes());
    let mut hasher = gix::hash::hasher(Sha1);
    hasher.update(&index);
    index.extend(hasher.try_finalize().unwrap().as_bytes());
    index
}

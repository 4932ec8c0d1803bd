//! Rollouts that Codex has compressed with zstd, as it does with those of idle threads.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use ruzstd::decoding::StreamingDecoder;

/// In bytes, once it is unpacked.
const LARGEST: u64 = 2 << 30;
/// A smaller rollout is read in one excerpt.
const WORTH_KEEPING: u64 = 1 << 20;

thread_local! {
    /// The last large rollout, so that its later excerpts do not unpack it again.
    static KEPT: RefCell<Option<(PathBuf, SystemTime, Unpacked)>> = const { RefCell::new(None) };
}

/// A rollout's text, in a file with no name. Each clone reads from a place of its own.
#[derive(Clone)]
pub struct Unpacked {
    file: Rc<File>,
    offset: u64,
}

impl Unpacked {
    pub fn open(path: &Path) -> io::Result<Self> {
        let modified = path.metadata()?.modified()?;
        if let Some((kept_path, kept_at, kept)) = KEPT.with_borrow(Clone::clone)
            && kept_path == path
            && kept_at == modified
        {
            return Ok(kept);
        }
        let mut file = tempfile::tempfile()?;
        let length = unpack(path, LARGEST + 1, &mut file)?;
        if length > LARGEST {
            return Err(io::Error::other("it unpacks to more than 2 GiB"));
        }
        let unpacked = Self { file: Rc::new(file), offset: 0 };
        if length > WORTH_KEEPING {
            KEPT.set(Some((path.into(), modified, unpacked.clone())));
        }
        Ok(unpacked)
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.offset))?;
        let length = file.read(buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

impl Seek for Unpacked {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.offset))?;
        self.offset = file.seek(to)?;
        Ok(self.offset)
    }
}

/// Writes the first `most` bytes of the text, and returns how many there were.
pub fn unpack(path: &Path, most: u64, text: &mut impl Write) -> io::Result<u64> {
    let mut packed = BufReader::new(File::open(path)?);
    let mut length = 0;
    while length < most && !packed.fill_buf()?.is_empty() {
        let frame = StreamingDecoder::new(&mut packed).map_err(io::Error::other)?;
        length += io::copy(&mut frame.take(most - length), text)?;
    }
    Ok(length)
}

//! What each working file was when it last agreed with the branch.
//!
//! This is a cache, in one file per folder so that a command pays only for the folders it touches.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::folder::Signature;
use crate::format::{ZonePath, text};
use crate::os;
use crate::os::disk::{Durability, Replacement};
use crate::state::LocalFile;
use crate::store::{Location, Oid};

const CHECKED_OUT: &str = "commit";

/// How many of a file's earlier versions are remembered.
const EARLIER: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// The hash of the file on disk.
    pub disk: Oid,
    /// The blob stored for it, which differs from `disk` after redaction.
    pub blob: Oid,
    pub seen: Option<Signature>,
    /// The blobs that were here before, newest first. An editor may still hold one.
    pub earlier: Vec<Oid>,
}

/// How far the working copy has come.
#[derive(PartialEq, Eq)]
pub struct CheckoutState {
    pub commit: Oid,
    /// The files that are behind it, because a program was writing to them.
    pub held: Vec<ZonePath>,
}

pub struct Bases {
    dir: PathBuf,
    folders: HashMap<ZonePath, Records>,
}

#[derive(Default)]
struct Records {
    by_name: BTreeMap<String, Base>,
    changed: bool,
}

impl Bases {
    pub fn new(location: &Location) -> Self {
        Self { dir: location.file(LocalFile::Bases), folders: HashMap::new() }
    }

    /// The commit that the working copy was last brought up to.
    pub fn checked_out(&self) -> Option<Oid> {
        self.progress().map(|progress| progress.commit)
    }

    pub fn progress(&self) -> Option<CheckoutState> {
        let file = fs::read_to_string(self.dir.join(CHECKED_OUT)).ok()?;
        let mut lines = file.lines();
        let commit = lines.next()?.parse().ok()?;
        Some(CheckoutState { commit, held: lines.filter_map(|path| ZonePath::parse(path).ok()).collect() })
    }

    pub fn get(&mut self, path: &ZonePath) -> Option<Base> {
        self.records(path.parent()).by_name.get(path.file_name()).cloned()
    }

    /// Notes what the file is now, and remembers what it was.
    pub fn advance(&mut self, path: &ZonePath, disk: Oid, blob: Oid, seen: Option<Signature>) {
        let records = self.records(path.parent());
        let old = records.by_name.remove(path.file_name());
        let before = old.iter().flat_map(|old| [&old.blob].into_iter().chain(&old.earlier));
        let earlier = before.copied().filter(|&old| old != blob).take(EARLIER).collect();
        let base = Base { disk, blob, seen, earlier };
        records.changed |= old.as_ref() != Some(&base);
        records.by_name.insert(path.file_name().to_owned(), base);
    }

    pub fn forget(&mut self, path: &ZonePath) {
        let records = self.records(path.parent());
        records.changed |= records.by_name.remove(path.file_name()).is_some();
    }

    /// Frees a folder's records, unless they are yet to be saved.
    pub fn unload(&mut self, folder: &ZonePath) {
        if self.folders.get(folder).is_some_and(|records| !records.changed) {
            self.folders.remove(folder);
        }
    }

    fn records(&mut self, folder: ZonePath) -> &mut Records {
        self.folders
            .entry(folder)
            .or_insert_with_key(|folder| Records::read(&self.dir.join(file_name(folder))))
    }

    /// Writes what changed, and then the commit, if every file is now up to it.
    pub fn save(&mut self, checked_out: Option<CheckoutState>) -> Result<()> {
        self.write(checked_out).with_context(|| format!("cannot write in {}", self.dir.display()))
    }

    fn write(&mut self, checked_out: Option<CheckoutState>) -> io::Result<()> {
        if !self.dir.is_dir() {
            fs::create_dir_all(&self.dir)?;
        }
        let lock = os::handle_of(&self.dir)?;
        // Where a folder cannot be locked, readers cannot lock it either, and so never write.
        let _ = lock.lock();
        for (folder, records) in self.folders.iter_mut().filter(|(_, records)| records.changed) {
            replace(&self.dir.join(file_name(folder)), records.render().as_bytes())?;
            records.changed = false;
        }
        checked_out.map_or(Ok(()), |CheckoutState { commit, held }| {
            let lines = held.iter().fold(commit.to_string(), |lines, path| format!("{lines}\n{path}"));
            replace(&self.dir.join(CHECKED_OUT), lines.as_bytes())
        })
    }

    /// Keeps the signatures of files found unchanged, and nothing else. It never waits.
    pub fn save_signatures(&self) -> io::Result<()> {
        let mut changed = self.folders.iter().filter(|(_, records)| records.changed).peekable();
        if changed.peek().is_none() {
            return Ok(());
        }
        let lock = os::handle_of(&self.dir)?;
        lock.try_lock()?;
        for (folder, found) in changed {
            // A writer may have moved on since the scan, so what is on file decides.
            let file = self.dir.join(file_name(folder));
            let mut records = Records::read(&file);
            for (name, base) in &mut records.by_name {
                if let Some(found) =
                    found.by_name.get(name).filter(|found| found.disk == base.disk && found.seen != base.seen)
                {
                    base.seen = found.seen;
                    records.changed = true;
                }
            }
            if records.changed {
                replace(&file, records.render().as_bytes())?;
            }
        }
        Ok(())
    }
}

/// The commit that all working files were last brought up to.
pub fn checked_out(location: &Location) -> Option<Oid> {
    Bases::new(location).checked_out()
}

fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    Replacement::exclusive(file, 0o666)?.finish(content, Durability::Cache)
}

/// Makes every working file that differs from the branch and its past count as an edit.
pub fn forget_bases(location: &Location) -> Result<()> {
    let dir = location.file(LocalFile::Bases);
    match fs::remove_dir_all(&dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", dir.display())),
    }
}

fn file_name(folder: &ZonePath) -> String {
    text::short_id(&[folder.as_str()])
}

impl Records {
    fn read(file: &Path) -> Self {
        let file = fs::read_to_string(file).unwrap_or_default();
        Self { by_name: file.lines().filter_map(parse).collect(), changed: false }
    }

    fn render(&self) -> String {
        let mut file = String::new();
        for (name, Base { disk, blob, seen, earlier }) in &self.by_name {
            let seen = seen.map(|Signature(fields)| fields.map(|field| field.to_string()).join(","));
            let blobs = earlier.iter().fold(blob.to_string(), |blobs, old| format!("{blobs},{old}"));
            let _ = writeln!(file, "{disk} {blobs} {} {name}", seen.unwrap_or_default());
        }
        file
    }
}

fn parse(line: &str) -> Option<(String, Base)> {
    let mut fields = line.splitn(4, ' ');
    let disk = fields.next()?.parse().ok()?;
    let mut blobs = fields.next()?.split(',').map_while(|blob| blob.parse().ok());
    let (blob, earlier) = (blobs.next()?, blobs.collect());
    let numbers: Vec<i64> = fields.next()?.split(',').filter_map(|field| field.parse().ok()).collect();
    let seen = numbers.try_into().ok().map(Signature);
    Some((fields.next()?.to_owned(), Base { disk, blob, seen, earlier }))
}

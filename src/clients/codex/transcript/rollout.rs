//! The files: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl` in Codex's profile, or in `archived_sessions/`.
//!
//! The id is the thread's. After a rewind the thread goes on in a new file, whose name adds `_<id>` of its own.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::unpacked::{self, Unpacked};
use crate::clients::codex::profile;
use crate::clients::jsonl::Records;
use crate::clients::steps::between;
use crate::recorder::client::json::{BoundedValue, items, text};
use crate::recorder::client::{Header, Position};
use crate::recorder::files;

/// How much of a compressed rollout is unpacked for its first records.
const OPENING_BYTES: u64 = 1 << 20;
/// How many records of a bare rollout are searched for its folder.
const OPENING_RECORDS: usize = 8;

pub struct Rollout {
    pub path: PathBuf,
    pub thread: String,
    /// What its first record says of the thread.
    pub meta: Value,
    pub is_bare: bool,
}

impl Rollout {
    /// A rollout that has been compressed or archived since is found by its former path.
    pub fn open(path: &Path) -> io::Result<Self> {
        let moved = if path.exists() { None } else { id_of(path).and_then(|id| locate(id, path)) };
        let path = moved.unwrap_or_else(|| path.into());
        let mut records = if is_compressed(&path) {
            let mut opening = Vec::new();
            unpacked::unpack(&path, OPENING_BYTES, &mut opening)?;
            Records::of(io::Cursor::new(opening), Position::default())?
        } else {
            Records::open(&path, Position::default())?
        };
        let BoundedValue(first) = records.next()?.unwrap_or_default();
        let is_bare = first["type"].is_null() && first["id"].is_string();
        let mut meta = Value::Null;
        if first["type"] == "session_meta" {
            meta = first["payload"].clone();
        } else if is_bare {
            meta = first;
            meta["cwd"] = folder_told_to_the_model(&mut records)?.into();
        }
        Ok(Self { path, thread: text(&meta["id"]).into(), meta, is_bare })
    }

    /// The rollout with this id, which this one names.
    pub fn other(&self, id: &str) -> Option<Self> {
        Self::open(&locate(id, &self.path)?).ok()
    }

    pub fn records(&self, from: Position) -> io::Result<Records> {
        if is_compressed(&self.path) {
            Records::of(Unpacked::open(&self.path)?, from)
        } else {
            Records::open(&self.path, from)
        }
    }

    /// `None` for the thread of a subagent or a reviewer, and for one that has written nothing yet.
    pub fn header(&self) -> io::Result<Option<Header>> {
        let source = &self.meta["source"];
        let is_helper =
            self.parent().is_some() || !source["subagent"].is_null() || !source["internal"].is_null();
        if is_helper || self.path.metadata()?.len() == 0 {
            return Ok(None);
        }
        if self.thread.is_empty() {
            return Err(io::Error::other("its first record names no thread"));
        }
        let git = |key: &str| self.meta["git"][key].as_str().map(String::from);
        Ok(Some(Header {
            session: self.thread.clone(),
            folder: text(&self.meta["cwd"]).into(),
            commit: git("commit_hash"),
            remote: git("repository_url"),
        }))
    }

    /// The thread that spawned this one.
    pub fn parent(&self) -> Option<&str> {
        let in_older_records = &self.meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"];
        self.meta["parent_thread_id"].as_str().or(in_older_records.as_str())
    }

    pub fn has_items(&self) -> bool {
        self.meta["history_mode"] == "paginated"
    }

    /// Unlike the thread's id, this differs between the files of one thread.
    pub fn id(&self) -> &str {
        id_of(&self.path).unwrap_or(&self.thread)
    }
}

/// Every rollout in the profile. Of one that is there both plain and compressed, the plain file counts.
pub fn all() -> Vec<PathBuf> {
    let Some(profile) = profile() else { return Vec::new() };
    let mut folders = vec![profile.join("sessions"), profile.join("archived_sessions")];
    let mut rollouts = Vec::new();
    for _ in ["top", "year", "month", "day"] {
        let children = folders.iter().flat_map(|folder| files::children(folder));
        let (found, others): (Vec<_>, Vec<_>) = children.partition(|path| id_of(path).is_some());
        rollouts.extend(found);
        folders = others;
    }
    rollouts.retain(|path| !is_compressed(path) || !path.with_extension("").exists());
    rollouts
}

/// Most rollouts that another names were begun on the same day, so its folder is searched first.
fn locate(id: &str, near: &Path) -> Option<PathBuf> {
    let named = |paths: Vec<PathBuf>| paths.into_iter().filter(|path| id_of(path) == Some(id)).min();
    near.parent().and_then(|folder| named(files::children(folder))).or_else(|| named(all()))
}

fn id_of(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let stem = name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")?.strip_prefix("rollout-")?;
    let ids = stem.get("2027-01-31T23-59-59-".len()..).unwrap_or(stem);
    ids.rsplit('_').next()
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

fn folder_told_to_the_model(records: &mut Records) -> io::Result<Option<String>> {
    for _ in 0..OPENING_RECORDS {
        let Some(BoundedValue(record)) = records.next()? else { break };
        for context in items(&record["content"]).map(|part| text(&part["text"])) {
            let in_prose =
                || context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
            if let Some(folder) = between(context, "<cwd>", "</cwd>").or_else(in_prose) {
                return Ok(Some(folder.into()));
            }
        }
    }
    Ok(None)
}

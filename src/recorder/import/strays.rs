//! Finds out whether a folder that is gone was this project, before a move, or a worktree of it.
//!
//! Its sessions must show that: by a commit that this repository has, by its remote, or by lines that they
//! wrote and that its files still hold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::format::journal::{Line, fingerprint};
use crate::format::text;
use crate::recorder::client::{Client, FoundTranscript, Header, Position, search};
use crate::recorder::draft::JournalDraft;
use crate::store::Remote;
use crate::zone::Zone;

/// How many transcripts are read for each folder, and in all. They are those that were last written to.
const MOST_FOR_EACH: usize = 4;
const MOST_IN_ALL: usize = 32;
/// How many of the lines that a session wrote must be in the project. Fewer may be any project's boilerplate.
const TELLING_LINES: usize = 2;

pub type ClientTranscript = (&'static dyn Client, FoundTranscript);

#[derive(Default)]
pub struct Strays {
    pub ours: Vec<ClientTranscript>,
    pub others: Vec<ClientTranscript>,
    /// The folders that may well have been the project's, though nothing shows it. The latest comes first.
    pub doubtful: Vec<PathBuf>,
}

pub fn sort(zone: &Zone, worktrees: &[PathBuf], mut strays: Vec<ClientTranscript>) -> Strays {
    strays.sort_by_key(|(_, found)| Reverse(found.modified));
    let (mut proven, mut read) = (HashSet::<PathBuf>::new(), BTreeMap::<&Path, usize>::new());
    let mut doubtful = Vec::new();
    for (client, found) in &strays {
        let folder = &found.header.folder;
        if proven.contains(folder) || names_project(zone, &found.header) {
            proven.insert(folder.clone());
            continue;
        }
        let has_room = read.values().sum::<usize>() < MOST_IN_ALL
            && read.get(&**folder).is_none_or(|count| *count < MOST_FOR_EACH);
        if has_room && search::is_akin(worktrees, folder) {
            *read.entry(folder).or_default() += 1;
            if has_worked_here(zone, *client, found) {
                proven.insert(folder.clone());
            } else if !doubtful.contains(folder) {
                doubtful.push(folder.clone());
            }
        }
    }
    let is_proven = |folder: &Path| folder.ancestors().any(|dir| proven.contains(dir));
    doubtful.retain(|folder| !is_proven(folder));
    let (ours, others) = strays.into_iter().partition(|(_, found)| is_proven(&found.header.folder));
    Strays { ours, others, doubtful }
}

fn names_project(zone: &Zone, header: &Header) -> bool {
    let store = zone.store();
    let is_our_remote = |url: &String| {
        let (theirs, ours) =
            (Remote::parse(store, url, &header.folder), store.named_remotes().unwrap_or_default());
        theirs.is_ok_and(|theirs| ours.iter().any(|remote| remote.is_same(&theirs)))
    };
    let has_commit = |hash: &String| matches!(store.find_commit(hash), Ok(Some(_)));
    header.commit.as_ref().is_some_and(has_commit) || header.remote.as_ref().is_some_and(is_our_remote)
}

/// Whether the start of the transcript has a commit of this repository, or edits that its files bear out.
fn has_worked_here(zone: &Zone, client: &dyn Client, found: &FoundTranscript) -> bool {
    let Ok(excerpt) = client.read(&found.header.session, &found.path, Position::default()) else {
        return false;
    };
    let store = zone.store();
    let mut draft = JournalDraft::new(store, found.modified, Vec::new());
    excerpt.steps.into_iter().for_each(|step| draft.take(step));
    let lines = || draft.rows.iter().map(|row| &row.line);
    let is_our_commit = |(hash, subject): (&str, &str)| matches!(store.find_commit(hash), Ok(Some(commit)) if commit.message.starts_with(subject));
    let written: usize = lines().map(|line| line.added.len()).sum();
    let kept: usize = lines().map(|line| lines_still_there(store.location().worktree(), line)).sum();
    lines().filter_map(Line::committed).any(is_our_commit) || (kept >= TELLING_LINES && 2 * kept > written)
}

fn lines_still_there(top: &Path, edit: &Line) -> usize {
    let Some(path) = edit.edited().filter(|path| Path::new(path).is_relative()) else { return 0 };
    let content = fs::read(top.join(path)).unwrap_or_default();
    let there: HashSet<u16> = text::decode(&content).lines().filter_map(fingerprint).collect();
    edit.added.iter().filter(|line| there.contains(line)).count()
}

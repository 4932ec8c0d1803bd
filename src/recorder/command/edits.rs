//! The files that a shell command has changed, as far as git and their times tell at little cost.
//!
//! Only a command that has just run can be asked about: the file must still have the time that it gave it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};

use super::FinishedCommand;
use crate::format::ZONE_DIR;
use crate::format::journal::Line;
use crate::os;
use crate::recorder::session::Sessions;
use crate::store::Store;

/// Programs and flags by which a command is known to write files.
#[rustfmt::skip]
const WRITERS: [&str; 22] = [
    "--fix", "--in-place", "--write", "-i", "-pi", "-w", "apply", "black", "cp", "fmt", "format", "generate", "mv", "node",
    "patch", "perl", "python", "python3", "ruby", "rustfmt", "tee", "touch",
];

/// A longer command gets only the files that it names, since others may have been at work meanwhile.
const BRIEF: TimeDelta = TimeDelta::seconds(5);
/// In bytes. With a larger index, of some 20,000 files, `git status` would keep the agent waiting.
const LARGEST_INDEX: u64 = 2 << 20;
const LARGEST_FILE: u64 = 1 << 20;
/// A file's time comes from a coarser clock than a transcript's.
const CLOCK_TICK: TimeDelta = TimeDelta::milliseconds(20);
const MOST_WORDS: usize = 500;
const MOST_FILES: usize = 20;

pub struct ShellEdits<'a> {
    store: &'a Store,
    /// The key of the session whose commands these are.
    session: &'a str,
    /// Whether no other session runs in the worktree.
    is_alone: OnceCell<bool>,
    /// The files that differ from HEAD, and that git does not ignore.
    dirty: OnceCell<BTreeSet<String>>,
}

impl<'a> ShellEdits<'a> {
    pub fn of(store: &'a Store, session: &'a str) -> Self {
        Self { store, session, is_alone: OnceCell::new(), dirty: OnceCell::new() }
    }

    /// Their paths are absolute.
    pub fn made_by(&self, command: &FinishedCommand) -> Vec<Line> {
        let top = self.store.location().worktree();
        if self.store.location().is_private() || !command.folder.starts_with(top) || !may_write(command.line)
        {
            return Vec::new();
        }
        let is_fresh =
            |path: &String| !path.starts_with(ZONE_DIR) && was_written_by(command, &top.join(path));
        let mut changed: BTreeSet<String> = named_files(command, top).filter(is_fresh).collect();
        changed.retain(|path| self.is_tracked(path) || self.dirty().contains(path));
        if command.ended - command.began <= BRIEF && self.is_alone() {
            changed.extend(self.dirty().iter().filter(|path| is_fresh(path)).cloned());
        }
        changed.iter().take(MOST_FILES).map(|path| edit(&top.join(path), command.line)).collect()
    }

    /// With company, a file that changed while the command ran may be the other's work.
    fn is_alone(&self) -> bool {
        let location = self.store.location();
        *self.is_alone.get_or_init(|| {
            !Sessions::of(location).all().iter().any(|other| {
                let is_here = other.worktree.as_deref().is_none_or(|top| top == location.worktree());
                other.key != self.session && is_here && other.is_running()
            })
        })
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.store.code_head().is_some_and(|head| self.store.code_file(head, path).is_some())
    }

    fn dirty(&self) -> &BTreeSet<String> {
        self.dirty.get_or_init(|| {
            let index = self.store.location().git_dir().join("index").metadata();
            if index.is_ok_and(|index| index.len() > LARGEST_INDEX) {
                return BTreeSet::new();
            }
            self.store.code_status().unwrap_or_default().files.into_iter().map(|file| file.path).collect()
        })
    }
}

fn may_write(line: &str) -> bool {
    let redirects = line.split('>').skip(1).any(|target| {
        let target = target.trim_start();
        !target.is_empty() && !target.starts_with('&') && !target.starts_with("/dev/")
    });
    let only_reads = |pipeline: &str| ["grep ", "rg "].iter().any(|it| pipeline.trim_start().starts_with(it));
    let mut words =
        line.split(['|', ';', '&']).filter(|part| !only_reads(part)).flat_map(str::split_whitespace);
    redirects || words.any(|word| WRITERS.contains(&word) || word.starts_with("-i."))
}

/// Each word of the command that is a path in the worktree, from its top.
fn named_files<'c>(command: &'c FinishedCommand, top: &'c Path) -> impl Iterator<Item = String> + 'c {
    let words = command.line.split(|c: char| c.is_whitespace() || "'\"`;|&<>()=,".contains(c));
    words.filter(|word| !word.is_empty() && !word.contains("..")).take(MOST_WORDS).filter_map(move |word| {
        Some(os::with_slashes(command.folder.join(word.trim_start_matches("./")).strip_prefix(top).ok()?))
    })
}

/// Some clients give times to the second, and some give only that of a command's end.
fn was_written_by(command: &FinishedCommand, file: &Path) -> bool {
    let modified =
        file.symlink_metadata().ok().filter(fs::Metadata::is_file).and_then(|it| it.modified().ok());
    let slack = TimeDelta::seconds(1);
    let began = if command.began == command.ended { command.began - slack } else { command.began };
    let ended =
        if command.ended == command.ended.trunc_subsecs(0) { command.ended + slack } else { command.ended };
    modified.map(DateTime::<Utc>::from).is_some_and(|at| began <= at + CLOCK_TICK && at <= ended + CLOCK_TICK)
}

/// The lines that it added are those which both the command and the file have, as after `cat >FILE <<EOF`.
fn edit(file: &Path, command: &str) -> Line {
    let is_small = file.metadata().is_ok_and(|file| file.len() <= LARGEST_FILE);
    let content = if is_small { fs::read_to_string(file).unwrap_or_default() } else { String::new() };
    let given: BTreeSet<&str> = command.lines().collect();
    let added: Vec<&str> = content.lines().filter(|line| given.contains(line)).collect();
    Line::edit(&file.to_string_lossy(), "", &added.join("\n"))
}

//! Snapshots of the code that was never pushed: turning them on, looking into them, and restoring one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{Caller, background};
use crate::error::{ErrorKind, refuse};
use crate::model::id::{self, Fit};
use crate::model::{text, worktree};
use crate::store::{Attendance, Oid, Remote, Store};
use crate::sync;
use crate::sync::background::Job;
use crate::sync::code::{self, Snapshot, transfer};
use crate::work::{Among, Work};
use crate::zone::Zone;

/// How many of the latest lines of work are asked which files they edited.
const MOST_EDITORS: usize = 40;

#[derive(Serialize)]
pub struct Setting {
    pub on: bool,
    pub remote: Option<String>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// Its commits that no remote is known to have.
    pub unpushed: usize,
    /// Each uncommitted file, and who edited it.
    pub files: BTreeMap<String, Vec<String>>,
    /// Whether some worktree of this clone has all of it.
    pub here: bool,
}

#[derive(Serialize)]
pub struct Patch {
    #[serde(flatten)]
    pub listed: Listed,
    /// The subjects of the unpushed commits, newest first.
    pub commits: Vec<String>,
    pub patch: String,
}

#[derive(Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub listed: Listed,
    pub dir: PathBuf,
    /// The branch that it is on there.
    pub checked_out: Option<String>,
    /// The latest snapshots of other worktrees that are not here either.
    pub others: Vec<Snapshot>,
}

/// Turns snapshots on, and takes the first.
pub fn turn_on(caller: &Caller, remote: Option<&str>) -> Result<Setting> {
    let zone = caller.zone()?;
    let store = zone.store();
    if store.location().is_private() {
        return Err(refuse(
            "snapshots need a git repository, and this project has none",
            "run `git init` in it first",
        ));
    }
    let remote = remote.map(|name| store.remote(name, caller.dir())).transpose()?;
    if let Some(remote) = remote.as_ref().filter(|it| {
        !it.name().contains([':', '/', '\\']) && store.config(&format!("remote.{}.url", it.name())).is_none()
    }) {
        return Err(ErrorKind::NotFound.refuse(
            format!("there is no remote {:?}", remote.label()),
            "name one that `git remote` lists, or give a URL",
        ));
    }
    code::turn_on(store, remote.as_ref())?;
    zone.enable()?;
    background::snapshot_all(store.location()).into_iter().for_each(|lack| zone.notice(lack));
    remote.iter().try_for_each(|_| Job::Sending.request(store.location()))?;
    Ok(Setting { on: true, remote: remote.map(|remote| remote.label()) })
}

pub fn turn_off(caller: &Caller) -> Result<Setting> {
    code::turn_off(caller.zone()?.store())?;
    Ok(Setting { on: false, remote: None })
}

/// Every snapshot, newest first.
pub fn list(caller: &Caller) -> Result<Vec<Listed>> {
    let zone = fetched(caller)?;
    let shelf = Shelf::open(&zone)?;
    code::all(zone.store())?.into_iter().map(|snapshot| shelf.listed(snapshot)).collect()
}

pub fn diff(caller: &Caller, id: Option<&str>) -> Result<Patch> {
    let zone = fetched(caller)?;
    let (store, shelf) = (zone.store(), Shelf::open(&zone)?);
    let snapshot = match id {
        Some(id) => named(store, id)?,
        None => shelf.missing()?.into_iter().chain(code::all(store)?).next().ok_or_else(none_taken)?,
    };
    let commits = snapshot.head.map(|head| store.unpushed_code(head)).transpose()?.unwrap_or_default();
    let base = store.before_code(&commits)?.unwrap_or(snapshot.head);
    let subject = |&id: &Oid| {
        Ok(format!("{} {}", id.short(), store.commit(id)?.message.lines().next().unwrap_or_default()))
    };
    let commits = commits.iter().map(subject).collect::<Result<_>>()?;
    Ok(Patch { commits, patch: store.code_patch(base, snapshot.id)?, listed: shelf.listed(snapshot)? })
}

/// Restores the named snapshot, or else the likeliest of those that are not here.
pub fn restore(caller: &Caller, id: Option<&str>, to: Option<&Path>) -> Result<Restored> {
    let zone = fetched(caller)?;
    let (store, shelf) = (zone.store(), Shelf::open(&zone)?);
    let mut others = shelf.missing()?;
    let snapshot = match (id, others.first()) {
        (Some(id), _) => named(store, id)?,
        (None, Some(first)) => first.clone(),
        (None, None) if code::all(store)?.is_empty() => return Err(none_taken()),
        (None, None) => {
            return Err(refuse(
                "everything in the latest snapshots is here already",
                "name an earlier one from `atwz code list`",
            ));
        }
    };
    let dir = to.map_or(store.location().worktree().to_owned(), |dir| caller.dir().join(dir));
    let checked_out = match to {
        Some(_) => code::restore_to(store, &snapshot, &dir)?,
        None => code::restore(store, &snapshot).map(|()| snapshot.label.branch.clone())?,
    };
    others.retain(|other| other.latest && other.label.place != snapshot.label.place);
    Ok(Restored { listed: Listed { here: true, ..shelf.listed(snapshot)? }, dir, checked_out, others })
}

/// Fetches other clones' snapshots from wherever they may be. A remote that is out of reach is only mentioned.
pub(super) fn fetch(zone: &Zone, attendance: Attendance) -> Result<()> {
    let store = zone.store();
    let mut remotes: Vec<Remote> = Vec::new();
    for remote in
        code::remote(store)?.into_iter().chain(sync::remembered(store)?).chain(store.named_remotes()?)
    {
        if remotes.iter().all(|known| !known.is_same(&remote)) {
            if let Err(error) = transfer::fetch(store, &remote, attendance) {
                zone.notice(format!("no snapshots were fetched: {}", text::one_line(&format!("{error:#}"))));
            }
            remotes.push(remote);
        }
    }
    Ok(())
}

fn fetched(caller: &Caller) -> Result<std::rc::Rc<Zone>> {
    let zone = match caller.zone_or_fetched() {
        // Snapshots are of use in a clone that has no zone yet.
        Err(absent) => Store::open(caller.dir())?.map_or(Err(absent), |_| caller.zone_or_new())?,
        zone => zone?,
    };
    fetch(&zone, super::travel::briefly(600))?;
    Ok(zone)
}

fn named(store: &Store, typed: &str) -> Result<Snapshot> {
    let fit = |it: &Snapshot| {
        id::fit(&it.id.to_string(), typed).or((it.latest && it.label.place == typed).then_some(Fit::Whole))
    };
    id::pick(code::all(store)?, ("snapshot", typed), fit, |it| it.id.to_string())?.ok_or_else(|| {
        ErrorKind::NotFound
            .refuse(format!("there is no snapshot {typed:?}"), "see them with `atwz code list`")
    })
}

fn none_taken() -> anyhow::Error {
    ErrorKind::NotFound.refuse(
        "there is no snapshot here, or on this clone's remotes",
        "have them taken with `atwz code on`, and name a remote to get them off the machine",
    )
}

/// What snapshots are held against: this clone's worktrees, and who edited what.
struct Shelf<'z> {
    store: &'z Store,
    worktrees: Vec<Store>,
    /// Each editor, with the place and the path of a file.
    edits: Vec<(String, Option<String>, String)>,
}

impl<'z> Shelf<'z> {
    fn open(zone: &'z Zone) -> Result<Self> {
        let (store, tree) = (zone.store(), zone.snapshot()?);
        let worktrees = code::worktrees(store.location());
        let (work, mut edits) = (Work::open(&tree)?, Vec::new());
        for outline in work.recent(Among::All, MOST_EDITORS, |_| true)? {
            let editor = outline
                .line
                .agent
                .as_ref()
                .map_or_else(|| format!("session {}", outline.name()), ToString::to_string);
            let files = work.digest(&outline.line)?.files.into_iter();
            edits.extend(files.map(|file| (editor.clone(), file.last.place, file.path)));
        }
        Ok(Self { store, worktrees, edits })
    }

    fn listed(&self, snapshot: Snapshot) -> Result<Listed> {
        let editors = |path: String| {
            let there = self.edits.iter().filter(|(_, place, edited)| {
                *edited == path && place.as_ref().is_none_or(|it| *it == snapshot.label.place)
            });
            let editors = there.map(|(editor, ..)| editor.clone()).collect();
            (path, editors)
        };
        let files = self.store.code_edits(snapshot.head, snapshot.id)?.into_keys().map(editors).collect();
        let unpushed = snapshot
            .head
            .map(|head| self.store.unpushed_code(head))
            .transpose()?
            .map_or(0, |commits| commits.len());
        Ok(Listed { here: self.is_here(&snapshot), unpushed, files, snapshot })
    }

    fn is_here(&self, snapshot: &Snapshot) -> bool {
        self.worktrees.iter().any(|worktree| code::is_here(worktree, snapshot).unwrap_or(false))
    }

    /// The snapshots that hold work which is not here, the likeliest to be wanted first: the latest of each
    /// worktree, and last of all what this one had before it was reset.
    fn missing(&self) -> Result<Vec<Snapshot>> {
        let (own, branch, all) = (self.store.place(), self.store.code_branch(), code::all(self.store)?);
        let has_work = |it: &Snapshot| -> bool {
            self.store.code_edits(it.head, it.id).is_ok_and(|edits| !edits.is_empty())
                || it.head.is_some_and(|head| {
                    self.store.unpushed_code(head).is_ok_and(|commits| !commits.is_empty())
                })
        };
        let is_wanted = |it: &&Snapshot| !self.is_here(it) && has_work(it);
        let mut missing: Vec<Snapshot> =
            all.iter().filter(|it| it.latest).filter(is_wanted).cloned().collect();
        let newest_clone = missing.first().map(|it| worktree::clone_of(&it.label.place).to_owned());
        let same_worktree = |it: &Snapshot| it.label.place.rsplit('/').next() == own.rsplit('/').next();
        missing.sort_by_key(|it| {
            (
                Some(worktree::clone_of(&it.label.place)) != newest_clone.as_deref(),
                !same_worktree(it),
                it.label.branch != branch,
            )
        });
        missing.extend(all.iter().filter(|it| !it.latest && it.label.place == own).find(is_wanted).cloned());
        Ok(missing)
    }
}

//! Which snapshots stay once they have been replaced.
//!
//! One that holds work which has gone from its worktree stays for [`KEPT_FOR`]. The others are steps on the
//! way to a later one, and only the last few stay. Each of the two sorts has its own room, so that a large
//! file which changes at every turn does not push lost work out.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::ledger::CodeLedger;
use crate::format::{Time, text};
use crate::store::{CodeFile, CodeSnapshot, CodeStore, Contents, End, Oid, Store, WorkKind};

pub const KEPT_FOR: TimeDelta = TimeDelta::days(14);

/// For each worktree.
const MOST_STEPS: usize = 50;
const MOST_REWRITES: usize = 200;

/// In bytes before compression, for the whole clone, beyond what the latest snapshots hold.
const ROOM_FOR_LOSSES: u64 = 200_000_000;
const ROOM_FOR_THE_REST: u64 = 50_000_000;

/// The store is repacked, and the room enforced, when it has grown by this many bytes or files.
/// A large one may grow in proportion, so that repacking costs a bounded share of what is written.
const SLACK_BYTES: u64 = 25_000_000;
const SLACK_FILES: u64 = 500;

const PACKING: &str = "packing";

/// Why a snapshot is kept, which decides for how long and in whose room.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Retention {
    Latest,
    /// Some of its work is gone.
    Loss,
    /// Its files were rewritten, as they were in a snapshot before it and in one after it.
    Rewrite,
    /// Its work went on.
    Step,
}

/// The last repacking.
#[derive(Default, Serialize, Deserialize)]
struct Packing {
    at: Time,
    bytes: u64,
    mark: u64,
}

/// A number that changes whenever objects are deleted from the store.
pub fn packing_mark(project: &Store) -> u64 {
    CodeStore::note::<Packing>(project, PACKING).mark
}

/// Lets go of what has expired, saves, and repacks if that is due.
pub fn save_and_tidy(code: &mut CodeStore, now: Time) -> Result<()> {
    code.sort();
    end_all_but_newest(code, now);
    let (mut retentions, mut counts) = (retentions(code).into_iter(), HashMap::new());
    code.snapshots.retain(|snapshot| {
        let retention = retentions.next().unwrap_or(Retention::Latest);
        let count = counts.entry((snapshot.source(), retention)).or_insert(0);
        *count += 1;
        let has_room = match retention {
            Retention::Step => *count <= MOST_STEPS && snapshot.kind() == WorkKind::Worktree,
            Retention::Rewrite => *count <= MOST_REWRITES,
            Retention::Latest | Retention::Loss => true,
        };
        has_room && snapshot.entry.ended.as_ref().is_none_or(|end| now - end.at <= KEPT_FOR)
    });
    code.save(now)?;
    let (last, (files, bytes)) = (CodeStore::note::<Packing>(code.project, PACKING), code.size_on_disk());
    let is_due = bytes > last.bytes + SLACK_BYTES.max(last.bytes / 4)
        || files > SLACK_FILES + last.bytes / 100_000
        || now - last.at > TimeDelta::days(1);
    if is_due { repack(code, now) } else { Ok(()) }
}

/// Lets go of the snapshots that there is no room for, and deletes all that no other holds.
pub fn repack(code: &mut CodeStore, now: Time) -> Result<()> {
    code.save(now)?;
    let (retentions, mut contents, mut kept) = (retentions(code), Contents::new(code), HashSet::new());
    let shares: [(&[Retention], u64); 3] = [
        (&[Retention::Latest], u64::MAX),
        (&[Retention::Loss], ROOM_FOR_LOSSES),
        (&[Retention::Rewrite, Retention::Step], ROOM_FOR_THE_REST),
    ];
    for (sorts, mut room) in shares {
        for (snapshot, _) in
            code.snapshots.iter().zip(&retentions).filter(|(_, retention)| sorts.contains(retention))
        {
            let addition = contents.addition(snapshot)?;
            let bytes = if snapshot.is_latest() { 0 } else { contents.bytes(&addition)? };
            if let Some(left) = room.checked_sub(bytes) {
                room = left;
                contents.accept(addition);
                kept.insert(snapshot.id);
            }
        }
    }
    code.snapshots.retain(|snapshot| kept.contains(&snapshot.id));
    code.save(now)?;
    // Until the second note replaces it, this one makes the next round finish the job.
    let mark = fastrand::u64(..);
    CodeStore::set_note(code.project, PACKING, &Packing { mark, ..Packing::default() })?;
    code.repack()?;
    CodeStore::set_note(code.project, PACKING, &Packing { at: now, bytes: code.size_on_disk().1, mark })
}

/// Says what is wrong with the store. With `fix`, it gives up the snapshots that are damaged, and has each
/// remote's read again, since those may be whole.
pub fn repair(project: &Store, fix: bool, now: Time) -> Result<Vec<String>> {
    let (mut code, damage) = CodeStore::lock_what_is_whole(project)?;
    if fix && !damage.is_empty() {
        CodeLedger::forget_all(project)?;
        repack(&mut code, now)?;
    }
    code.pin_bases().map(|()| damage)
}

/// Leaves each source one latest snapshot. It has two when a remote brings one that this clone did not know of.
fn end_all_but_newest(code: &mut CodeStore, now: Time) {
    let mut latest = Vec::from_iter(code.snapshots.iter_mut().filter(|it| it.is_latest()));
    latest.sort_by_key(|it| std::cmp::Reverse(it.order));
    let mut newest = HashMap::new();
    for snapshot in latest {
        let (id, order) = *newest.entry(snapshot.source()).or_insert((snapshot.id, snapshot.order));
        if id != snapshot.id {
            snapshot.entry.ended = Some(End { at: now, by: Some(order), loss: Some(snapshot.id.short()) });
        }
    }
}

/// One for each snapshot, in their order.
fn retentions(code: &CodeStore) -> Vec<Retention> {
    let mut retentions = Vec::new();
    let mut runs: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, snapshot) in code.snapshots.iter().enumerate() {
        retentions.push(match snapshot.loss() {
            Some(loss) => {
                runs.entry((&snapshot.place, loss)).or_default().push(at);
                Retention::Loss
            }
            None if snapshot.is_latest() => Retention::Latest,
            None => Retention::Step,
        });
    }
    for run in runs.values() {
        if let [_newest, between @ .., _oldest] = &run[..] {
            between.iter().for_each(|&at| retentions[at] = Retention::Rewrite);
        }
    }
    retentions
}

/// The [loss](End::loss) of `old`, if one of its uncommitted files is neither in `successor` nor in a commit
/// `elsewhere`. A file that was edited further counts as there, while most of its new lines are.
pub fn lost_files(
    code: &CodeStore,
    old: &CodeSnapshot,
    successor: Option<&CodeSnapshot>,
    elsewhere: &[Oid],
) -> Result<Option<String>> {
    let objects = code.objects();
    let mut files = Vec::new();
    let mut arrived = HashSet::new();
    for (before, after) in [(old.id, successor.map(|it| it.id)), (old.index, successor.map(|it| it.index))] {
        let changes = after.map(|after| objects.code_edits(Some(before), after)).transpose()?;
        let is_changed = |path: &String| changes.as_ref().is_none_or(|changes| changes.contains_key(path));
        let own = objects.code_edits(old.head, before)?.into_iter().filter(|(path, _)| is_changed(path));
        files.extend(own.filter_map(|(path, file)| Some((path, file?))));
        arrived.extend(changes.iter().flatten().filter_map(|(_, file)| Some((*file)?.blob)));
    }
    let mut rewritten = Vec::new();
    for (path, file) in files.iter().filter(|(_, file)| !arrived.contains(&file.blob)) {
        let at = |commit: Option<Oid>| objects.code_file(commit?, path);
        if elsewhere.iter().any(|&commit| at(Some(commit)) == Some(*file)) {
            continue;
        }
        let (committed, now) = (at(old.head), at(successor.map(|it| it.id)));
        if now.is_none() || now == committed {
            return Ok(Some(old.id.short()));
        }
        // A partial clone may lack the committed version. All of the file's lines then count as new.
        let read = |file: Option<CodeFile>| {
            let stored = file.filter(|file| objects.is_stored(file.blob) || Some(*file) == now);
            stored.and_then(|file| objects.blob(file.blob).ok()).unwrap_or_default()
        };
        if !keeps_most_lines(&read(committed), &read(Some(*file)), &read(now)) {
            rewritten.push(path.as_str());
        }
    }
    Ok((!rewritten.is_empty()).then(|| text::short_id(&rewritten)))
}

/// Whether `now` has more than half of the lines that `then` had added to `committed`.
fn keeps_most_lines(committed: &[u8], then: &[u8], now: &[u8]) -> bool {
    let [committed, then, now] = [committed, then, now].map(|content| {
        let lines = content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.is_empty()).collect::<HashSet<_>>()
    });
    let added = Vec::from_iter(then.difference(&committed));
    added.is_empty() || 2 * added.iter().filter(|line| now.contains(**line)).count() > added.len()
}

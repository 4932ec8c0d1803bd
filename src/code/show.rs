//! Looking into snapshots.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::SnapshotView;
use super::requests::{fetched, named, none_taken, own_checkout};
use crate::caller::Caller;
use crate::format::Time;
use crate::sealed::Passphrases;
use crate::store::{CodeSnapshot, LeftOut, Oid, WorkKind};
use crate::work::{Among, Work};
use crate::zone::Zone;

/// How many of the latest lines of work are asked which files they edited.
const MOST_EDITORS: usize = 40;

/// A snapshot, as the user is shown it.
#[derive(Serialize)]
pub struct Listed {
    pub id: Oid,
    pub time: Time,
    pub kind: WorkKind,
    pub place: String,
    pub branch: Option<String>,
    /// The message of an entry of the stash.
    pub stash: Option<String>,
    pub left_out: Vec<LeftOut>,
    pub head: Option<Oid>,
    /// Whether nothing has replaced it.
    pub latest: bool,
    /// Since when some of its work has been gone from its worktree, branch or stash.
    pub gone_since: Option<Time>,
    /// The other person who made it.
    pub whose: Option<String>,
    /// Whether `forget` has taken a text out of it.
    pub scrubbed: bool,
    /// The pushed commits that it was made on, and this clone lacks.
    pub needs: Vec<Oid>,
    /// Its commits that no remote is known to have.
    pub unpushed: usize,
    /// Each uncommitted file, and who edited it.
    pub files: BTreeMap<String, Vec<String>>,
    /// Whether this clone has all of it.
    pub here: bool,
    /// Whether the remote of `code on` has confirmed it.
    pub sent: bool,
}

#[derive(Serialize)]
pub struct Patch {
    #[serde(flatten)]
    pub listed: Listed,
    /// The subjects of the unpushed commits, newest first.
    pub commits: Vec<String>,
    /// The files that the patch leaves out, since only their owner could read them.
    pub not_shown: Vec<String>,
    pub patch: String,
}

/// Every snapshot, newest first.
pub fn list(caller: &Caller, passphrases: &Passphrases) -> Result<Vec<Listed>> {
    let zone = fetched(caller, passphrases, None)?;
    let Some(view) = SnapshotView::open(zone.store())? else { return Ok(Vec::new()) };
    let lister = Lister::new(&zone, &view)?;
    view.code.snapshots.iter().map(|snapshot| lister.listed(snapshot)).collect()
}

/// `with_private` shows the new files that only their owner could read, too.
pub fn diff(
    caller: &Caller,
    id: Option<&str>,
    with_private: bool,
    passphrases: &Passphrases,
) -> Result<Patch> {
    let zone = fetched(caller, passphrases, id)?;
    let view = SnapshotView::open(zone.store())?.ok_or_else(none_taken)?;
    let snapshot = match id {
        Some(id) => named(&view.code, id)?,
        None => {
            let wanted = view.wanted(own_checkout(&view)?)?.or(view.missing()?.first().copied());
            wanted.unwrap_or(&view.code.snapshots[0])
        }
    };
    let subject = |id: Oid| {
        let message = view.code.objects().commit(id)?.message;
        Ok(format!("{} {}", id.short(), message.lines().next().unwrap_or_default()))
    };
    let not_shown = if with_private { Vec::new() } else { view.private_files(snapshot)? };
    Ok(Patch {
        listed: Lister::new(&zone, &view)?.listed(snapshot)?,
        commits: view.commits(snapshot)?.into_iter().map(subject).collect::<Result<_>>()?,
        patch: view.patch(snapshot, &not_shown)?,
        not_shown,
    })
}

/// Describes snapshots, with who edited what.
pub struct Lister<'s> {
    view: &'s SnapshotView<'s>,
    /// By path, each editor and the place where they edited it.
    editors: HashMap<String, Vec<(String, Option<String>)>>,
}

impl<'s> Lister<'s> {
    pub fn new(zone: &Zone, view: &'s SnapshotView<'s>) -> Result<Self> {
        let tree = zone.snapshot()?;
        let (work, mut editors) = (Work::open(&tree)?, HashMap::<_, Vec<_>>::new());
        for outline in work.recent(Among::All, MOST_EDITORS, |_| true)? {
            let agent = outline.line.agent.as_ref();
            let editor = agent.map_or_else(|| format!("session {}", outline.name()), ToString::to_string);
            for file in work.digest(&outline.line)?.files {
                editors.entry(file.path).or_default().push((editor.clone(), file.last.place));
            }
        }
        Ok(Self { view, editors })
    }

    pub fn listed(&self, snapshot: &CodeSnapshot) -> Result<Listed> {
        let with_editors = |path: String| {
            let all = self.editors.get(&path).into_iter().flatten();
            let there = all.filter(|(_, place)| place.as_ref().is_none_or(|it| *it == snapshot.place));
            let editors = there.map(|(editor, _)| editor.clone()).collect();
            (path, editors)
        };
        let view = self.view;
        Ok(Listed {
            id: snapshot.id,
            time: snapshot.time,
            kind: snapshot.kind(),
            place: snapshot.place.clone(),
            branch: snapshot.branch.clone(),
            stash: snapshot.stash.clone(),
            left_out: snapshot.left_out.clone(),
            head: snapshot.head,
            latest: snapshot.is_latest(),
            gone_since: snapshot.entry.ended.as_ref().filter(|end| end.loss.is_some()).map(|end| end.at),
            whose: snapshot.entry.whose.clone(),
            scrubbed: snapshot.scrubbed,
            needs: view.code.missing_bases(snapshot),
            unpushed: view.commits(snapshot)?.len(),
            files: view.edits(snapshot)?.into_keys().map(with_editors).collect(),
            here: view.is_here(snapshot)?,
            sent: view.is_sent(snapshot),
        })
    }
}

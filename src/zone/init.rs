//! Starting a zone: from nothing, or from a folder that the original left.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::workdir::{Scope, Source};
use super::workstation::decide;
use super::{Workstation, Zone};
use crate::format::{
    Action, Actor, Checkpoint, Decision, Kind, PathKind, Settings, Stamp, Time, WorkFile, ZONE_DIR, ZonePath,
    journal, text,
};
use crate::store::{Oid, Snapshot, Transaction};

#[derive(Debug, Default, Serialize)]
pub struct Started {
    /// False if the zone was there already.
    pub created: bool,
    /// How many existing files the new zone took in.
    pub adopted: usize,
    /// How many commits of the code branch came along.
    pub past_commits: usize,
    /// The command that takes the zone off the code branch, while that tracks it.
    pub untrack: Option<String>,
    pub commit: Option<Oid>,
}

impl Zone {
    /// Creates the branch unless it exists, checks it out, and lets hooks act in this clone.
    pub fn init(&self) -> Result<Started> {
        let mut started = self.in_transaction(|tx, workdir| {
            let mut started = Started::default();
            match (tx.head(), workdir) {
                (None, _) => started = self.create(tx)?,
                (Some(_), Some(workdir)) => self.commit_edits(tx, workdir, &Scope::All)?.report(self),
                (Some(_), None) => {}
            }
            Ok(Started { commit: tx.head(), ..started })
        })?;
        if self.store.code_tracks_zone() {
            // The caller is told in `untrack`, and the folder must stay hidden once that has run.
            for notice in self.take_notices().into_iter().filter(|it| !it.contains(&Self::untrack_command()))
            {
                self.notice(notice);
            }
            self.store.excludes().hide_zone()?;
            started.untrack = Some(Self::untrack_command());
        }
        self.enable()?;
        Ok(started)
    }

    fn create(&self, tx: &mut Transaction) -> Result<Started> {
        let mut source = Source::read(&self.store.location().zone_dir(), self.settings.max_file_size, false)?;
        let settings = match source.files.remove(&Settings::path()) {
            Some(file) => Settings::parse(&text::decode(&file.content)).map(|_| file.content)?,
            None => Settings::template().into_bytes(),
        };
        tx.put(&Settings::path(), settings)?;
        let past_commits = self.replay_past(tx)?;
        let adopted = source.files.len();
        let mut dates = BTreeMap::new();
        for (path, file) in source.files {
            let before = tx.blob_id(&path)?;
            match tx.put(&path, file.content) {
                Ok(blob) if before == Some(blob) => {}
                Ok(_) => drop(dates.insert(path, file.modified)),
                Err(fault) => source.skipped.push(fault),
            }
        }
        for fault in &source.skipped {
            self.notice_fault("not adopted", fault);
        }
        let summary = match adopted {
            0 => "start the zone".to_owned(),
            _ => format!("adopt {ZONE_DIR} ({})", text::count(adopted, "file")),
        };
        let mut action = Action::new(Actor::User, Kind::Init, summary);
        action.decisions = stamp_imported_checkpoints(self, tx, &dates)?;
        self.commit(tx, action)?;
        Ok(Started { created: true, adopted, past_commits, ..Started::default() })
    }

    /// Repeats on our branch, with their dates, the code commits that changed the zone.
    fn replay_past(&self, tx: &mut Transaction) -> Result<usize> {
        let mut replayed = 0;
        for past in self.store.tracked_past()? {
            // One commit per owner, so that `blame` and `log AGENT` name the agent.
            let mut by_owner: BTreeMap<Actor, BTreeMap<ZonePath, Option<Oid>>> = BTreeMap::new();
            for change in past.changes.into_iter().filter(|change| {
                !matches!(PathKind::of(&change.path), PathKind::Ignored | PathKind::Settings)
            }) {
                let owner = PathKind::owner(&change.path).map_or(Actor::User, Actor::Agent);
                by_owner.entry(owner).or_default().insert(change.path, change.new);
            }
            replayed += usize::from(!by_owner.is_empty());
            for (owner, files) in by_owner {
                let mut dates = BTreeMap::new();
                for path in files.iter().filter(|(_, blob)| blob.is_none()).map(|(path, _)| path) {
                    tx.remove(path)?;
                }
                for (path, blob) in files.into_iter().filter_map(|(path, blob)| Some((path, blob?))) {
                    match self.store.blob(blob).and_then(|content| tx.put(&path, content)) {
                        Ok(_) => drop(dates.insert(path, Some(past.time))),
                        Err(fault) => self.notice_fault("left out of the past", &fault),
                    }
                }
                let mut action = Action::new(owner, Kind::Import, &past.subject);
                action.body = format!("Committed on the code branch by {}.", past.author);
                action.code = Some(past.code.to_string());
                action.decisions = stamp_imported_checkpoints(self, tx, &dates)?;
                tx.commit(&action, past.time)?;
            }
        }
        Ok(replayed)
    }
}

/// Stamps the checkpoints among files that came from outside, and records their decisions.
/// A checkpoint's date is the one it states, else its file's.
pub fn stamp_imported_checkpoints(
    zone: &Zone,
    tree: &mut Snapshot,
    dates: &BTreeMap<ZonePath, Option<Time>>,
) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for (path, modified) in dates {
        let PathKind::Workstation(agent, WorkFile::Checkpoint) = PathKind::of(path) else { continue };
        let file = tree.read(path)?.unwrap_or_default();
        let Some(checkpoint) = Checkpoint::read(&file).ok().filter(|checkpoint| !checkpoint.is_empty())
        else {
            continue;
        };
        let at = Checkpoint::last_updated(&text::decode(&file))
            .or(*modified)
            .map_or(zone.now(), |at| at.min(zone.now()));
        if !dates.contains_key(&agent.file(WorkFile::STAMP)) {
            tree.put(
                &agent.file(WorkFile::STAMP),
                Stamp { at, trigger: "import".into(), ..Stamp::default() }.render()?,
            )?;
        }
        // A decisions.md of the user's own stays byte for byte until the agent next writes.
        let decisions = Workstation::new(tree, &agent).text(WorkFile::DECISIONS)?;
        if !decisions.is_empty() && Decision::all_in(&decisions, agent.name()).is_empty() {
            continue;
        }
        // The original keeps outgoing snapshots in Part B, with decisions that later ones left out.
        let earlier =
            journal::entries(&checkpoint.part_b).into_iter().filter(|entry| entry.subject.contains("Part A"));
        let earlier = earlier.flat_map(|entry| decide::dated(&Checkpoint::parse(&entry.body), entry.at));
        let contents = earlier.chain(decide::dated(&checkpoint, at)).collect();
        ids.extend(decide::record(tree, &agent, contents)?);
    }
    Ok(ids)
}

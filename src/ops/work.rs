//! An agent's everyday writes.

use anyhow::Result;
use serde::Serialize;

use super::Caller;
use crate::audit;
use crate::error::ErrorKind;
use crate::model::ZonePath;
use crate::model::decision::Choice;
use crate::model::time::Edge;
use crate::store::Oid;
use crate::zone::decide::Decided;
use crate::zone::{Checkpointed, Files, Saved, Scope, Target, Trigger, Undone};

/// A checkpoint goes by its commit's id.
#[derive(Serialize)]
pub struct Checkpoint {
    pub id: Option<Oid>,
    #[serde(flatten)]
    pub saved: Saved<Checkpointed>,
}

/// Applies Markdown sections to the caller's checkpoint or, with `replace`, to an empty one.
pub fn checkpoint(caller: &Caller, text: &str, trigger: &Trigger, replace: bool) -> Result<Checkpoint> {
    let zone = caller.zone()?;
    let saved = zone.checkpoint(&zone.writer()?, text, trigger, replace)?;
    Ok(Checkpoint { id: saved.commit, saved })
}

pub fn decide(caller: &Caller, choice: Choice) -> Result<Saved<Decided>> {
    let zone = caller.zone()?;
    zone.decide(&zone.decider()?, choice)
}

/// Commits the edits under `paths`, or all of them. One file that cannot be saved stops the rest.
pub fn save(caller: &Caller, paths: &[String]) -> Result<Saved<Files>> {
    let scope = if paths.is_empty() { Scope::All } else { Scope::Trees(resolve(caller, paths)?) };
    caller.zone()?.save_all_or_none(&scope)
}

/// Commits every edit that can be saved, and leaves a notice for each of the others.
pub fn save_leniently(caller: &Caller) -> Result<Saved<Files>> {
    caller.zone()?.save(&Scope::All)
}

pub fn remove(caller: &Caller, paths: &[String]) -> Result<Saved<Files>> {
    caller.zone()?.remove(&resolve(caller, paths)?)
}

fn resolve(caller: &Caller, paths: &[String]) -> Result<Vec<ZonePath>> {
    let zone = caller.zone()?;
    paths.iter().map(|path| caller.path(&zone, path)).collect()
}

/// Puts an agent's files, or a path, back as they were `at` a commit or a time.
pub fn restore(caller: &Caller, typed: &str, at: &str) -> Result<Saved<Files>> {
    let zone = caller.zone()?;
    let past = audit::snapshot_at(&zone, &caller.when(at, Edge::End)?)?;
    let target = match zone.find(typed) {
        Ok(agent) => Target::Agent(agent),
        Err(unknown) => {
            let path = caller.path(&zone, typed)?;
            if !typed.contains(['/', '.']) && !past.is_dir(&path)? && past.blob_id(&path)?.is_none() {
                return Err(unknown);
            }
            Target::Path(path)
        }
    };
    zone.restore(&target, &past)
}

pub fn retract(caller: &Caller, id: &str, why: &str) -> Result<Saved<Decided>> {
    caller.zone()?.retract(id, why)
}

/// Reverses a commit, or the caller's last.
pub fn undo(caller: &Caller, typed: Option<&str>) -> Result<Saved<Undone>> {
    let zone = caller.zone()?;
    let find = |typed: &str| {
        let commit = zone.store().find_commit(&typed.trim().to_lowercase())?.map(|commit| commit.id);
        commit.ok_or_else(|| {
            ErrorKind::NotFound.refuse(format!("there is no commit {typed:?}"), "name one from `atwz log`")
        })
    };
    let saved = zone.undo(typed.map(find).transpose()?)?;
    saved.value.moved.iter().for_each(|(from, to)| super::binding::follow(&zone, from, to));
    Ok(saved)
}

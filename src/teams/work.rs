//! An agent's everyday writes.

use anyhow::Result;
use serde::Serialize;

use crate::caller::Caller;
use crate::format::ZonePath;
use crate::format::decision::DecisionContent;
use crate::store::Oid;
use crate::zone::workdir::Scope;
use crate::zone::workstation::checkpoint::{Checkpointed, Trigger};
use crate::zone::workstation::decide::Decided;
use crate::zone::{ChangedFiles, Saved};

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

pub fn decide(caller: &Caller, choice: DecisionContent) -> Result<Saved<Decided>> {
    let zone = caller.zone()?;
    zone.decide(&zone.decider()?, choice)
}

/// Commits the edits under `paths`, or all of them. One file that cannot be saved stops the rest.
pub fn save(caller: &Caller, paths: &[String]) -> Result<Saved<ChangedFiles>> {
    let scope = if paths.is_empty() { Scope::All } else { Scope::Trees(resolve(caller, paths)?) };
    caller.zone()?.save_all_or_none(&scope)
}

/// Commits every edit that can be saved, and leaves a notice for each of the others.
pub fn save_leniently(caller: &Caller) -> Result<Saved<ChangedFiles>> {
    caller.zone()?.save(&Scope::All)
}

pub fn remove(caller: &Caller, paths: &[String]) -> Result<Saved<ChangedFiles>> {
    caller.zone()?.remove(&resolve(caller, paths)?)
}

fn resolve(caller: &Caller, paths: &[String]) -> Result<Vec<ZonePath>> {
    let zone = caller.zone()?;
    paths.iter().map(|path| caller.path(&zone, path)).collect()
}

pub fn retract(caller: &Caller, id: &str, why: &str) -> Result<Saved<Decided>> {
    caller.zone()?.retract(id, why)
}

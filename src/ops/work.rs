//! An agent's everyday writes.

use anyhow::Result;
use serde::Serialize;

use super::Caller;
use crate::store::Oid;
use crate::zone::{Checkpointed, Saved, Trigger};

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
    let saved = zone.checkpoint(&zone.acting_agent()?, text, trigger, replace)?;
    Ok(Checkpoint { id: saved.commit, saved })
}

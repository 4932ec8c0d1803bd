//! The names whose bearers are gone, so that a new bearer gets none of their mail.

use anyhow::Result;

use crate::format::{Homes, Name, PathKind, ZonePath, text};
use crate::store::Snapshot;

/// Keeps the names of the agents that `tree` no longer has, so that a later bearer is known to be one.
pub fn note_departed(tree: &mut Snapshot, before: &Homes) -> Result<()> {
    for (agent, bearer) in before.agents().map(|agent| (agent, agent)).chain(before.former()) {
        if !tree.is_dir(&agent.dir())? {
            tree.put(&departed(bearer.name()), format!("{}\n", text::fold(bearer.name().as_str())))?;
        }
    }
    Ok(())
}

pub fn departed(name: &Name) -> ZonePath {
    ZonePath::root().join(PathKind::DEPARTED).join(&text::short_id(&[&text::fold(name.as_str())]))
}

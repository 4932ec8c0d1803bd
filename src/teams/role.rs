//! What an agent is for: its role text, and its place on the roster.

use anyhow::Result;

use crate::format::team::{member_table, readme};
use crate::format::{Agent, WorkFile, ZonePath};
use crate::store::Snapshot;
use crate::zone::directory::roster::{Member, Roster};

/// A teammate's place on the roster, even if it has left. Leads and solo agents have none.
pub fn member(tree: &Snapshot, agent: &Agent) -> Result<Option<Member>> {
    let Agent::Member(team, _) = agent else { return Ok(None) };
    Ok(Roster::read(tree, team)?.place_of(agent))
}

/// The agent's role in full: from its README, else from the roster or the member table. It may be empty.
pub fn role(tree: &Snapshot, agent: &Agent) -> Result<String> {
    written_role(tree, agent)?.map_or_else(|| role_as(tree, agent, member(tree, agent)?.as_ref()), Ok)
}

/// [`role`], for a caller that has read the agent's [`member`] already.
pub fn role_as(tree: &Snapshot, agent: &Agent, member: Option<&Member>) -> Result<String> {
    if let Some(written) = written_role(tree, agent)? {
        return Ok(written);
    }
    let Some(Member { entry, .. }) = member else {
        let table = tree.text(&ZonePath::root().join(WorkFile::README))?.unwrap_or_default();
        let row = member_table::rows(&table).into_iter().find(|row| row.dir == agent.dir().as_str());
        return Ok(row.map(|row| row.duties).unwrap_or_default());
    };
    // The original can keep a role in a file beside the teammates' folders.
    let file_name = entry.role_source("path").and_then(|path| path.rsplit('/').next());
    let shared = file_name.and_then(|name| agent.dir().parent().child(name).ok());
    let shared = shared.map(|path| tree.text(&path)).transpose()?.flatten();
    Ok(shared.as_deref().or(entry.role_source("inline_description")).unwrap_or_default().trim().to_owned())
}

fn written_role(tree: &Snapshot, agent: &Agent) -> Result<Option<String>> {
    let written = readme::role(&tree.text(&agent.file(WorkFile::README))?.unwrap_or_default());
    Ok(Some(written).filter(|written| !written.is_empty()))
}

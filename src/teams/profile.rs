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

/// The same, for a caller that has the agent's [`member`] at hand.
pub fn role_as(tree: &Snapshot, agent: &Agent, member: Option<&Member>) -> Result<String> {
    if let Some(member) = member {
        return member.role(tree);
    }
    if let Some(written) = written_role(tree, agent)? {
        return Ok(written);
    }
    let table = tree.text(&ZonePath::root().join(WorkFile::README))?.unwrap_or_default();
    let row = member_table::rows(&table).into_iter().find(|row| row.dir == agent.dir().as_str());
    Ok(row.map(|row| row.duties).unwrap_or_default())
}

impl Member {
    /// The same as [`role`], without reading the roster again.
    pub fn role(&self, tree: &Snapshot) -> Result<String> {
        if let Some(written) = written_role(tree, &self.agent)? {
            return Ok(written);
        }
        let file_name = self.entry.role_source("path").and_then(|path| path.rsplit('/').next());
        let shared: Option<ZonePath> = file_name.and_then(|name| self.agent.dir().parent().child(name).ok());
        let shared = shared.map(|path| tree.text(&path)).transpose()?.flatten();
        let role = shared.as_deref().or(self.entry.role_source("inline_description"));
        Ok(role.unwrap_or_default().trim().to_owned())
    }
}

fn written_role(tree: &Snapshot, agent: &Agent) -> Result<Option<String>> {
    let written = readme::role(&tree.text(&agent.file(WorkFile::README))?.unwrap_or_default());
    Ok(Some(written).filter(|written| !written.is_empty()))
}

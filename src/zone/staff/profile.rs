//! What an agent is for: its role text, and its place on the roster.

use anyhow::Result;

use super::{Lineup, Member};
use crate::model::team::roster::{Entry, Standing};
use crate::model::team::{member_table, readme};
use crate::model::{Agent, WorkFile, ZonePath};
use crate::store::Snapshot;

/// A teammate's place on the roster, even if it has left. Leads and solo agents have none.
pub fn member(tree: &Snapshot, agent: &Agent) -> Result<Option<Member>> {
    let Agent::Member(team, _) = agent else { return Ok(None) };
    let lineup = Lineup::read(tree, team)?;
    let gone = || Member { standing: Standing::Offboarded, ..Member::new(agent.clone(), Entry::default()) };
    Ok(lineup.member(agent).cloned().or_else(|| lineup.left.contains(agent).then(gone)))
}

/// The agent's role in full: from its README, else from the roster or the member table. It may be empty.
pub fn role(tree: &Snapshot, agent: &Agent) -> Result<String> {
    if let Some(written) = written_role(tree, agent)? {
        return Ok(written);
    }
    if let Some(member) = member(tree, agent)? {
        return member.role(tree);
    }
    let table = tree.text(&super::members_table::path())?.unwrap_or_default();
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

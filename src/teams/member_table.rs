//! Keeps the table of leads and solo agents in the zone's README current.

use anyhow::Result;

use crate::format::team::member_table::{self, MemberRow};
use crate::format::team::readme;
use crate::format::{Agent, WorkFile, ZonePath, text};
use crate::store::Snapshot;
use crate::zone::Directory;

pub fn path() -> ZonePath {
    ZonePath::root().join(WorkFile::README)
}

/// Gives each lead and solo agent one row, and drops rows whose folder is gone.
/// A table that agrees with the workstations is left as it is.
pub fn align_member_table(tree: &mut Snapshot) -> Result<()> {
    let mut content = tree.read(&path())?.unwrap_or_default();
    let rows = member_table::rows(&text::verbatim(&content));
    let folders: Vec<String> =
        tree.list(&ZonePath::root())?.iter().map(|entry| text::fold(entry.path.as_str())).collect();
    for (index, row) in rows.iter().enumerate() {
        if !folders.contains(&text::fold(&row.dir))
            || rows[..index].iter().any(|earlier| earlier.dir == row.dir)
        {
            content = member_table::remove(&content, &row.dir);
        }
    }
    for agent in Directory::read(tree)?.agents().iter().filter(|agent| !matches!(agent, Agent::Member(..))) {
        if !rows.iter().any(|row| row.dir.eq_ignore_ascii_case(agent.dir().as_str())) {
            content = member_table::set(&content, agent.dir().as_str(), &new_row(tree, agent)?);
        }
    }
    tree.edit(&path(), |_| content)
}

/// Gives `agent` the row that `former` had, or a new one. Cells that a person wrote stay.
pub fn set_row(tree: &mut Snapshot, former: &Agent, agent: &Agent) -> Result<()> {
    let rows = member_table::rows(&tree.text(&path())?.unwrap_or_default());
    let new = new_row(tree, agent)?;
    let row = match rows.into_iter().find(|row| row.dir.eq_ignore_ascii_case(former.dir().as_str())) {
        Some(old) if former.name() == agent.name() => MemberRow { dir: new.dir, is_team: new.is_team, ..old },
        Some(old) => MemberRow { role_name: old.role_name, duties: old.duties, ..new },
        None => new,
    };
    tree.edit(&path(), |bytes| member_table::set(bytes, former.dir().as_str(), &row))
}

fn new_row(tree: &Snapshot, agent: &Agent) -> Result<MemberRow> {
    Ok(MemberRow {
        role_name: String::new(),
        english_name: agent.name().to_string(),
        dir: agent.dir().to_string(),
        is_team: agent.is_lead(),
        duties: readme::summary(&super::role(tree, agent)?),
    })
}

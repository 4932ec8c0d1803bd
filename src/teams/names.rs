//! Which names a new agent may take.

use std::collections::HashMap;

use anyhow::Result;

use super::reused_names;
use crate::error::refuse;
use crate::format::{Agent, PathKind, SessionDir, Team, WorkFile, ZonePath, portable};
use crate::store::Snapshot;
use crate::zone::directory::AddressBook;

const ANOTHER: &str = "choose another name";

/// [`claim_all`] for one agent.
pub fn check_free(tree: &mut Snapshot, agent: &Agent, former: Option<&Agent>) -> Result<()> {
    claim_all(tree, &agent.dir().parent(), std::slice::from_ref(agent), former)
}

/// Takes the names of `newcomers`, whose workstations will be in `folder`. It refuses a name that
/// another agent or folder has, in any letter case, and unties old documents from one that was used before.
///
/// `former` is the newcomer as it is now, if it only changes its name, and so is not in its own way.
pub fn claim_all(
    tree: &mut Snapshot,
    folder: &ZonePath,
    newcomers: &[Agent],
    former: Option<&Agent>,
) -> Result<()> {
    let reserved = [PathKind::MEETING_ROOM, PathKind::ARCHIVE, PathKind::FORGOTTEN, SessionDir::ROOT];
    let paths = tree.list(folder)?.into_iter().map(|entry| entry.path);
    let paths = paths.chain(reserved.map(|name| ZonePath::root().join(name)));
    let paths: HashMap<String, ZonePath> = paths.map(|path| (portable::key(path.as_str()), path)).collect();
    let mut by_name: HashMap<String, Vec<Agent>> = HashMap::new();
    for agent in AddressBook::read(tree)?.agents().filter(|agent| Some(*agent) != former) {
        by_name.entry(portable::key(agent.name().as_str())).or_default().push(agent.clone());
    }
    for agent in newcomers {
        check_usable(agent)?;
        let name = agent.name();
        let namesakes = by_name.entry(portable::key(name.as_str())).or_default();
        if let Some(other) = namesakes.iter().find(|other| !may_share_name(agent, other)) {
            let how =
                if other.name() == name { "already exists" } else { "differs from it only in letter case" };
            let hint = format!("{ANOTHER}, or see the one that exists with `atwz brief {}`", other.address());
            return Err(refuse(format!("{name} is taken: {} {how}", other.address()), hint));
        }
        if let Some(path) = paths.get(&portable::key(agent.dir().as_str())) {
            return Err(refuse(format!("{name} is taken: {path} is in the way"), ANOTHER));
        }
        namesakes.push(agent.clone());
    }
    reused_names::readdress_old_documents(tree, newcomers, former)
}

/// Teammates of two teams may, because an address tells them apart by their team.
fn may_share_name(one: &Agent, other: &Agent) -> bool {
    matches!((one, other), (Agent::Member(ours, _), Agent::Member(theirs, _)) if ours != theirs)
}

/// Refuses a name that means something else in every zone.
fn check_usable(agent: &Agent) -> Result<()> {
    let name = agent.name();
    if name.is_reserved() {
        return Err(refuse(format!("{name} cannot be a name: in an address it means someone else"), ANOTHER));
    }
    if let Some(fault) = portable::fault(name.as_str()) {
        return Err(refuse(format!("{name} cannot be a name: {fault}"), ANOTHER));
    }
    if Team::of_folder(name.as_str()).is_some() {
        return Err(refuse(
            format!("{name} cannot be a name: `_team` marks a team's folder"),
            "drop it; `--team` starts a team",
        ));
    }
    if Agent::of_dir(&agent.dir()).as_ref() != Some(agent)
        || PathKind::is_framework(agent.dir().as_str())
        || name.matches(PathKind::SETTINGS)
        || name.matches(WorkFile::README)
    {
        return Err(refuse(
            format!("{name} cannot be a name: the zone has its own use for {}", agent.dir()),
            ANOTHER,
        ));
    }
    Ok(())
}

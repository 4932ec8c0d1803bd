//! Taking in workstations that were kept without atwz.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::error::refuse;
use crate::format::{
    Action, Actor, Agent, Kind, Name, PathKind, Settings, Time, WorkFile, ZONE_DIR, ZonePath, merge,
    portable, text,
};
use crate::os;
use crate::store::Snapshot;
use crate::zone::init::stamp_imported_checkpoints;
use crate::zone::workdir::{Scope, Source, SourceFile, Unsavable};
use crate::zone::{Directory, Saved, Zone};

/// The folder of the simple form, which holds one folder per agent.
const SIMPLE_FORM: [&str; 2] = ["workstation", "workstations"];

/// The names that the simple form's files have in a zone.
const SIMPLE_FILES: [(&str, &str); 4] = [
    ("checkpoint.md", WorkFile::CHECKPOINT),
    ("readme.md", WorkFile::README),
    ("todo.md", "TODO.md"),
    ("commitments.md", "commitments.md"),
];

#[derive(Debug, Serialize)]
pub struct ImportedAgents {
    pub agents: Vec<Agent>,
    /// The files that were new.
    pub files: Vec<ZonePath>,
}

/// A folder's workstations, read and checked, under the paths that they will have.
pub struct Import {
    files: BTreeMap<ZonePath, SourceFile>,
    links: Vec<anyhow::Error>,
}

impl Import {
    pub fn read(dir: &Path, size_limit: u64) -> Result<Self> {
        let dir = os::real_path(dir).with_context(|| format!("cannot read {}", dir.display()))?;
        let mut holders = SIMPLE_FORM.iter().chain([&ZONE_DIR]).map(|name| dir.join(name));
        let root = holders.find(|holder| holder.is_dir()).unwrap_or(dir);
        let is_simple = SIMPLE_FORM.iter().any(|name| root.ends_with(name));
        let Source { files, mut skipped } = Source::read(&root, size_limit, is_simple)?;
        if let Some(fault) = skipped.iter().position(|fault| !fault.is::<Unsavable>()) {
            return Err(skipped.swap_remove(fault));
        }
        let homes = files.keys().map(|path| home(path, &files, is_simple)).collect::<Result<Vec<_>>>()?;
        let mut files: BTreeMap<_, _> = homes.into_iter().zip(files.into_values()).collect();
        if let Some(settings) = files.remove(&Settings::path()) {
            Settings::refuse_newer(&text::decode(&settings.content))?;
        }
        let shows_an_agent = |path: &ZonePath| match PathKind::of(path) {
            PathKind::Workstation(_, WorkFile::Checkpoint | WorkFile::Tasks | WorkFile::Commitments) => true,
            place => is_simple && matches!(place, PathKind::Workstation(..)),
        };
        if !files.keys().any(shows_an_agent) {
            return Err(refuse(
                format!("{} holds no workstation", root.display()),
                "give a folder with workstation/NAME/checkpoint.md in it, or an _agent_team_work_zone",
            ));
        }
        Ok(Self { files, links: skipped })
    }
}

/// Copies workstations into the zone. It never overwrites a file that differs.
pub fn import(zone: &Zone, Import { files, links }: &Import) -> Result<Saved<ImportedAgents>> {
    let actor = zone.actor()?;
    let saved = zone.write(&Scope::All, |tree| {
        let known = Directory::read(tree)?;
        let mut agents: Vec<Agent> = files.keys().filter_map(PathKind::owner).collect();
        agents.sort();
        agents.dedup();
        for agent in agents.iter().filter(|agent| matches!(agent, Agent::Solo(_))) {
            if let Some(other) = known
                .agents()
                .iter()
                .find(|other| *other != agent && other.name().matches(agent.name().as_str()))
            {
                return Err(refuse(
                    format!("cannot import {agent}: the zone has {}", other.address()),
                    "rename the folder, and import again",
                ));
            }
        }
        let dates = copy_in(zone, tree, files)?;
        let names: Vec<String> = agents.iter().map(Agent::to_string).collect();
        let mut action = Action::new(actor, Kind::Import, names.join(", "));
        action.decisions = stamp_imported_checkpoints(zone, tree, &dates)?;
        Ok((action, ImportedAgents { agents, files: dates.into_keys().collect() }))
    })?;
    links.iter().for_each(|fault| zone.notice_fault("not imported", fault));
    Ok(saved)
}

/// Returns the files that were new, with their dates.
fn copy_in(
    zone: &Zone,
    tree: &mut Snapshot,
    files: &BTreeMap<ZonePath, SourceFile>,
) -> Result<BTreeMap<ZonePath, Option<Time>>> {
    let mut dates = BTreeMap::new();
    for (path, file) in files {
        let before = tree.read(path)?.filter(|content| !content.is_empty());
        if let Some(before) = &before
            && PathKind::of(path) == PathKind::MemberTable
        {
            // Both zones have members, and the table lists them all.
            tree.put(path, merge::file(path, None, before, &file.content).content)?;
            continue;
        }
        portable::check(path, |part| before.is_some() || tree.is_dir(part).unwrap_or(false))?;
        let blob = tree.put(path, file.content.clone())?;
        match before {
            None => drop(dates.insert(path.clone(), file.modified)),
            Some(before) if zone.store().hash(&before) == blob => {}
            Some(_) => {
                return Err(refuse(
                    format!("cannot import {path}: the zone has another version of it"),
                    "rename the folder that you import, or remove the zone's file with `atwz rm PATH`",
                ));
            }
        }
    }
    Ok(dates)
}

/// Where a file of the source goes in the zone.
fn home(path: &ZonePath, files: &BTreeMap<ZonePath, SourceFile>, is_simple: bool) -> Result<ZonePath> {
    let Some((folder, file)) = path.as_str().split_once('/') else {
        // A file beside the simple form's workstations must not pass for one of the zone's own.
        return if is_simple { ZonePath::parse(&format!(".imported/{path}")) } else { Ok(path.clone()) };
    };
    let mut dir = ZonePath::root().join(folder);
    let renamed =
        SIMPLE_FILES.iter().find(|(simple, _)| file.eq_ignore_ascii_case(simple)).map(|(_, name)| *name);
    let file = renamed.filter(|name| !files.contains_key(&dir.join(name))).unwrap_or(file);
    if is_simple && !folder.starts_with('.') {
        let name = Name::parse(&folder.split_whitespace().collect::<Vec<_>>().join("-"))?;
        dir = ZonePath::root().join(name.as_str());
        if Agent::of_dir(&dir).is_none() || name.as_str() == Actor::User.name() {
            return Err(refuse(
                format!("{folder:?} cannot be an agent's name: the zone uses it"),
                "rename the folder, and import again",
            ));
        }
    }
    Ok(dir.join(file))
}

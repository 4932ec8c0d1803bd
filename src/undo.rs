//! Reversing one action as a new commit, and keeping what came later.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use crate::caller::{Caller, binding};
use crate::error::{ErrorKind, refuse};
use crate::format::{Action, Actor, Agent, Kind, PathKind, WorkFile, ZonePath, merge};
use crate::store::{Change, Commit, Oid, Snapshot};
use crate::work::Work;
use crate::zone::directory::AddressBook;
use crate::zone::workdir::Scope;
use crate::zone::workstation::decide;
use crate::zone::{Saved, Zone};
use crate::{documents, teams};

/// How far back the caller's last action is looked for, in commits.
const REACH: usize = 10_000;

/// How many actions of one second are compared.
const MOST_TIED: usize = 20;

#[derive(Serialize)]
pub struct Undone {
    pub undone: Oid,
    pub subject: String,
    pub files: Vec<ZonePath>,
    /// The agents that went back to another workstation, as `(from, to)`.
    #[serde(skip)]
    pub moved: Vec<(Agent, Agent)>,
}

/// Reverses the commit whose id was typed, or else the caller's last action that has not been undone.
pub fn undo(caller: &Caller, typed: Option<&str>) -> Result<Saved<Undone>> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let commit = match typed {
        Some(typed) => zone.store().find_commit(&typed.trim().to_lowercase())?.ok_or_else(|| {
            ErrorKind::NotFound.refuse(format!("there is no commit {typed:?}"), "name one from `atwz log`")
        })?,
        None => last_action(zone, &actor)?,
    };
    let done = Action::parse(&commit.message);
    let saved = zone.write(&scope_of(zone, &commit, &done)?, |tree| {
        refuse_impossible(tree, &actor, &commit, &done)?;
        let before = zone.store().snapshot(tree.commit())?;
        let subject = commit.message.lines().next().unwrap_or_default().to_owned();
        let mut action =
            Action::new(actor.clone(), Kind::Undo, format!("{} {}", commit.id.short(), done.summary));
        action.moved = done.moved.iter().rev().map(|(from, to)| (to.clone(), from.clone())).collect();
        let mut moved: Vec<_> =
            action.moved.iter().filter_map(|(from, to)| Agent::of_dir(from).zip(Agent::of_dir(to))).collect();
        match &moved[..] {
            // Renaming back takes later work along, on other machines too.
            [(from, to)] if from.name() != to.name() && tree.is_dir(&from.dir())? => {
                moved = teams::rename_in(tree, from, to, zone.now())?
            }
            _ => reverse_files(tree, &commit)?,
        }
        for id in &done.decisions {
            action.decisions.extend(decide::reverse(tree, id, zone.now())?);
        }
        let files: Vec<ZonePath> =
            tree.changes_since(&before)?.into_iter().map(|change| change.path).collect();
        if files.is_empty() {
            return Err(refuse(
                format!("nothing is left of {}: it was undone or replaced", commit.id.short()),
                "see what came after it with `atwz log`",
            ));
        }
        action.trigger = Some(commit.id.to_string());
        Ok((action, Undone { undone: commit.id, subject, files, moved }))
    })?;
    for (from, to) in &saved.value.moved {
        binding::follow(zone, from, to);
    }
    Ok(saved)
}

/// The unsaved edits that undoing a commit must save first. Any others stay unsaved, or the next
/// `undo` would take their saving for the caller's last action.
fn scope_of(zone: &Zone, commit: &Commit, done: &Action) -> Result<Scope> {
    let changes = zone.store().changes_in(commit, commit.parents.first().copied())?;

    let mut paths = Vec::from_iter(done.moved.iter().flat_map(|(from, to)| [from.clone(), to.clone()]));
    if !paths.is_empty() {
        // Renaming back readdresses the open documents.
        paths.extend(documents::room_paths(zone)?);
    }
    for change in changes {
        paths.push(if opens_workstation(&change) { change.path.parent() } else { change.path });
    }
    Ok(Scope::Trees(paths))
}

/// Whether the change made a workstation, whose first file is its README.
fn opens_workstation(change: &Change) -> bool {
    change.old.is_none() && matches!(PathKind::of(&change.path), PathKind::Workstation(_, WorkFile::Readme))
}

/// The newest action that this person took as this actor, on any machine, and has not undone.
/// A plain session passes over those of the person's other lines of work.
fn last_action(zone: &Zone, actor: &Actor) -> Result<Commit> {
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let own_line = zone.plain_session().map(|id| work.line(id)).transpose()?;
    let is_of_another_line = |action: &Action| {
        action
            .session
            .as_deref()
            .zip(own_line.as_ref())
            .is_some_and(|(id, own)| work.line(id).ok().as_ref() != Some(own))
    };
    let (mut own, mut undone) = (Vec::<Commit>::new(), HashSet::new());
    for commit in zone.store().newest_first(tree.commit()).take(REACH) {
        let commit = commit?;
        own.retain(|found| !undone.contains(&found.id.to_string()));
        if own.len() == MOST_TIED || own.iter().any(|found| found.committed > commit.committed) {
            break;
        }
        let action = Action::parse(&commit.message);
        match action.kind {
            _ if undone.contains(&commit.id.to_string()) => {}
            Kind::Undo => undone.extend(action.trigger),
            Kind::Journal | Kind::Code | Kind::Merge | Kind::Init => {}
            Kind::Share if action.trigger.is_some() => {}
            _ if action.actor != *actor
                || is_of_another_line(&action)
                || !work.people().is_me(&commit.person) => {}
            _ => own.push(commit),
        }
    }
    own.retain(|commit| !undone.contains(&commit.id.to_string()));
    // A date has only whole seconds, so of two with the same one, the later may be known only as a descendant.
    let later = |found: Commit, other: Commit| {
        if zone.store().code_contains(other.id, found.id) { other } else { found }
    };
    own.into_iter().reduce(later).ok_or_else(|| {
        ErrorKind::NotFound.refuse(
            format!("{actor} has no recent action to undo"),
            "name a commit from `atwz log`, as in `atwz undo 3f2a9c1`",
        )
    })
}

fn refuse_impossible(tree: &Snapshot, actor: &Actor, commit: &Commit, done: &Action) -> Result<()> {
    let id = commit.id.short();
    let (why, hint) = match done.kind {
        _ if !tree.commit().is_some_and(|tip| tree.store().code_contains(tip, commit.id)) => {
            ("is not in the zone's history", "name a commit from `atwz log`")
        }
        Kind::Journal | Kind::Code => {
            ("records what happened", "remove it from all history with `atwz forget --text`")
        }
        Kind::Share => ("shares sessions", "take them back with `atwz share --revoke SESSION`"),
        Kind::Forget => {
            ("removed something for good", "only a clone that has not run `atwz pull --reset` still has it")
        }
        _ if commit.parents.len() > 1 => {
            ("joins two machines' work", "undo one of the actions that it brought")
        }
        _ if commit.parents.is_empty() || done.kind == Kind::Init => {
            ("starts the zone or sets its format", "remove the zone with `atwz uninstall --purge --yes`")
        }
        _ => {
            let own = AddressBook::read(tree)?.ever_under(actor);
            return match done.actor.agent() {
                _ if *actor == Actor::User || *actor == done.actor => Ok(()),
                Some(agent) if own.contains(agent) => Ok(()),
                _ => Err(ErrorKind::Forbidden.refuse(
                    format!("{id} is an action of {}", done.actor),
                    "ask for it to be undone, or ask the user",
                )),
            };
        }
    };
    Err(refuse(format!("cannot undo {id}: it {why}"), hint))
}

/// Merges each file's former version into today's, with the commit's own as the base.
fn reverse_files(tree: &mut Snapshot, commit: &Commit) -> Result<()> {
    let store = tree.store();
    let changed_since = |path: &ZonePath| {
        let quoted = shlex::try_quote(path.as_str()).unwrap_or_default();
        refuse(
            format!("cannot undo {}: later work in {path} builds on it", commit.id.short()),
            format!(
                "undo that first, as `atwz log {quoted}` lists it, or go back with `atwz restore {quoted} --at WHEN`"
            ),
        )
    };
    let mut changes = store.changes_in(commit, commit.parents.first().copied())?;
    // Removals come first, as they may make room for what comes back.
    changes.sort_by_key(|change| change.old.is_some());

    let closed: Vec<ZonePath> = changes
        .iter()
        .filter(|change| opens_workstation(change))
        .map(|change| change.path.parent())
        .collect();
    let moves_home = changes.iter().any(|change| change.new.is_none()) || !closed.is_empty();
    for Change { path, old, new } in changes {
        let role = match PathKind::of(&path) {
            PathKind::Workstation(_, role) => role,
            _ => WorkFile::Other,
        };
        let current = tree.blob_id(&path)?;
        match (old, new, current) {
            // A decision is taken back by a later one.
            _ if matches!(role, WorkFile::Decisions | WorkFile::OlderDecisions) && !moves_home => {}
            _ if current == old => {}
            (None, ..) if current == new => tree.remove(&path)?,
            (Some(old), ..) if current == new => tree.link(&path, old)?,
            _ if role == WorkFile::Stamp && !moves_home => {}
            (_, Some(new), Some(current))
                if old.is_some()
                    || matches!(
                        role,
                        WorkFile::Tasks | WorkFile::Commitments | WorkFile::Notes | WorkFile::Completed
                    ) =>
            {
                let old = old.map(|old| store.blob(old)).transpose()?.unwrap_or_default();
                let merged = merge::file(&path, Some(&store.blob(new)?), &store.blob(current)?, &old);
                if merged.conflicted {
                    return Err(changed_since(&path));
                }
                tree.put(&path, merged.content)?;
            }
            _ => return Err(changed_since(&path)),
        }
    }
    for dir in closed {
        if let Some((path, _)) = tree.files(&dir)?.first() {
            return Err(changed_since(path));
        }
    }
    Ok(())
}

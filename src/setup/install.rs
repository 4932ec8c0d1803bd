//! Setting a client up to use atwz, and undoing that.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::caller::Caller;
use crate::clients::install::{FileChange, Installer, OnPath, Options, Project};
use crate::clients::{self, INSTALLERS};
use crate::error::refuse;
use crate::format::text;
use crate::os::{self, process};
use crate::recorder::client::Client;
use crate::recorder::import;
use crate::state::Job;
use crate::store::Purge;
use crate::store::{Location, Store};
use crate::zone::{Zone, remote};
use crate::{code, recovery};

#[derive(Default, Serialize)]
pub struct Changed {
    pub dry_run: bool,
    pub changes: Vec<FileChange>,
    pub notes: Vec<String>,
    /// Whether this clone has only now begun to record every session.
    #[serde(skip)]
    pub records_more: bool,
    /// Whether the zone leaves this machine by itself.
    #[serde(skip)]
    pub syncs: bool,
}

pub struct Removal<'a> {
    /// By default, all.
    pub client: Option<&'a str>,
    pub local: bool,
    /// Whether the zone and its history go too.
    pub purge: bool,
    pub dry_run: bool,
}

pub fn install(caller: &Caller, client: Option<&str>, options: Options, dry_run: bool) -> Result<Changed> {
    let installer = clients::installer(clients::ALL.named(client)?);
    let mut changed = Changed { dry_run, ..Changed::default() };
    // Planning first refuses a bad settings file before a zone is started.
    let mut plan = installer.install(&project_at(caller.dir())?, options)?;
    if !dry_run {
        let (zone, started) = caller.started_zone()?;
        let project = project_at(caller.dir())?;
        let lock = project.lock();
        plan = installer.install(&project, options)?;
        plan.apply(&project)?;
        drop(lock);
        changed.records_more = add_hooks(&zone, installer, zone.store().location().worktree())?;
        changed.syncs = remote::is_sync_automatic(zone.store());
        changed.notes.extend(
            started
                .untrack
                .map(|command| format!("your code branch still tracks the zone; untrack it: `{command}`")),
        );
        let past = import::ImportSurvey::of(&zone, clients::ALL, None, &[])?.unrecorded();
        changed.notes.extend((past > 0).then(|| {
            format!("this project has {}, which clients delete after 30 days; `atwz import --sessions` brings them in", text::count(past, "past session"))
        }));
    }
    let (survey, path) =
        (installer.survey(&project_at(caller.dir())?)?, env::var_os("PATH").unwrap_or_default());
    let caveats = survey
        .caveats
        .into_iter()
        .filter(|_| !(dry_run && options.switch))
        .map(|(what, remedy)| format!("{what}; {remedy}"));
    let others = INSTALLERS.into_iter().filter(|other| {
        client.is_none() && other.name() != installer.name() && process::find(other.name(), &path).is_some()
    });
    let others = others
        .filter(|other| !other.has_hooks_in(caller.dir()))
        .map(|it| format!("{} is here too: `atwz install --client {}`", it.title(), it.name()));
    let disabled = survey.disabled.map(|setting| format!("{setting}, so the hooks do nothing"));
    changed.notes.splice(
        ..0,
        plan.notes
            .into_iter()
            .chain(caveats)
            .chain(disabled)
            .chain(OnPath::find(&path).problem())
            .chain(others),
    );
    Ok(Changed { changes: plan.changes, ..changed })
}

/// Gives a client its hooks in the worktree `top` and in the main one, whose local settings serve those that
/// it makes, and has every session recorded. Returns whether that last is new.
fn add_hooks(zone: &Zone, client: &dyn Client, top: &Path) -> Result<bool> {
    let location = zone.store().location();
    for top in [top, location.project_root()] {
        if !client.has_hooks_in(top) {
            let project = project_at(top)?;
            let _lock = project.lock();
            clients::installer(client).hook_up(&project)?.apply(&project)?;
        }
    }
    let is_new = !Zone::records_every_session(location);
    // Sessions that are over are closed first, so that only `import --sessions` brings them in.
    recovery::recover(zone, clients::ALL);
    zone.enable()?;
    zone.record_every_session().map(|()| is_new)
}

/// The same for a command other than `install`, whose user may not expect it.
pub fn hook_up(zone: &Zone, client: &dyn Client, top: &Path) -> Result<()> {
    if add_hooks(zone, client, top)? {
        zone.notice("from now on every session in this clone is recorded, in your private record".into());
    }
    Ok(())
}

/// The same, in a fresh clone of a project that has atwz installed for everyone.
pub fn hook_up_if_wanted(zone: &Zone, client: &dyn Client) -> Result<()> {
    let top = zone.store().location().worktree();
    let is_wanted = client.has_hooks_in(top) || client.is_wanted_in(top);
    if is_wanted { hook_up(zone, client, top) } else { Ok(()) }
}

pub fn uninstall(caller: &Caller, Removal { client, local, purge, dry_run }: Removal<'_>) -> Result<Changed> {
    let installers: Vec<&dyn Installer> = match client {
        Some(_) => vec![clients::installer(clients::ALL.named(client)?)],
        None => INSTALLERS.into(),
    };
    let (project, mut changed) = (Project::find(caller.dir())?, Changed { dry_run, ..Changed::default() });
    let _lock = project.lock();
    installers.iter().try_for_each(|installer| installer.uninstall(&project, local).map(drop))?;
    for installer in &installers {
        let plan = installer.uninstall(&project, local)?;
        if !dry_run {
            plan.apply(&project)?;
        }
        changed.changes.extend(plan.changes);
        changed.notes.extend(plan.notes);
    }
    let Some(location) = Location::find(caller.dir()) else { return Ok(changed) };
    let is_elsewhere = |top: &&std::path::PathBuf| {
        *top != location.worktree() && installers.iter().any(|it| it.has_hooks_in(top))
    };
    changed.notes.extend(
        location
            .worktrees()
            .iter()
            .filter(is_elsewhere)
            .map(|top| format!("{} still has the files; run `atwz uninstall` there too", top.display())),
    );
    let is_last = client.is_none() || !INSTALLERS.iter().any(|it| it.has_hooks_in(location.worktree()));
    if is_last && !dry_run && location.state_dir().is_dir() {
        let store = Store::at(location)?;
        switch_off(&store)?;
        if purge {
            changed.notes.extend(erase(&store)?);
        }
    }
    Ok(changed)
}

/// The home folder's settings are those of every project.
fn project_at(dir: &Path) -> Result<Project> {
    let project = Project::find(dir)?;
    if os::home().and_then(|home| os::real_path(&home).ok()).is_some_and(|home| home == project.root()) {
        return Err(refuse(
            format!(
                "the project here is your home folder, {}, whose settings apply to every project",
                project.root().display()
            ),
            "run this in a project that is a repository of its own; `git init` makes one",
        ));
    }
    Ok(project)
}

/// Hooks outlive an uninstall in other worktrees and branches, so they must find nothing to do.
fn switch_off(store: &Store) -> Result<()> {
    Zone::disable(store.location())?;
    if remote::is_sync_automatic(store) {
        remote::set_sync_automatic(store, false)?;
    }
    if code::is_on(store) {
        code::turn_off(store)?;
    }
    Job::ALL.into_iter().try_for_each(|job| job.cancel(store.location()))
}

/// Removes the branch, the refs, the objects and the folders. Returns what is out of reach.
fn erase(store: &Store) -> Result<Vec<String>> {
    let location = store.location();
    let mut notes = vec![
        "what was pushed stays on the remote: `git push REMOTE --delete atwz`, and any ref under refs/atwz/"
            .to_owned(),
    ];
    if !store.code_tracks_zone() && location.zone_dir().exists() {
        fs::remove_dir_all(location.zone_dir())
            .with_context(|| format!("cannot remove {}", location.zone_dir().display()))?;
    }
    let own = if location.is_private() {
        location.common_dir().to_owned()
    } else {
        let remains = Purge::erase(store)?;
        notes
            .extend(remains.refs.iter().map(|name| format!("your {name} still leads to the zone's history")));
        notes.extend(
            (!remains.packs.is_empty()).then(|| {
                "some of it is in packs with your own objects; `git gc --prune=now` removes it".into()
            }),
        );
        store.forget_settings()?;
        location.state_dir()
    };
    fs::remove_dir_all(&own).with_context(|| format!("cannot remove {}", own.display()))?;
    Ok(notes)
}

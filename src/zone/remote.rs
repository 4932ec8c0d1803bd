//! Which remote a command means when it names none, and whether this clone syncs with it by itself.

use std::path::Path;

use anyhow::Result;

use crate::error::refuse;
use crate::state::Job;
use crate::store::{Remote, Store};

/// Set by the first push.
const REMOTE: &str = "atwz.remote";
/// Set by the first pull. It serves until a push has chosen, which may well choose a more private place.
const SOURCE: &str = "atwz.source";

const AUTOMATIC: &str = "atwz.autoSync";

/// The remote that this clone has been told to use.
pub fn remembered(store: &Store) -> Result<Option<Remote>> {
    if let Some(name) = [REMOTE, SOURCE].into_iter().find_map(|key| store.config(key)) {
        return Remote::remembered(store, &name).map(Some);
    }
    // The command that adopts a clone's branch has read the configuration before it names the source.
    for remote in store.named_remotes()? {
        if remote.seen(store)?.is_some() {
            return Ok(Some(remote));
        }
    }
    Ok(None)
}

/// The remote that this clone has pushed to. Where its zone came from is no choice of the user's.
pub fn chosen(store: &Store) -> Result<Option<Remote>> {
    store.config(REMOTE).map(|name| Remote::remembered(store, &name)?.push_target(store)).transpose()
}

/// The `named` remote, else the chosen one. Where the zone is published is never a guess.
pub fn remote_to_push(store: &Store, named: Option<&str>, dir: &Path) -> Result<Remote> {
    match (named, chosen(store)?) {
        (Some(name), _) => Remote::parse(store, name, dir)?.push_target(store),
        (None, Some(remote)) => Ok(remote),
        (None, None) => Err(refuse(
            "the first push must name its remote, because all who can read that can read the zone",
            "choose one, as in `atwz push origin`, or give the URL of a private repository",
        )),
    }
}

/// The `named` remote, else the remembered one, else `origin`.
pub fn remote_to_pull(store: &Store, named: Option<&str>, dir: &Path) -> Result<Remote> {
    match (named, remembered(store)?) {
        (Some(name), _) => Remote::parse(store, name, dir),
        (None, Some(remote)) => Ok(remote),
        (None, None) if store.config("remote.origin.url").is_some() => Remote::parse(store, "origin", dir),
        (None, None) => Err(refuse("there is no remote to pull from yet", "name one: `atwz pull URL`")),
    }
}

pub fn remember_source(store: &Store, remote: &Remote) -> Result<()> {
    let is_chosen = [REMOTE, SOURCE].into_iter().any(|key| store.config(key).is_some());
    if is_chosen { Ok(()) } else { store.set_config(SOURCE, remote.name()) }
}

/// Remembers the remote of a first push, and returns what the user should know about the choice.
pub fn remember_push(store: &Store, remote: &Remote) -> Result<Option<String>> {
    if store.config(REMOTE).is_none() {
        store.set_config(REMOTE, remote.name())?;
        return Ok(Some(format!(
            "push, pull and sync now use {}; all who can read it can read the branch, and only your passphrase opens your sessions",
            remote.label()
        )));
    }
    let usual = remembered(store)?.filter(|usual| !usual.is_same(remote));
    Ok(usual.map(|usual| {
        format!("the usual remote is still {}; `git config {REMOTE}` changes it", usual.label())
    }))
}

pub fn set_sync_automatic(store: &Store, on: bool) -> Result<()> {
    Job::Sending.note_success(store.location(), &[]);
    store.set_config(AUTOMATIC, &on.to_string())
}

pub fn is_sync_automatic(store: &Store) -> bool {
    store.flag(AUTOMATIC) == Some(true) && remembered(store).is_ok_and(|remote| remote.is_some())
}

/// Asks for a sync in the background, on a machine whose user wants those.
pub fn request_sync(store: &Store) -> Result<()> {
    if is_sync_automatic(store) { Job::Sending.request(store.location()) } else { Ok(()) }
}

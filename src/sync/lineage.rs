//! Noticing a rewritten history. Someone may have scrubbed a secret from it, and a merge would undo that.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::error::refuse;
use crate::state::LocalFile;
use crate::store::{Graph, Oid, Remote, Store};

/// Refuses to go on if either side has given up commits that the other still has.
pub fn check(graph: &mut Graph, remote: &Remote, ours: Option<Oid>, theirs: Option<Oid>) -> Result<()> {
    let store = graph.store();
    let (branch, label) = (store.branch(), remote.label());
    let name = shlex::try_quote(&label)?;
    if let Some(ours) = ours
        && let Some(seen) = last_seen(graph, remote, ours)?
    {
        match (graph.contains(&[ours], seen)?, graph.contains(theirs.as_slice(), seen)?) {
            (true, false) if theirs.is_none() => {
                return Err(refuse(
                    format!(
                        "{label} no longer has the branch `{branch}`; this machine's history is untouched"
                    ),
                    format!(
                        "if it was not deleted to be rid of a secret, run `atwz push {name} --republish`"
                    ),
                ));
            }
            (true, false) => {
                return Err(refuse(
                    format!(
                        "the history on {label} was rewritten, perhaps to remove a secret; this machine's is untouched"
                    ),
                    format!("adopt it with `atwz pull {name} --reset`, which keeps a backup of yours"),
                ));
            }
            (false, true) => {
                return Err(refuse(
                    format!("this machine's history was rewritten, and {label} still has the old one"),
                    format!(
                        "go back to that with `atwz pull {name} --reset`; to remove something for good, use `atwz forget`"
                    ),
                ));
            }
            _ => {}
        }
    }
    // A commit that is not in this repository is in neither history.
    for scrubbed in scrubbed(store)?.into_iter().filter(|&commit| store.has_commit(commit)) {
        let holder = match (
            graph.contains(ours.as_slice(), scrubbed)?,
            graph.contains(theirs.as_slice(), scrubbed)?,
        ) {
            (false, true) => &label,
            (true, false) => "this machine",
            _ => continue,
        };
        return Err(refuse(
            format!("{holder} has commit {}, which was scrubbed from the zone's history", scrubbed.short()),
            "run `atwz pull --reset` there, against the remote that was scrubbed",
        ));
    }
    Ok(())
}

/// Notes what the remote dropped on its way to `theirs`, so that it cannot return through another clone.
pub fn accept_rewrite(graph: &mut Graph, remote: &Remote, ours: Option<Oid>, theirs: Oid) -> Result<()> {
    let seen = ours.map(|ours| last_seen(graph, remote, ours)).transpose()?.flatten();
    let dropped = graph.only_in(seen.as_slice(), &[theirs])?;
    let mut list = graph.earliest(&dropped)?;
    for earlier in scrubbed(graph.store())? {
        let is_back = graph.store().has_commit(earlier) && graph.contains(&[theirs], earlier)?;
        if !is_back && !list.contains(&earlier) {
            list.push(earlier);
        }
    }
    set_scrubbed(graph.store(), &list)
}

/// Takes the user's word that nothing was scrubbed.
pub fn clear_scrubbed(store: &Store) -> Result<()> {
    set_scrubbed(store, &[])
}

/// A branch that was fetched or pushed with plain git has only git's record.
pub fn last_seen(graph: &mut Graph, remote: &Remote, ours: Oid) -> Result<Option<Oid>> {
    let store = graph.store();
    match (store.seen(remote)?, store.tracked_tip(remote)?) {
        (None, Some(tracked)) if graph.contains(&[ours], tracked)? => Ok(Some(tracked)),
        (seen, _) => Ok(seen),
    }
}

fn scrubbed_path(store: &Store) -> PathBuf {
    store.location().file(LocalFile::DroppedCommits)
}

fn scrubbed(store: &Store) -> Result<Vec<Oid>> {
    let path = scrubbed_path(store);
    match fs::read_to_string(&path) {
        Ok(list) => Ok(list.lines().filter_map(|line| line.parse().ok()).collect()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn set_scrubbed(store: &Store, commits: &[Oid]) -> Result<()> {
    let list: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
    store.replace_file(&scrubbed_path(store), list.as_bytes())
}

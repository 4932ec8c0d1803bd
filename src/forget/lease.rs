//! Leases, as in `git push --force-with-lease`: the old tips that `push --force` may replace, because a
//! rewrite here has taken all of their history into account.

use anyhow::Result;

use crate::state::LocalFile;
use crate::store::{Oid, SideRef, Store};

/// Stands for a ref's name beside the branch's own old tip, which plain git may have pushed anywhere.
pub const ANY_REMOTE: &str = "-";

/// Each old tip, with the ref that recorded it.
fn read(store: &Store) -> Result<Vec<SideRef>> {
    let lease = |line: &str| {
        let (tip, name) = line.split_once(' ')?;
        Some(SideRef { name: name.to_owned(), tip: tip.parse().ok()? })
    };
    Ok(store.location().read(LocalFile::Leases)?.lines().filter_map(lease).collect())
}

fn write(store: &Store, leases: &[SideRef]) -> Result<()> {
    let file: String = leases.iter().map(|SideRef { name, tip }| format!("{tip} {name}\n")).collect();
    store.replace_file(&store.location().file(LocalFile::Leases), file.as_bytes())
}

pub fn tips(store: &Store) -> Result<Vec<Oid>> {
    Ok(read(store)?.iter().map(|lease| lease.tip).collect())
}

pub fn is_held_on_a_remote(store: &Store) -> Result<bool> {
    Ok(read(store)?.iter().any(|lease| lease.name != ANY_REMOTE))
}

pub fn add(store: &Store, leases: Vec<SideRef>) -> Result<()> {
    if leases.is_empty() { Ok(()) } else { write(store, &[read(store)?, leases].concat()) }
}

/// Ends the leases on the remotes that are now known to be at `tip`.
pub fn release(store: &Store, tip: Oid) -> Result<()> {
    let mut leases = read(store)?;
    let before = leases.len();
    leases
        .retain(|lease| lease.name != ANY_REMOTE && store.read_ref(&lease.name).ok().flatten() != Some(tip));
    if leases.len() == before { Ok(()) } else { write(store, &leases) }
}

//! Taking a zone in from elsewhere: the check on what arrives, and a clone's first look at its branch.

use anyhow::{Context, Result};

use super::remote;
use crate::error::refuse;
use crate::format::{Settings, text};
use crate::store::{Connection, Oid, Remote, Store, TransferOptions, first_flaw};

/// Gives a clone that has no zone branch the one on its remote, and returns whether there was one.
///
/// Only a clone that left the branch or its files behind needs the network, and only if `may_fetch`.
pub fn adopt_from_clone(store: &Store, may_fetch: bool) -> Result<bool> {
    if store.tip()?.is_some() {
        return Ok(false);
    }
    // Once a remote is chosen, no other stands in for it.
    let remotes = match remote::remembered(store)? {
        Some(remote) => vec![remote],
        None => store.named_remotes()?,
    };
    for (index, remote) in remotes.iter().enumerate() {
        let tip = match remote.tracked_tip(store)? {
            Some(tip) if store.has_all_of(tip)? => Some(tip),
            Some(_) if may_fetch => fetch_tip(store, remote)?,
            // This is a guess, so a remote that is out of reach is no reason to fail.
            None if may_fetch && index == 0 && remote.has_skipped_branches(store) => {
                fetch_tip(store, remote).ok().flatten()
            }
            _ => None,
        };
        if let Some(tip) = tip {
            adopt(store, remote, tip)?;
            return Ok(true);
        }
    }
    Ok(false)
}

fn adopt(store: &Store, remote: &Remote, tip: Oid) -> Result<()> {
    vet(store, remote, tip, None)?;
    store.excludes().hide_zone()?;
    let mut tx = store.begin()?;
    if tx.head().is_some() {
        return Ok(());
    }
    tx.reset_to(tip)?;
    tx.publish()?;
    drop(tx);
    remote.set_seen(store, tip)?;
    remote::remember_source(store, remote)
}

/// The remote's tip, with everything that it needs now in this repository.
fn fetch_tip(store: &Store, remote: &Remote) -> Result<Option<Oid>> {
    let connection = Connection::new(store, remote.clone(), TransferOptions::default());
    connection.tip()?.map(|tip| connection.fetch_branch(tip).map(|()| tip)).transpose()
}

/// Refuses a commit that is not a zone, is of a newer format, or is unsafe to check out.
pub fn vet(store: &Store, remote: &Remote, theirs: Oid, ours: Option<Oid>) -> Result<()> {
    let (branch, label) = (store.branch(), remote.label());
    let refused = format!("refused the branch `{branch}` of {label}");
    let refusal = |flaw: String| {
        refuse(
            format!("{refused}: {flaw}"),
            "nothing was changed; mend it there with plain git, then run the command again",
        )
    };
    let Some(settings) = store.snapshot(Some(theirs))?.blob_id(&Settings::path())? else {
        return Err(refuse(
            format!("the branch `{branch}` of {label} is not a zone: it has no {}", Settings::path()),
            format!("keep the zone on another branch with `git config atwz.branch {branch}-zone`"),
        ));
    };
    if store.blob_size(settings)? > Settings::default().max_file_size {
        return Err(refusal(format!("{} is far too large", Settings::path())));
    }
    Settings::refuse_newer(&text::decode(&store.blob(settings)?)).with_context(|| refused.clone())?;
    let limit = size_limit(store, ours.into_iter().chain([theirs]))?;
    first_flaw(store, theirs, ours, limit)?.map_or(Ok(()), |flaw| Err(refusal(flaw)))
}

/// The largest limit that any of the commits sets. A team that lowers its own may still have
/// files from before, so the default always passes.
pub fn size_limit(store: &Store, commits: impl IntoIterator<Item = Oid>) -> Result<u64> {
    let mut limit = Settings::default().max_file_size;
    for commit in commits {
        let file = store.snapshot(Some(commit))?.text(&Settings::path())?.unwrap_or_default();
        limit = limit.max(Settings::read(&file).0.max_file_size);
    }
    Ok(limit)
}

//! Other repositories that hold the branch, and what this one remembers of them.

mod scratch;
mod transfer;
mod vet;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use gix::bstr::BString;

pub use self::scratch::ScratchRepository;
pub use self::transfer::{Parcel, Pushed, TransferOptions};
use super::keep::BACKUPS;
use super::{Location, Oid, Store, Transaction};
use crate::error::refuse;
use crate::format::text;
use crate::os::{self, disk};
use crate::state::{HeldLock, LocalFile, Lock, PRIVATE_DIR};

/// Under this, a ref for each remote holds its tip as of the last exchange.
pub(super) const SEEN: &str = "refs/atwz/seen/";

const ASK_AFTER: Duration = Duration::from_secs(1);
const GIVE_UP_AFTER: Duration = Duration::from_millis(1_700);

/// A repository to fetch from and push to.
#[derive(Clone, Debug)]
pub struct Remote {
    /// As git takes it: a remote's name, a URL or an absolute path.
    name: String,
    /// The same for every spelling of one repository.
    key: String,
}

impl Remote {
    /// The name as git takes it, which may hold a password.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without a URL's login.
    pub fn label(&self) -> String {
        match self.name.split_once("://") {
            Some((scheme, rest)) if scheme.starts_with("http") => {
                format!("{scheme}://{}", without_login(rest))
            }
            _ => self.name.clone(),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// A word that is the same for every spelling of this repository, and fit for a file's name.
    pub fn key(&self) -> &str {
        &self.key
    }

    fn seen_ref(&self) -> String {
        format!("{SEEN}{}", self.key)
    }
}

impl Store {
    /// The remote with this name, URL or path. A relative path starts at `dir`.
    pub fn remote(&self, name: &str, dir: &Path) -> Result<Remote> {
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            return Err(refuse(
                format!("{name:?} cannot be a remote"),
                "give a remote's name, a URL or a path",
            ));
        }
        let (name, url) = match self.config(&format!("remote.{name}.url")) {
            Some(url) => (name.to_owned(), local_path(self.location.worktree(), &url).unwrap_or(url)),
            None => {
                let url = local_path(dir, name).unwrap_or_else(|| name.to_owned());
                (url.clone(), url)
            }
        };
        Ok(Remote { name, key: text::short_id(&[&address(&url)]) })
    }

    /// Where pushes to `remote` go. If that is another repository, it is the one to compare with.
    pub fn push_target(&self, remote: Remote) -> Result<Remote> {
        let urls = self.repo.config_snapshot().strings(format!("remote.{}.pushurl", remote.name).as_str());
        let target = |url: &BString| self.remote(&url.to_string(), self.location.worktree());
        let mut targets = urls.unwrap_or_default().iter().map(target).collect::<Result<Vec<_>>>()?;
        let goes_elsewhere = !targets.is_empty() && !targets.iter().any(|target| target.is_same(&remote));
        Ok(if goes_elsewhere { targets.remove(0) } else { remote })
    }

    /// The remotes that git has a name for, `origin` first.
    pub fn named_remotes(&self) -> Result<Vec<Remote>> {
        let mut names: Vec<String> = self.repo.remote_names().iter().map(ToString::to_string).collect();
        names.sort_by_key(|name| name != "origin");
        names.iter().map(|name| self.remote(name, self.location.worktree())).collect()
    }

    /// The folder of a named remote that is on this machine.
    pub fn folder_of(&self, remote: &Remote) -> Option<PathBuf> {
        let url = self.config(&format!("remote.{}.url", remote.name))?;
        local_path(self.location.worktree(), &url).map(PathBuf::from)
    }

    /// Whether cloning left out branches of this remote, as `--depth` and `--single-branch` do.
    pub fn skips_branches_of(&self, remote: &Remote) -> bool {
        let refspecs = self.repo.config_snapshot().strings(format!("remote.{}.fetch", remote.name).as_str());
        !refspecs.unwrap_or_default().iter().any(|refspec| refspec.contains(&b'*'))
    }

    /// The branch as git itself last saw it on a named remote.
    pub fn tracked_tip(&self, remote: &Remote) -> Result<Option<Oid>> {
        self.tracking_ref(remote).map_or(Ok(None), |name| self.read_ref(&name))
    }

    fn tracking_ref(&self, remote: &Remote) -> Option<String> {
        self.is_named(remote).then(|| format!("refs/remotes/{}/{}", remote.name, self.branch))
    }

    fn is_named(&self, remote: &Remote) -> bool {
        self.config(&format!("remote.{}.url", remote.name)).is_some()
    }

    /// The remote's tip when we last took it in or moved it.
    pub fn seen(&self, remote: &Remote) -> Result<Option<Oid>> {
        self.read_ref(&remote.seen_ref())
    }

    pub fn set_seen(&self, remote: &Remote, tip: Oid) -> Result<()> {
        if self.seen(remote)? == Some(tip) { Ok(()) } else { self.set_ref(&remote.seen_ref(), tip) }
    }

    /// The refs in which this clone records a remote's branch: atwz's, and git's.
    pub fn refs_of(&self, remote: &Remote) -> Vec<String> {
        [remote.seen_ref()].into_iter().chain(self.tracking_ref(remote)).collect()
    }

    /// Keeps other exchanges out until dropped. Writers do not wait for it, so no agent waits for a network.
    ///
    /// Its holder may be waiting for a remote or a pre-push hook that hangs. So after a second it is
    /// [asked to give way](Store::is_exchange_wanted), which a background worker does, and before three
    /// have passed this fails.
    pub fn lock_exchange(&self) -> Result<HeldLock> {
        self.lock_within(Lock::Exchange, ASK_AFTER).or_else(|_| {
            let request = self.location.file(LocalFile::ExchangeWanted);
            let _ = fs::write(&request, "\n");
            let locked = self.lock_within(Lock::Exchange, GIVE_UP_AFTER);
            let _ = fs::remove_file(request);
            locked
        })
    }

    /// Whether a process is waiting for the lock on exchanges, and has been for a while.
    pub fn is_exchange_wanted(location: &Location) -> bool {
        // An older request was left by a kill.
        disk::age(&location.file(LocalFile::ExchangeWanted)).is_some_and(|age| age < GIVE_UP_AFTER)
    }
}

impl Transaction<'_> {
    /// Publishes the commits so far, and keeps them under a ref of their own, whose name it returns.
    pub fn back_up(&mut self) -> Result<Option<String>> {
        let Some(head) = self.head() else { return Ok(None) };
        self.publish()?;
        let name = format!("{BACKUPS}{}", head.short());
        self.set_ref(&name, head)?;
        Ok(Some(name))
    }
}

/// The repository that `url` names on this machine. A project outside git keeps its in `.atwz/`.
fn local_path(dir: &Path, url: &str) -> Option<String> {
    let path = os::real_path(&dir.join(url.strip_prefix("file://").unwrap_or(url))).ok()?;
    let private = Some(path.join(PRIVATE_DIR)).filter(|private| private.is_dir());
    Some(private.unwrap_or(path).to_str()?.to_owned())
}

/// What the spellings of a URL have in common: the host and the path.
fn address(url: &str) -> String {
    let url = url.trim_end_matches('/');
    if url.starts_with('/') {
        return url.trim_end_matches("/.git").to_owned();
    }
    let rest = url.split_once("://").map_or(url, |(_scheme, rest)| rest);
    without_login(rest).trim_end_matches(".git").replace(':', "/")
}

fn without_login(host_and_path: &str) -> &str {
    let authority = host_and_path.split('/').next().unwrap_or_default();
    authority.rfind('@').map_or(host_and_path, |at| &host_and_path[at + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_one_repository_share_an_address() {
        for url in
            ["git@example.com:a/b.git", "ssh://git@example.com/a/b", "https://u:p@example.com/a/b.git/"]
        {
            assert_eq!(address(url), "example.com/a/b");
        }
        assert_ne!(address("/srv/shop"), address("/srv/shop.git"));
    }
}

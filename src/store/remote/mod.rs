//! Other repositories that hold the branch, and what this one remembers of them.

mod connection;
mod scratch;

pub mod vet;

use std::path::{Path, PathBuf};

use anyhow::Result;
use gix::bstr::BString;

pub use self::connection::{Connection, TransferOptions};
pub use self::scratch::ScratchRepository;
use super::keep::SEEN;
use super::{Oid, Store};
use crate::error::refuse;
use crate::format::text;
use crate::os;
use crate::state::PRIVATE_DIR;

/// A repository to fetch from and push to, which git need not have a name for.
///
/// Nothing here uses the network: that is for a [`Connection`].
#[derive(Clone, Debug)]
pub struct Remote {
    /// As git takes it: a remote's name, a URL or an absolute path.
    name: String,
    /// The same for every spelling of one repository.
    key: String,
    /// Where git notes its branch, if git has a name for it.
    tracking_ref: Option<String>,
}

impl Remote {
    /// The remote with this name, URL or path. A relative path starts at `dir`.
    pub fn parse(store: &Store, name: &str, dir: &Path) -> Result<Self> {
        if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
            return Err(refuse(
                format!("{name:?} cannot be a remote"),
                "give a remote's name, a URL or a path",
            ));
        }
        let key = |url: &str| text::short_id(&[&address(url)]);
        let Some(url) = store.config(&format!("remote.{name}.url")) else {
            let url = local_path(dir, name).unwrap_or_else(|| name.to_owned());
            return Ok(Self { key: key(&url), name: url, tracking_ref: None });
        };
        Ok(Self {
            name: name.to_owned(),
            key: key(&local_path(store.location.worktree(), &url).unwrap_or(url)),
            tracking_ref: Some(format!("refs/remotes/{name}/{}", store.branch)),
        })
    }

    /// The remote whose [name](Self::name) was kept in a setting or a file.
    pub fn remembered(store: &Store, name: &str) -> Result<Self> {
        Self::parse(store, name, store.location.project_root())
    }

    /// Whether it is one that `git remote` lists.
    pub fn is_named(&self) -> bool {
        self.tracking_ref.is_some()
    }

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

    /// Where pushes to it go. If that is another repository, it is the one to compare with.
    pub fn push_target(self, store: &Store) -> Result<Self> {
        let target = |url: &BString| Self::parse(store, &url.to_string(), store.location.worktree());
        let mut targets = self.setting(store, "pushurl").iter().map(target).collect::<Result<Vec<_>>>()?;
        let goes_elsewhere = !targets.is_empty() && !targets.iter().any(|target| target.is_same(&self));
        Ok(if goes_elsewhere { targets.remove(0) } else { self })
    }

    /// Whether cloning left out some of its branches, as `--depth` and `--single-branch` do.
    pub fn has_skipped_branches(&self, store: &Store) -> bool {
        !self.setting(store, "fetch").iter().any(|refspec| refspec.contains(&b'*'))
    }

    /// Its branch as git itself last saw it.
    pub fn tracked_tip(&self, store: &Store) -> Result<Option<Oid>> {
        self.tracking_ref.as_ref().map_or(Ok(None), |name| store.read_ref(name))
    }

    /// Its branch when atwz last took that in or moved it.
    pub fn seen(&self, store: &Store) -> Result<Option<Oid>> {
        store.read_ref(&self.seen_ref())
    }

    pub fn set_seen(&self, store: &Store, tip: Oid) -> Result<()> {
        if self.seen(store)? == Some(tip) { Ok(()) } else { store.set_ref(&self.seen_ref(), tip) }
    }

    /// The refs in which this clone records its branch: atwz's, and git's.
    pub fn refs(&self) -> Vec<String> {
        [self.seen_ref()].into_iter().chain(self.tracking_ref.clone()).collect()
    }

    pub fn seen_ref(&self) -> String {
        format!("{SEEN}{}", self.key)
    }

    fn setting(&self, store: &Store, key: &str) -> Vec<BString> {
        let values = store.repo.config_snapshot().strings(format!("remote.{}.{key}", self.name).as_str());
        values.unwrap_or_default()
    }
}

impl Store {
    /// The remotes that git has a name for, `origin` first.
    pub fn named_remotes(&self) -> Result<Vec<Remote>> {
        let mut names: Vec<String> = self.repo.remote_names().iter().map(ToString::to_string).collect();
        names.sort_by_key(|name| name != "origin");
        names.iter().map(|name| Remote::parse(self, name, self.location.worktree())).collect()
    }

    /// The folder of a named remote that is on this machine.
    pub fn folder_of(&self, remote: &Remote) -> Option<PathBuf> {
        let url = self.config(&format!("remote.{}.url", remote.name))?;
        local_path(self.location.worktree(), &url).map(PathBuf::from)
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

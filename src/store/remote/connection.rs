//! Fetching and pushing, with the user's own `git`, so that their logins, URL rewrites and hooks apply.
//!
//! A fetch writes no ref, so killing one strands no lock, and nothing points at content before it is vetted.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use anyhow::Result;

use super::Remote;
use crate::error::refuse;
use crate::store::repository::git::{FETCH, Git};
use crate::store::{Oid, Store};

/// Deep enough for any history. git takes the next number to mean every branch, the code's included.
const WHOLE_BRANCH: &str = "--depth=2147483646";

const WHOLE_AND_NO_REFS: [&str; 3] = ["--no-prune", "--no-filter", "--refmap="];

/// How git behaves while it talks to a remote. By default nobody is at a terminal, and it waits for ever.
#[derive(Clone, Copy, Default)]
pub struct TransferOptions {
    pub may_prompt: bool,
    pub shows_progress: bool,
    /// How long the remote may take to answer, and then to transfer, where nobody could interrupt it.
    pub patience: Option<(Duration, Duration)>,
}

impl TransferOptions {
    /// For a command that fetches on its own account: a remote gets three seconds to answer, and this many to send.
    pub fn unattended(transfer: u64) -> Self {
        Self { patience: Some((Duration::from_secs(3), Duration::from_secs(transfer))), ..Self::default() }
    }

    /// Whether somebody asked for the transfer, and waits for it.
    pub fn is_asked_for(self) -> bool {
        self.patience.is_none()
    }
}

/// Why git, which did run, moved no ref.
pub struct PushFailure {
    pub error: anyhow::Error,
    /// Whether the remote answered, and said no. That may be only because another push held its branch.
    pub is_declined: bool,
}

type Pushed = Result<(), PushFailure>;

/// One remote, and the way to reach it. Each call runs `git`, so nothing stays open in between.
#[derive(Clone)]
pub struct Connection<'s> {
    pub store: &'s Store,
    pub remote: Remote,
    pub options: TransferOptions,
    /// The repository whose objects travel, if it is not the store's.
    scratch_dir: Option<PathBuf>,
}

impl<'s> Connection<'s> {
    pub fn new(store: &'s Store, remote: Remote, options: TransferOptions) -> Self {
        Self { store, remote, options, scratch_dir: None }
    }

    /// The same remote, for a scratch repository that borrows the store's git configuration.
    pub(super) fn for_scratch(&self, dir: &Path) -> Self {
        let options = TransferOptions { shows_progress: false, ..self.options };
        Self { options, scratch_dir: Some(dir.to_owned()), ..self.clone() }
    }

    /// Asks the remote where its branch is.
    pub fn tip(&self) -> Result<Option<Oid>> {
        let Some(tip) = self.find(&self.store.branch_ref())? else { return Ok(None) };
        let (theirs, ours) = (tip.0.kind(), self.store.repo.object_hash());
        if theirs != ours {
            return Err(refuse(
                format!(
                    "{} names its objects with {theirs} and this repository with {ours}",
                    self.remote.label()
                ),
                "git cannot exchange between the two: use a remote with this repository's object format",
            ));
        }
        Ok(Some(tip))
    }

    /// Asks the remote where one ref is, given its full name.
    pub fn find(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.refs(&[name])?.into_iter().find(|(_, listed)| listed == name).map(|(commit, _)| commit))
    }

    /// The remote's refs that match any of the patterns.
    pub fn refs(&self, patterns: &[&str]) -> Result<Vec<(Oid, String)>> {
        let patience = self.options.patience.map(|(answer, _)| (answer, answer));
        let options = TransferOptions { shows_progress: false, patience, ..self.options };
        let output = Self { options, ..self.clone() }.run(self.git(&["ls-remote"]), patterns)?;
        if !output.status.success() {
            return Err(self.failure("reach", &output));
        }
        let listing = String::from_utf8_lossy(&output.stdout);
        let refs = listing.lines().filter_map(|line| line.split_once('\t'));
        refs.map(|(id, name)| Ok((id.parse()?, name.to_owned()))).collect()
    }

    /// Fetches what these refs or commits of the remote need, and sets none here.
    pub fn fetch_refs(&self, names: &[&str]) -> Result<()> {
        self.fetch(self.git(&FETCH).without_hooks(self.store), names)
    }

    /// Brings the remote's branch, whose tip is `tip`, into the repository with all its history and files.
    pub fn fetch_branch(&self, tip: Oid) -> Result<()> {
        let store = self.store;
        let known = Vec::from_iter(store.tip()?.into_iter().chain(self.remote.seen(store)?));
        if known.contains(&tip) {
            return Ok(());
        }
        // Offering only the zone's commits keeps a long code history out of the negotiation.
        let git = self
            .git(&FETCH)
            .settings(known.is_empty().then_some("fetch.negotiationAlgorithm=noop"))
            .args(known.iter().map(|commit| format!("--negotiation-tip={commit}")))
            .args(store.is_history_cut()?.then_some(WHOLE_BRANCH));
        self.fetch(git, &[&store.branch_ref()])?;
        if store.has_commit(tip) && store.fetch_all_of(tip)? {
            return Ok(());
        }
        Err(refuse(
            format!(
                "{} did not send the whole branch: it is shallow, or was rewritten just now",
                self.remote.label()
            ),
            "run the command again, or pull from a complete copy",
        ))
    }

    /// Moves the remote's branch to `tip`. That must descend from where it is, or else it must be at `lease`.
    /// `verify` says whether git runs the pre-push hook.
    pub fn push_branch(&self, tip: Oid, lease: Option<Oid>, verify: bool) -> Result<Pushed> {
        let branch = self.store.branch_ref();
        let lease = lease.map(|old| format!("--force-with-lease={branch}:{old}"));
        let git = self.git(&["push"]).args(lease).args((!verify).then_some("--no-verify"));
        self.push(git, &[format!("{tip}:{branch}")])
    }

    /// Moves each ref from its first commit to its second. `None` stands for no ref.
    /// A ref that is not where it was expected stays where it is.
    pub fn push_refs(&self, moves: &[(String, Option<Oid>, Option<Oid>)]) -> Result<Pushed> {
        let hex = |commit: &Option<Oid>| commit.map(|commit| commit.to_string()).unwrap_or_default();
        let leases = moves.iter().map(|(name, from, _)| format!("--force-with-lease={name}:{}", hex(from)));
        let refspecs: Vec<String> = moves.iter().map(|(name, _, to)| format!("{}:{name}", hex(to))).collect();
        self.push(self.git(&["push", "--no-verify"]).without_hooks(self.store).args(leases), &refspecs)
    }

    fn fetch(&self, git: Git, names: &[&str]) -> Result<()> {
        let output = self.run(git.args(WHOLE_AND_NO_REFS).syncing_objects(), names)?;
        if output.status.success() { Ok(()) } else { Err(self.failure("fetch from", &output)) }
    }

    fn push(&self, git: Git, refspecs: &[String]) -> Result<Pushed> {
        let no_mirror = self.remote.is_named().then(|| format!("remote.{}.mirror=false", self.remote.name));
        let git =
            git.settings(no_mirror).args(["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]);
        let output = self.run(git, refspecs)?;
        if output.status.success() {
            return Ok(Ok(()));
        }
        let error = self.failure("push to", &output);
        let is_declined = output.stdout.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"!\t"));
        Ok(Err(PushFailure { error, is_declined }))
    }

    fn git(&self, args: &[&str]) -> Git {
        let Some(dir) = &self.scratch_dir else { return self.store.git(args) };
        let mut include = OsString::from("include.path=");
        include.push(self.store.location.common_dir().join("config"));
        let git = Git::new(self.store.location.worktree(), args).in_repository(dir).settings([include]);
        // The files are encrypted, so git would look for deltas and compress them in vain.
        git.settings(["pack.window=0", "core.compression=0"])
    }

    fn run(&self, mut git: Git, refspecs: &[impl AsRef<str>]) -> Result<Output> {
        // Left alone, git waits for ever on an HTTP connection that has gone silent.
        if self.store.config("http.lowSpeedTime").is_none() {
            git = git.settings(["http.lowSpeedLimit=1", "http.lowSpeedTime=120"]);
        }
        if !self.options.may_prompt {
            git = git.without_terminal(self.options.patience.map(|(_, transfer)| transfer));
        }
        if self.options.shows_progress {
            git = git.show_progress();
        }
        git.args(["--", &self.remote.name]).args(refspecs.iter().map(AsRef::as_ref)).output()
    }

    fn failure(&self, verb: &str, output: &Output) -> anyhow::Error {
        let remote = &self.remote;
        let (stderr, stdout) =
            (String::from_utf8_lossy(&output.stderr), String::from_utf8_lossy(&output.stdout));
        // `push --porcelain` gives its verdict on the line of the ref, and hooks may print anywhere.
        let verdicts = stdout.lines().filter(|line| !line.starts_with("To ") && *line != "Done");
        let verdicts = verdicts.map(|line| line.rsplit('\t').next().unwrap_or(line));
        let said = verdicts.chain(stderr.lines()).filter(|line| !line.trim().is_empty());
        let said: String = said.map(|line| format!("\n  {}", line.trim_end())).collect();
        let said = said.replace(&remote.name, &remote.label());
        refuse(
            format!("cannot {verb} {}:{}", remote.label(), self.store.redactor().text(&said))
                .trim_end_matches(':'),
            "your work is safe on this machine; mend what git reports, then run the command again",
        )
    }
}

impl Store {
    /// Whether all the history and files of `tip` are here, in what may be a shallow or partial clone.
    pub fn has_all_of(&self, tip: Oid) -> Result<bool> {
        Ok(!self.is_history_cut()? && (self.promisor().is_none() || self.missing_from(tip)?.is_empty()))
    }

    /// A partial clone may have had commits already, without their trees or files. Returns whether all came.
    fn fetch_all_of(&self, tip: Oid) -> Result<bool> {
        let (mut before, mut missing) = (Vec::new(), self.missing_from(tip)?);
        while !missing.is_empty() && missing != before {
            self.fetch_objects(missing.iter().copied())?;
            before = std::mem::replace(&mut missing, self.missing_from(tip)?);
        }
        Ok(missing.is_empty())
    }

    /// What `tip` needs beyond the branch, and this repository lacks.
    fn missing_from(&self, tip: Oid) -> Result<Vec<Oid>> {
        self.missing_objects([tip.to_string()].into_iter().chain(self.tip()?.map(|ours| format!("^{ours}"))))
    }

    /// Whether a shallow clone or fetch left out the start of a zone's history.
    fn is_history_cut(&self) -> Result<bool> {
        for commit in self.shallow_edge()? {
            if self.has_commit(commit) && self.is_zone(commit)? && !self.commit(commit)?.parents.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

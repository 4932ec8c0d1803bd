//! Fetching and pushing, with the user's own `git`, so that their logins, URL rewrites and hooks apply.
//!
//! A fetch writes no ref, so killing one strands no lock, and nothing points at content before it is vetted.

use std::fs;
use std::process::Output;
use std::time::Duration;

use anyhow::Result;

use super::Remote;
use crate::error::refuse;
use crate::store::repository::git::{Git, NO_HOOKS};
use crate::store::{Oid, Store};

/// Deep enough for any history. git takes the next number to mean every branch, the code's included.
const WHOLE_BRANCH: &str = "--depth=2147483646";

pub(super) const FETCH: [&str; 7] = [
    "fetch",
    "--no-tags",
    "--no-prune",
    "--no-filter",
    "--no-write-fetch-head",
    "--refmap=",
    "--recurse-submodules=no",
];

/// What a person at a terminal can do for a transfer. By default there is nobody.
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

    pub(super) fn run(self, mut git: Git) -> Result<Output> {
        if !self.may_prompt {
            git = git.without_terminal(self.patience.map(|(_, transfer)| transfer));
        }
        if self.shows_progress {
            git = git.show_progress();
        }
        git.output()
    }
}

/// What one push sends.
pub struct Parcel {
    /// The branch's new tip.
    pub tip: Oid,
    /// The tip that it may replace, though it does not descend from that.
    pub lease: Option<Oid>,
    /// Whether git runs the pre-push hook.
    pub verify: bool,
}

pub enum Pushed {
    Accepted,
    /// The remote answered, and said no. That may be only because another push held its branch.
    Declined(anyhow::Error),
    Failed(anyhow::Error),
}

impl Store {
    /// Asks the remote where its branch is.
    pub fn remote_tip(&self, remote: &Remote, options: TransferOptions) -> Result<Option<Oid>> {
        let branch = self.branch_ref();
        let refs = self.remote_refs(remote, &[&branch], options)?;
        let Some((tip, _)) = refs.into_iter().find(|(_, name)| *name == branch) else { return Ok(None) };
        if tip.0.kind() != self.repo.object_hash() {
            let (theirs, ours) = (tip.0.kind(), self.repo.object_hash());
            return Err(refuse(
                format!("{} names its objects with {theirs} and this repository with {ours}", remote.label()),
                "git cannot exchange between the two: use a remote with this repository's object format",
            ));
        }
        Ok(Some(tip))
    }

    /// The remote's refs that match any of the patterns.
    pub fn remote_refs(
        &self,
        remote: &Remote,
        patterns: &[&str],
        options: TransferOptions,
    ) -> Result<Vec<(Oid, String)>> {
        let patience = options.patience.map(|(answer, _)| (answer, answer));
        let output = self.connect(
            &["ls-remote"],
            remote,
            patterns,
            TransferOptions { shows_progress: false, patience, ..options },
        )?;
        if !output.status.success() {
            return Err(self.failure("reach", remote, &output));
        }
        let listing = String::from_utf8_lossy(&output.stdout);
        listing
            .lines()
            .filter_map(|line| line.split_once('\t'))
            .map(|(id, name)| Ok((id.parse()?, name.to_owned())))
            .collect()
    }

    /// Fetches what these refs or commits of the remote need, and sets none here.
    pub fn fetch_refs(&self, remote: &Remote, names: &[&str], options: TransferOptions) -> Result<()> {
        let output = self.connect(&[&NO_HOOKS[..], &FETCH].concat(), remote, names, options)?;
        if output.status.success() { Ok(()) } else { Err(self.failure("fetch from", remote, &output)) }
    }

    /// Fetches the branch, with all its history and files. Returns whether `tip` is now here, whole.
    pub fn fetch(&self, remote: &Remote, tip: Oid, options: TransferOptions) -> Result<bool> {
        // Offering only the zone's commits keeps a long code history out of the negotiation.
        let known = [self.tip()?, self.seen(remote)?].into_iter().flatten();
        let known: Vec<String> = known.map(|commit| format!("--negotiation-tip={commit}")).collect();
        let mut args =
            if known.is_empty() { vec!["-c", "fetch.negotiationAlgorithm=noop"] } else { Vec::new() };
        args.extend(FETCH);
        args.extend(known.iter().map(String::as_str));
        args.extend(self.is_history_cut()?.then_some(WHOLE_BRANCH));
        let output = self.connect(&args, remote, &[&self.branch_ref()], options)?;
        if !output.status.success() {
            return Err(self.failure("fetch from", remote, &output));
        }
        if !self.has_commit(tip) {
            return Ok(false);
        }
        // A partial clone may have had these commits already, without their trees or files.
        let mut missing = self.missing_objects(tip)?;
        while !missing.is_empty() {
            self.fetch_objects(missing.iter().copied())?;
            let before = std::mem::replace(&mut missing, self.missing_objects(tip)?);
            if missing == before {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether all the history and files of `tip` are here, in what may be a shallow or partial clone.
    pub fn has_all_of(&self, tip: Oid) -> Result<bool> {
        Ok(!self.is_history_cut()? && (self.promisor().is_none() || self.missing_objects(tip)?.is_empty()))
    }

    /// Sends a parcel, and no other ref. It replaces what is there only under a lease.
    pub fn push(&self, remote: &Remote, parcel: &Parcel, options: TransferOptions) -> Result<Pushed> {
        let no_mirror = format!("remote.{}.mirror=false", remote.name);
        let mut args = if self.is_named(remote) { vec!["-c", &no_mirror] } else { Vec::new() };
        args.extend(["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"]);
        args.extend((!parcel.verify).then_some("--no-verify"));
        let lease = parcel.lease.map(|tip| format!("--force-with-lease={}:{tip}", self.branch_ref()));
        args.extend(lease.as_deref());
        let refspec = format!("{}:{}", parcel.tip, self.branch_ref());
        let output = self.connect(&args, remote, &[&refspec], options)?;
        Ok(self.verdict(remote, &output))
    }

    /// What the output of `git push --porcelain` means.
    pub(super) fn verdict(&self, remote: &Remote, output: &Output) -> Pushed {
        if output.status.success() {
            return Pushed::Accepted;
        }
        let error = self.failure("push to", remote, output);
        let declined = output.stdout.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"!\t"));
        if declined { Pushed::Declined(error) } else { Pushed::Failed(error) }
    }

    fn connect(
        &self,
        args: &[&str],
        remote: &Remote,
        refspecs: &[&str],
        options: TransferOptions,
    ) -> Result<Output> {
        options.run(self.git(self.transfer_words(args, remote, refspecs)))
    }

    pub(super) fn transfer_words<'a>(
        &self,
        args: &[&'a str],
        remote: &'a Remote,
        refspecs: &[&'a str],
    ) -> Vec<&'a str> {
        // Left alone, git waits for ever on an HTTP connection that has gone silent.
        let patience: &[&str] = match self.config("http.lowSpeedTime") {
            Some(_) => &[],
            None => &["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120"],
        };
        [patience, args, &["--", &remote.name], refspecs].concat()
    }

    pub(super) fn failure(&self, verb: &str, remote: &Remote, output: &Output) -> anyhow::Error {
        let (stderr, stdout) =
            (String::from_utf8_lossy(&output.stderr), String::from_utf8_lossy(&output.stdout));
        // `push --porcelain` gives its verdict on the line of the ref, and hooks may print anywhere.
        let verdicts = stdout.lines().filter(|line| !line.starts_with("To ") && *line != "Done");
        let verdicts = verdicts.map(|line| line.rsplit('\t').next().unwrap_or(line));
        let said = verdicts.chain(stderr.lines()).filter(|line| !line.trim().is_empty());
        let said: String = said.map(|line| format!("\n  {}", line.trim_end())).collect();
        let said = said.replace(&remote.name, &remote.label());
        refuse(
            format!("cannot {verb} {}:{}", remote.label(), self.redactor().text(&said)).trim_end_matches(':'),
            "your work is safe on this machine; mend what git reports, then run the command again",
        )
    }

    /// What `tip` needs beyond the branch, and this repository lacks.
    fn missing_objects(&self, tip: Oid) -> Result<Vec<Oid>> {
        let mut args = ["rev-list", "--objects", "--quiet", "--missing=print"].map(String::from).to_vec();
        args.push(tip.to_string());
        args.extend(self.tip()?.map(|ours| format!("^{ours}")));
        let listing = self.git(args).run()?;
        listing.lines().filter_map(|line| line.strip_prefix('?')).map(str::parse).collect()
    }

    /// Whether a shallow clone or fetch left out the start of a zone's history.
    fn is_history_cut(&self) -> Result<bool> {
        let boundary = fs::read_to_string(self.location.common_dir().join("shallow")).unwrap_or_default();
        for commit in boundary.lines().filter_map(|line| line.parse().ok()) {
            if self.has_commit(commit) && self.is_zone(commit)? && !self.commit(commit)?.parents.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

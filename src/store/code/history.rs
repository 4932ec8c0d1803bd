//! Questions about the code's history, which git answers.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use crate::store::{Oid, Repository, Store};

/// Where a line first stood, by `git blame`.
pub struct LineSource {
    pub commit: Oid,
    /// The file's name, and the line's number, in that commit.
    pub path: String,
    pub number: usize,
}

impl Store {
    /// The last `most` commits that the code's branches gained in a period, newest first, without merges.
    pub fn code_during(&self, seconds: RangeInclusive<i64>, most: usize) -> Result<Vec<Oid>> {
        if self.code_head().is_none() {
            return Ok(Vec::new());
        }
        let (since, until) =
            (format!("--max-age={}", seconds.start().max(&0)), format!("--min-age={}", seconds.end()));
        let (most, zone) = (format!("--max-count={most}"), format!("--exclude={}", self.branch()));
        let args = ["rev-list", "--no-merges", &since, &until, &most, &zone, "--branches", "--"];
        self.code_git(&args).run()?.lines().map(str::parse).collect()
    }
}

impl Repository {
    /// The commit that a branch, a tag, a hash or an expression such as `HEAD~2` names.
    pub fn code_revision(&self, name: &str) -> Result<Option<Oid>> {
        if name.starts_with(['-', '^']) {
            return Ok(None);
        }
        self.code_git(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]).object_id()
    }

    /// The commits of `from..to` that are not merges, newest first.
    pub fn code_between(&self, from: Oid, to: Oid) -> Result<Vec<Oid>> {
        let range = format!("{from}..{to}");
        self.code_git(&["rev-list", "--no-merges", "--topo-order", &range, "--"])
            .run()?
            .lines()
            .map(str::parse)
            .collect()
    }

    /// The source of a line of a tracked file, as it is in the worktree. `None` if it is not committed.
    pub fn code_blame(&self, path: &str, number: usize) -> Result<Option<LineSource>> {
        let lines = format!("-L{number},{number}");
        let run = |ignoring: &[&str]| {
            let blame = self.code_git(&["blame", "--porcelain", "--no-textconv", "-w", "-M", &lines]);
            blame.settings(["core.quotePath=false"]).args(ignoring).args(["--", path]).run()
        };
        // People set `blame.ignoreRevsFile` for all their repositories, and git fails where that file is missing.
        let blame = run(&[]).or_else(|_| run(&["--no-ignore-revs-file"]))?;
        let mut words = blame.split(' ');
        let (id, number) = words.next().zip(words.next()).context("`git blame` said nothing")?;
        if id.bytes().all(|digit| digit == b'0') {
            return Ok(None);
        }
        let named = blame.lines().find_map(|line| line.strip_prefix("filename "));
        let path = named.filter(|name| !name.starts_with('"')).unwrap_or(path).to_owned();
        Ok(Some(LineSource { commit: id.parse()?, path, number: number.parse()? }))
    }

    /// The author's date of the last commit up to `head` that changed a file, unless that was before `since`.
    pub fn code_changed_at(&self, head: Oid, path: &str, since: i64) -> Result<Option<i64>> {
        let (head, since) = (head.to_string(), format!("--max-age={}", since.max(0)));
        let args = ["--literal-pathspecs", "rev-list", "-1", &since, &head, "--", path];
        let last = self.code_git(&args).run()?;
        last.lines().next().map(|id| Ok(self.commit(id.parse()?)?.time.timestamp())).transpose()
    }
}

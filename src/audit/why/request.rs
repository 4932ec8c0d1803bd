//! From code to what lies behind it.

use std::fs;
use std::path::{Component, Path};

use anyhow::Result;
use serde::Serialize;

use crate::audit::{History, Review, TracedFile};
use crate::caller::{Caller, joined};
use crate::error::ErrorKind;
use crate::os;
use crate::store::{Oid, Store};

/// As many hex digits as this are a commit's id, and no name of a file that is gone.
const SHORTEST_HASH: usize = 7;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Explanation {
    File(Box<TracedFile>),
    Commit(Review),
    Range(Review),
}

/// `subject` is `FILE`, `FILE:LINE`, `COMMIT` or `A..B`. A file that exists comes before a revision of that name.
pub fn why(caller: &Caller, subject: &str, limit: usize) -> Result<Explanation> {
    let zone = caller.zone()?;
    let (store, root) = (zone.store(), zone.store().location().worktree());
    let (typed, line) = with_line(subject);
    let exists = [caller.dir(), root].iter().any(|dir| dir.join(typed).exists());
    if !exists && line.is_none() {
        if let Some(commits) = range(store, typed)? {
            return History::of(caller, &zone)?.review(&commits).map(Explanation::Range);
        }
        if let Some(id) = revision(store, typed)? {
            let history = History::of(caller, &zone)?;
            return match store.commit(id)?.parents[..] {
                [first, _, ..] => history.review(&store.code_between(first, id)?).map(Explanation::Range),
                _ => history.review(&[id]).map(Explanation::Commit),
            };
        }
        if typed.len() >= SHORTEST_HASH && typed.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(no_commit(typed));
        }
    }

    let (file, history) = (from_root(typed, caller.dir(), root)?, History::of(caller, &zone)?);
    let mut why = history.why(&file, limit)?;
    if let Some(number) = line {
        let content = fs::read(root.join(&file)).unwrap_or_default();
        why.line = history.why_line(&file, &content, number, caller.now())?;
        if why.line.is_none() {
            zone.notice(format!("{file} has no line {number}, so this is about the whole file"));
        }
    }
    Ok(Explanation::File(why.into()))
}

/// Editors and compilers write `file:line` and `file:line:column`.
fn with_line(subject: &str) -> (&str, Option<usize>) {
    let number = |(at, _)| {
        let digits = subject[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
        (!digits.is_empty()).then(|| (&subject[..at], Some(digits.parse().unwrap_or(usize::MAX))))
    };
    subject.match_indices(':').find_map(number).unwrap_or((subject, None))
}

/// The commits of `A..B`, where an end that is left out is HEAD. A pull request has the same for `A...B`.
pub fn range(store: &Store, typed: &str) -> Result<Option<Vec<Oid>>> {
    let is_path =
        Path::new(typed).components().any(|part| part == Component::ParentDir) || typed.contains("[..");
    let Some((from, to)) = typed.split_once("...").or(typed.split_once("..")).filter(|_| !is_path) else {
        return Ok(None);
    };
    let end = |name: &str| {
        revision(store, if name.is_empty() { "HEAD" } else { name })?.ok_or_else(|| no_commit(name))
    };
    store.code_between(end(from)?, end(to)?).map(Some)
}

fn revision(store: &Store, name: &str) -> Result<Option<Oid>> {
    match store.code_revision(name)? {
        Some(commit) if store.is_zone(commit)? => Err(ErrorKind::Invalid.refuse(
            format!("{name} is a commit of the zone, and not of the code"),
            format!("run `atwz show {}`", commit.short()),
        )),
        commit => Ok(commit),
    }
}

fn no_commit(name: &str) -> anyhow::Error {
    ErrorKind::NotFound.refuse(
        format!("the code has no commit {name:?}"),
        "`git log --oneline` lists its commits, and `git fetch` brings in those of others",
    )
}

/// Agents name files from the project's root, wherever the user stands.
fn from_root(typed: &str, dir: &Path, root: &Path) -> Result<String> {
    let base = if !dir.join(typed).exists() && root.join(typed).exists() { root } else { dir };
    let path = joined(base, typed);
    let resolved = os::real_path(&path).unwrap_or_default();
    let file = path.strip_prefix(root).or(resolved.strip_prefix(root)).unwrap_or(&path).to_string_lossy();
    if file.trim_matches('/').is_empty() {
        return Err(ErrorKind::Invalid.refuse(
            "name a file or a folder in the project",
            "for all decisions, run `atwz log --decisions`",
        ));
    }
    Ok(file.replace(std::path::MAIN_SEPARATOR, "/"))
}

//! The `git` program, which fetches and pushes for us.

use super::check::Check;
use crate::store::git_release;

/// The first release whose `fetch` has `--no-write-fetch-head`.
const OLDEST: (u32, u32) = (2, 29);

pub fn check(check: &mut Check) {
    let remedy = format!("install git {}.{} or later", OLDEST.0, OLDEST.1);
    match git_release() {
        None => check.warning("git is not on PATH, so nothing can be pushed, pulled or packed", remedy),
        Some((major, minor)) if (major, minor) < OLDEST => {
            check.problem(
                format!("git {major}.{minor} is too old to pull, sync or restore code with"),
                remedy,
            );
        }
        Some(_) => {}
    }
}

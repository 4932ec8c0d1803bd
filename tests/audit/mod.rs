//! `log`, `diff`, `blame`, `show`, `search` and `why`, through the real binary, with git as the oracle.

mod blame;
mod diff;
mod index;
mod lines;
mod log;
mod past;
mod play;
mod property;
mod random;
mod review;
mod search;
mod sessions;
mod why;

use serde_json::Value;

/// One field of each object in a JSON list.
#[track_caller]
fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| item[field].as_str().unwrap_or_default().to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}

/// The commit of each line, according to git.
fn git_blame(sandbox: &crate::sandbox::Sandbox, path: &str) -> Vec<String> {
    let blame = sandbox.git(&format!("blame --root -l -s atwz -- {path}"));
    blame.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

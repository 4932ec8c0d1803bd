//! Where the client keeps transcripts: `<profile>/projects/<folder, encoded>/<session>.jsonl`.

use std::path::{Path, PathBuf};

use super::records::Record;
use crate::clients::jsonl::Records;
use crate::format::Time;
use crate::recorder::client::{Position, Transcript};
use crate::recorder::files;

/// The client shortens a longer name, and adds a hash.
const LONGEST_NAME: usize = 200;

/// The first message comes after a few lines of bookkeeping.
const PREAMBLE: usize = 200;

/// The first records of a transcript.
pub fn opening(path: &Path) -> impl Iterator<Item = Record> {
    let mut records = Records::open(path, Position::default()).ok();
    std::iter::from_fn(move || records.as_mut()?.next().ok()?).take(PREAMBLE)
}

/// Where a transcript is now. The client takes it along when the session changes its folder.
pub fn follow(path: &Path) -> PathBuf {
    let moved = || {
        let project = path.ancestors().find(|dir| dir.parent().is_some_and(|it| it.ends_with("projects")))?;
        let rest = path.strip_prefix(project).ok()?;
        children(project.parent()?).map(|other| other.join(rest)).find(|file| file.is_file())
    };
    (!path.exists()).then(moved).flatten().unwrap_or_else(|| path.to_owned())
}

pub fn of_subagent(parent: &Path, agent: &str) -> PathBuf {
    subagents(parent).join(format!("agent-{}.jsonl", agent.replace(['/', '\\'], "")))
}

/// Those of the unnamed subagents that were at work from `since` on.
pub fn of_subagents_since(parent: &Path, since: Option<Time>) -> Vec<PathBuf> {
    let is_unnamed = |file: &PathBuf| stem(file).is_some_and(|stem| stem.matches('-').count() == 1);
    let is_recent = |file: &PathBuf| {
        let modified = file.metadata().and_then(|file| file.modified());
        modified.is_ok_and(|modified| since.is_none_or(|since| modified >= since.into()))
    };
    children(&subagents(parent)).filter(is_unnamed).filter(is_recent).collect()
}

/// A teammate's subagents are its neighbours.
fn subagents(parent: &Path) -> PathBuf {
    match parent.parent() {
        Some(dir) if dir.ends_with("subagents") => dir.to_owned(),
        _ => parent.with_extension("").join("subagents"),
    }
}

/// The sessions that ran in one of the worktrees `tops`.
pub fn of_project(profile: &Path, tops: &[PathBuf]) -> Vec<Transcript> {
    let names: Vec<String> = tops.iter().map(|top| encoded(top)).collect();

    let mut found = Vec::new();
    for folder in children(&profile.join("projects")) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !names.iter().any(|ours| name.starts_with(ours)) {
            continue;
        }
        for path in children(&folder) {
            let Some(session) = stem(&path).filter(|stem| !stem.starts_with("agent-")) else { continue };
            // Many folders have one name, so a session that began in one of that name says which.
            let belongs = match opening(&path).find_map(|record| record.cwd).map(PathBuf::from) {
                Some(cwd) if files::is_in(tops, &cwd) => true,
                cwd => names.contains(&name) && cwd.is_none_or(|cwd| encoded(&cwd) != name),
            };
            found.extend(belongs.then(|| Transcript { session: session.into(), path: path.clone() }));
        }
    }
    found
}

fn encoded(folder: &Path) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    folder.to_string_lossy().encode_utf16().map(plain).take(LONGEST_NAME).collect()
}

fn stem(transcript: &Path) -> Option<&str> {
    let stem = transcript.file_name()?.to_str()?.strip_suffix(".jsonl")?;
    stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)).then_some(stem)
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files::children(folder).into_iter()
}

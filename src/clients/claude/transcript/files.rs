//! Where the client keeps transcripts: `<profile>/projects/<folder, encoded>/<session>.jsonl`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::records::{Record, RecordKind};
use crate::clients::jsonl::Records;
use crate::format::{Time, time};
use crate::recorder::client::{Header, Position, Search};
use crate::recorder::files;

/// The client shortens a longer name, and adds a hash.
const LONGEST_NAME: usize = 200;

/// The first message comes after a few lines of bookkeeping.
const PREAMBLE: usize = 200;

/// How far back to look for a record with a time, in bytes.
const LOOKBACK: u64 = 1 << 17;

/// The first records of a transcript.
pub fn opening(path: &Path) -> impl Iterator<Item = Record> {
    let mut records = Records::open(path, Position::default()).ok();
    std::iter::from_fn(move || records.as_mut()?.next_with(Record::parse).ok()?).take(PREAMBLE)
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

/// Early versions of the client kept it beside its parent's.
pub fn of_subagent(parent: &Path, agent: &str) -> PathBuf {
    let name = format!("agent-{}.jsonl", agent.replace(['/', '\\'], ""));
    let file = subagents(parent).join(&name);
    if file.exists() { file } else { parent.with_file_name(name) }
}

/// Those of the unnamed subagents that were at work from `since` on.
pub fn of_subagents_since(parent: &Path, since: Option<Time>) -> Vec<PathBuf> {
    children(&subagents(parent)).filter(|file| is_unnamed(file) && was_written_since(file, since)).collect()
}

/// Those of the agents of one run of a workflow.
pub fn of_workflow(parent: &Path, run: &str) -> Vec<PathBuf> {
    agents_in(&subagents(parent).join("workflows").join(run.replace(['/', '\\', '.'], "")))
}

/// Those of all subagents and workflows that are known to be the conversation's own. A teammate's subagents
/// lie among its lead's, and nothing says whose each is.
pub fn of_delegates(parent: &Path) -> Vec<PathBuf> {
    if is_an_agents(parent) {
        return Vec::new();
    }
    let mut files = agents_in(&subagents(parent));
    if !files.iter().all(|file| is_unnamed(file)) {
        files.clear();
    }
    files.extend(of_workflows(parent));
    files
}

pub fn of_workflows(parent: &Path) -> Vec<PathBuf> {
    children(&subagents(parent).join("workflows")).flat_map(|run| agents_in(&run)).collect()
}

fn agents_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = children(folder).filter(|file| is_an_agents(file)).collect();
    files.sort();
    files
}

/// Whether it is a subagent's or an in-process teammate's.
pub fn is_an_agents(transcript: &Path) -> bool {
    stem(transcript).is_some_and(|stem| stem.starts_with("agent-"))
}

fn is_unnamed(transcript: &Path) -> bool {
    stem(transcript).is_some_and(|stem| stem.matches('-').count() == 1)
}

pub fn was_written_since(file: &Path, since: Option<Time>) -> bool {
    let modified = file.metadata().and_then(|file| file.modified());
    modified.is_ok_and(|modified| since.is_none_or(|since| modified >= since.into()))
}

/// The time of the last record that ends at or before the offset, and has one.
pub fn last_time_before(path: &Path, offset: u64) -> Option<Time> {
    let mut records =
        Records::open(path, Position { offset: offset.saturating_sub(LOOKBACK), check: None }).ok()?;
    let mut last = None;
    while records.offset() < offset
        && let Some(record) = records.next_with(Record::parse).ok()?
    {
        last = record.timestamp.or(last);
    }
    time::parse_utc(&last?)
}

/// The subagents of a teammate, or of another subagent, are its neighbours.
fn subagents(parent: &Path) -> PathBuf {
    let around = parent.ancestors().skip(1).take(3).find(|dir| dir.ends_with("subagents"));
    around.map_or_else(|| parent.with_extension("").join("subagents"), Path::to_owned)
}

/// Offers the sessions of each folder of the profile that may be the project's.
pub fn find(profile: &Path, search: &mut Search) {
    for folder in children(&profile.join("projects")).filter(|folder| folder.is_dir()) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let listing = match fs::read_dir(&folder) {
            Ok(listing) => listing,
            Err(error) if search.worktrees().iter().any(|top| is_named_after(&name, top)) => {
                search.unreadable(&folder, error);
                continue;
            }
            Err(_) => continue,
        };
        let mut sessions = listing
            .flatten()
            .map(|entry| entry.path())
            .filter(|it| stem(it).is_some() && !is_an_agents(it))
            .peekable();
        // Many paths have one name, so where that name may be ours, each session must say which it ran in.
        let may_be_ours = search.worktrees().iter().any(|top| name.starts_with(&encoded(top)));
        let shared = sessions.peek().filter(|_| !may_be_ours).and_then(|first| first_folder(first).ok()?);
        let shared = shared.filter(|cwd| is_named_after(&name, cwd));
        if shared.as_ref().is_some_and(|cwd| !search.may_own(cwd)) {
            continue;
        }
        let top = search.worktrees().iter().find(|top| is_named_after(&name, top));
        for path in sessions {
            search.file(&path, || {
                let began = if shared.is_some() { shared.clone() } else { first_folder(&path)? };
                // A session that began elsewhere has been moved here.
                let folder = match began {
                    Some(cwd) if top.is_none() || is_named_after(&name, &cwd) => Some(cwd),
                    _ => top.cloned(),
                };
                let session = stem(&path).unwrap_or_default().to_owned();
                Ok(folder.map(|folder| Header { session, folder, ..Header::default() }))
            });
        }
    }
}

/// The folder that a session began in.
fn first_folder(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut records = Records::open(path, Position::default())?;
    for _ in 0..PREAMBLE {
        match records.next_with(Record::parse)? {
            Some(Record { cwd: Some(cwd), .. }) => return Ok(Some(cwd.into())),
            Some(record) if record.kind != RecordKind::Assistant => {}
            _ => break,
        }
    }
    Ok(None)
}

fn is_named_after(name: &str, folder: &Path) -> bool {
    name.get(..LONGEST_NAME).unwrap_or(name) == encoded(folder)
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

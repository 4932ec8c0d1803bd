//! Where an agent's decisions are kept: the newest in `decisions.md`, and the older spread over
//! `older-decisions/` by their text. So neither a brief nor a new decision reads them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::append_entries;
use crate::format::journal::{self, Entry};
use crate::format::{Agent, Decision, Name, WorkFile, ZonePath, text};
use crate::store::Snapshot;

/// In bytes. Beyond this, `decisions.md` keeps only its newest entries.
const FULL: usize = 64_000;
const KEPT_ENTRIES: usize = 100;

/// How many of one agent's decisions about some files are worth telling another.
const MOST_OF_ONE: usize = 5;

/// Every decision that the agent recorded, oldest first.
pub fn all(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    everything(tree, agent, Decision::distinct_in)
}

/// Those that nobody has superseded or retracted.
pub fn standing(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    everything(tree, agent, Decision::standing_in)
}

/// The same, of the newest: more than a brief has room for.
pub fn recent(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    let file = newest(tree, agent)?;
    let standing = Decision::standing_in(tail(&file, FULL / 4), agent.name());
    Ok(if standing.len() >= KEPT_ENTRIES / 2 || file.len() <= FULL / 4 {
        standing
    } else {
        Decision::standing_in(tail(&file, FULL), agent.name())
    })
}

/// The standing decisions that name any of `paths`, among the newest hundred or more of each agent.
///
/// With a `memo` to keep the answer in, only the files that have changed since the same question are read.
pub fn about<'a>(
    tree: &Snapshot,
    agents: impl Iterator<Item = &'a Agent>,
    paths: &[&str],
    memo: Option<&Path>,
) -> Result<Vec<(Agent, Decision)>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let question = text::short_id(&Vec::from_iter(BTreeSet::from_iter(paths.iter().copied())));
    let known: BTreeMap<String, String> =
        memo.and_then(|memo| serde_json::from_slice(&fs::read(memo).ok()?).ok()).unwrap_or_default();
    let names: HashSet<&str> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
    let is_about_them = |it: &Decision| {
        it.files().any(|file| file.rsplit('/').next().is_some_and(|name| names.contains(name)))
            && paths.iter().any(|path| it.is_about(path))
    };
    let (mut answers, mut found) = (BTreeMap::new(), Vec::new());
    for agent in agents {
        let Some(blob) = tree.blob_id(&path(agent))? else { continue };
        let key = format!("{question} {blob}");
        let entries = match known.get(&key) {
            Some(entries) => entries.clone(),
            None => {
                let file = newest(tree, agent)?;
                // Most files name none of the paths, and are not worth parsing.
                let file = tail(&file, FULL);
                let file = if names.iter().any(|name| file.contains(name)) { file } else { "" };
                let standing = Decision::standing_in(file, agent.name());
                standing
                    .iter()
                    .rev()
                    .filter(|it| is_about_them(it))
                    .take(MOST_OF_ONE)
                    .map(|it| it.entry().render())
                    .collect()
            }
        };
        found.extend(
            Decision::all_in(&entries, agent.name()).into_iter().map(|decision| (agent.clone(), decision)),
        );
        answers.insert(key, entries);
    }
    if let Some(memo) = memo
        && answers != known
    {
        // A reader may have no right to write, and a torn file only costs a reading.
        let _ = fs::create_dir_all(memo.with_file_name(""))
            .and_then(|()| fs::write(memo, serde_json::to_vec(&answers)?));
    }
    found.sort_by_key(|(_, decision)| Reverse(decision.at));
    Ok(found)
}

fn tail(file: &str, bytes: usize) -> &str {
    &file[file.floor_char_boundary(file.len().saturating_sub(bytes))..]
}

/// The decisions among which any with one of these [keys](crate::format::decision::DecisionContent::key) would be.
pub fn like(tree: &Snapshot, agent: &Agent, keys: impl IntoIterator<Item = String>) -> Result<Vec<Decision>> {
    let mut file = String::new();
    for part in keys.into_iter().map(|key| part_for(agent, &key)).collect::<HashSet<_>>() {
        file.extend(tree.text(&part)?);
    }
    Ok(Decision::distinct_in(&(file + &newest(tree, agent)?), agent.name()))
}

/// Moves the older entries out of a file that is full. The index finds a decision by the commit that
/// added it to `decisions.md`, so this must come before any is added.
pub fn make_room(tree: &mut Snapshot, agent: &Agent) -> Result<()> {
    let file = newest(tree, agent)?;
    if file.len() <= FULL {
        return Ok(());
    }
    let mut entries = journal::entries(&file);
    let kept = entries.split_off(entries.len().saturating_sub(KEPT_ENTRIES));
    if entries.is_empty() {
        return Ok(());
    }
    let mut parts: BTreeMap<ZonePath, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        let key = Decision::all_in(&entry.render(), agent.name()).pop().map(|decision| decision.key());
        parts.entry(part_for(agent, &key.unwrap_or_else(|| entry.subject.clone()))).or_default().push(entry);
    }
    for (part, entries) in parts {
        append_entries(tree, &part, &entries)?;
    }
    let title = file.split_inclusive('\n').take_while(|line| journal::heading(line).is_none());
    let file: String = title.map(String::from).chain(kept.iter().map(Entry::render)).collect();
    tree.put(&path(agent), file).map(drop)
}

fn everything(
    tree: &Snapshot,
    agent: &Agent,
    read: fn(&str, &Name) -> Vec<Decision>,
) -> Result<Vec<Decision>> {
    let mut spread = String::new();
    for part in tree.list(&older(agent))? {
        spread.extend(tree.text(&part.path)?);
    }
    let is_spread = !spread.is_empty();
    let mut decisions = read(&(spread + &newest(tree, agent)?), agent.name());
    if is_spread {
        decisions.sort_by_key(|decision| decision.at);
    }
    Ok(decisions)
}

/// The file that takes the agent's next decision.
pub fn path(agent: &Agent) -> ZonePath {
    agent.decisions_owner().file(WorkFile::DECISIONS)
}

fn older(agent: &Agent) -> ZonePath {
    agent.decisions_owner().file(WorkFile::OLDER_DECISIONS)
}

fn newest(tree: &Snapshot, agent: &Agent) -> Result<String> {
    Ok(tree.text(&path(agent))?.unwrap_or_default())
}

fn part_for(agent: &Agent, key: &str) -> ZonePath {
    older(agent).join(&format!("{}.md", &text::short_id(&[key])[..2]))
}

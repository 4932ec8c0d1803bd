//! Where an agent's decisions are kept: the newest in `decisions.md`, and the older spread over
//! `older-decisions/` by their text. So neither a brief nor a new decision reads them all.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::workstation::append_entries;
use crate::model::journal::{self, Entry};
use crate::model::{Agent, Decision, WorkFile, ZonePath, text};
use crate::store::Snapshot;

/// In bytes. Beyond this, `decisions.md` keeps only its newest entries.
const FULL: usize = 64_000;
const KEPT_ENTRIES: usize = 100;

/// Every decision that the agent recorded, oldest first.
pub fn all(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    everything(tree, agent, Decision::distinct_in)
}

/// Those that nobody has superseded or retracted.
pub fn standing(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    everything(tree, agent, Decision::standing_in)
}

/// The same, of the newest hundred or more. Files that lack all of `words`, if any are given, are not parsed.
pub fn recent(tree: &Snapshot, agent: &Agent, words: &[&str]) -> Result<Vec<Decision>> {
    let file = newest(tree, agent)?;
    let file = &file[file.floor_char_boundary(file.len().saturating_sub(FULL))..];
    let is_wanted = words.is_empty() || words.iter().any(|word| file.contains(word));
    Ok(if is_wanted { Decision::standing_in(file, agent.name()) } else { Vec::new() })
}

/// The decisions among which any with one of these [keys](crate::model::decision::Choice::key) would be.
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
    tree.put(&agent.file(WorkFile::DECISIONS), file).map(drop)
}

fn everything(
    tree: &Snapshot,
    agent: &Agent,
    read: fn(&str, &crate::model::Name) -> Vec<Decision>,
) -> Result<Vec<Decision>> {
    let mut older = String::new();
    for part in tree.list(&agent.file(WorkFile::OLDER_DECISIONS))? {
        older.extend(tree.text(&part.path)?);
    }
    let is_spread = !older.is_empty();
    let mut decisions = read(&(older + &newest(tree, agent)?), agent.name());
    if is_spread {
        decisions.sort_by_key(|decision| decision.at);
    }
    Ok(decisions)
}

fn newest(tree: &Snapshot, agent: &Agent) -> Result<String> {
    Ok(tree.text(&agent.file(WorkFile::DECISIONS))?.unwrap_or_default())
}

fn part_for(agent: &Agent, key: &str) -> ZonePath {
    agent.file(WorkFile::OLDER_DECISIONS).join(&format!("{}.md", &text::short_id(&[key])[..2]))
}

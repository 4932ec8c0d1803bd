//! Recording decisions, and telling which still stand.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::{Saved, Scope, Workstation, Zone, workstation};
use crate::error::refuse;
use crate::model::decision::Choice;
use crate::model::{Action, Agent, Checkpoint, Decision, Kind, Time, WorkFile, id, text};
use crate::store::Snapshot;

#[derive(Debug, Serialize)]
pub struct Decided {
    pub agent: Agent,
    #[serde(flatten)]
    pub decision: Decision,
}

impl Zone {
    /// Records a decision. One that is on record and stands is returned as it is.
    pub fn decide(&self, agent: &Agent, choice: Choice) -> Result<Saved<Decided>> {
        let mut choice = redacted(&self.snapshot()?, choice);
        if choice.text.is_empty() || choice.reason.is_none() {
            return Err(refuse(
                "a decision needs its text and its reason",
                "run `atwz decide TEXT --why TEXT`",
            ));
        }
        self.write(&Scope::of(agent), |tree| {
            choice.supersedes =
                choice.supersedes.map(|prefix| full_id(&every_id(tree)?, &prefix)).transpose()?;
            let mut decision = Decision::new(agent.name(), choice, self.now);
            let known = Workstation::new(tree, agent).decisions()?;
            let repeats = |old: &&Decision| {
                old.key() == decision.key()
                    && (decision.supersedes.is_none() || old.supersedes == decision.supersedes)
            };
            match known.iter().rfind(repeats) {
                None => append(tree, agent, std::slice::from_ref(&decision))?,
                Some(old) => {
                    if let Some(later) =
                        everyones(tree)?.iter().find(|later| later.supersedes.as_ref() == Some(&old.id))
                    {
                        let later = text::abbreviate(&later.id);
                        return Err(refuse(
                            format!("{agent} decided this before, and {later} superseded it"),
                            format!("to reinstate it, add `--supersedes {later}`"),
                        ));
                    }
                    if old.reason == decision.reason {
                        decision = old.clone();
                    } else {
                        // The log is append-only, so a new reason is a new entry in the old one's place.
                        let restated = Choice { supersedes: Some(old.id.clone()), ..decision.choice };
                        decision = Decision::new(agent.name(), restated, self.now);
                        append(tree, agent, std::slice::from_ref(&decision))?;
                    }
                }
            }
            let mut action = Action::new(agent, Kind::Decision, &decision.text);
            action.body = decision.reason.clone().unwrap_or_default();
            action.decisions = vec![decision.id.clone()];
            Ok((action, Decided { agent: agent.clone(), decision }))
        })
    }
}

/// A checkpoint's choices, each with its time.
pub(super) fn dated(checkpoint: &Checkpoint, at: Time) -> Vec<(Choice, Time)> {
    checkpoint.decisions().into_iter().map(|choice| (choice, at)).collect()
}

/// Appends the choices that the agent has not recorded before, and returns their ids.
pub(super) fn record(
    tree: &mut Snapshot,
    agent: &Agent,
    choices: Vec<(Choice, Time)>,
) -> Result<Vec<String>> {
    if choices.is_empty() {
        return Ok(Vec::new());
    }
    let mut known: HashSet<String> =
        Workstation::new(tree, agent).decisions()?.iter().map(|old| old.key()).collect();
    let mut choices: Vec<_> = choices.into_iter().map(|(choice, at)| (redacted(tree, choice), at)).collect();
    choices.retain(|(choice, _)| known.insert(choice.key()));
    let supersedes = choices.iter().any(|(choice, _)| choice.supersedes.is_some());
    let mut ids = if supersedes { every_id(tree)? } else { BTreeSet::new() };
    let mut new = Vec::new();
    for (mut choice, at) in choices {
        // A checkpoint is never refused over an id: one that names nothing is kept as written.
        choice.supersedes = choice.supersedes.map(|prefix| full_id(&ids, &prefix).unwrap_or(prefix));
        ids.insert(new.push_mut(Decision::new(agent.name(), choice, at)).id.clone());
    }
    if !new.is_empty() {
        append(tree, agent, &new)?;
    }
    Ok(new.into_iter().map(|decision| decision.id).collect())
}

/// The agent's decisions that nobody has superseded, oldest first.
pub fn standing(tree: &Snapshot, agent: &Agent) -> Result<Vec<Decision>> {
    Ok(Decision::standing_in(&Workstation::new(tree, agent).text(WorkFile::DECISIONS)?, agent.name()))
}

/// A secret must be gone before lines are joined, and before an id is derived from the text.
fn redacted(tree: &Snapshot, choice: Choice) -> Choice {
    let redact = |text: &String| tree.store().redact_text(text);
    let (reason, alternatives) =
        (choice.reason.as_ref().map(redact), choice.alternatives.iter().map(redact).collect());
    Choice { text: redact(&choice.text), reason, alternatives, ..choice }.tidied()
}

/// A decision that supersedes another agent's leaves a note in that agent's file, so that a brief
/// need read no one else's.
fn append(tree: &mut Snapshot, agent: &Agent, decisions: &[Decision]) -> Result<()> {
    let mut entries = vec![(agent.clone(), decisions.iter().map(Decision::entry).collect::<Vec<_>>())];
    if decisions.iter().any(|decision| decision.supersedes.is_some()) {
        for other in tree.workstations()?.into_iter().filter(|other| other != agent) {
            let theirs: HashSet<String> =
                Workstation::new(tree, &other).decisions()?.into_iter().map(|old| old.id).collect();
            let concerns =
                |decision: &&Decision| decision.supersedes.as_ref().is_some_and(|old| theirs.contains(old));
            entries.push((other, decisions.iter().filter(concerns).map(Decision::note).collect()));
        }
    }
    for (owner, entries) in entries.iter().filter(|(_, entries)| !entries.is_empty()) {
        workstation::append_entries(tree, &owner.file(WorkFile::DECISIONS), entries)?;
    }
    Ok(())
}

fn everyones(tree: &Snapshot) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    for agent in tree.workstations()? {
        decisions.extend(Workstation::new(tree, &agent).decisions()?);
    }
    Ok(decisions)
}

fn every_id(tree: &Snapshot) -> Result<BTreeSet<String>> {
    Ok(everyones(tree)?.into_iter().map(|decision| decision.id).collect())
}

fn full_id(known: &BTreeSet<String>, prefix: &str) -> Result<String> {
    let found = id::pick(known, ("decision", prefix), |id| id::fit(id, prefix), |id| id.to_string())?;
    found.cloned().ok_or_else(|| {
        refuse(format!("there is no decision {prefix:?}"), "list them with `atwz log --decisions`")
    })
}

//! Recording decisions, and withdrawing them.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::decisions;
use crate::error::{ErrorKind, refuse};
use crate::format::decision::DecisionContent;
use crate::format::id::{self, Fit};
use crate::format::{Action, Actor, Agent, Checkpoint, Decision, Kind, Time, text};
use crate::store::Snapshot;
use crate::zone::workdir::Scope;
use crate::zone::{Saved, Zone, workstation};

#[derive(Debug, Serialize)]
pub struct SavedDecision {
    pub agent: Agent,
    #[serde(flatten)]
    pub decision: Decision,
}

impl Zone {
    /// Records a decision. One that is on record and stands is returned as it is.
    pub fn decide(&self, content: DecisionContent) -> Result<Saved<SavedDecision>> {
        let agent = &self.decider()?;
        let mut content = redacted(&self.snapshot()?, content);
        if content.text.is_empty() || content.reason.is_none() {
            return Err(refuse(
                "a decision needs its text and its reason",
                "run `atwz decide TEXT --why TEXT`",
            ));
        }
        self.write(&Scope::of(&agent.decisions_owner()), |tree| {
            content.supersedes =
                content.supersedes.map(|prefix| full_id(tree, &every_id(tree)?, &prefix)).transpose()?;
            let mut decision = Decision::by(agent, content, self.now);
            decisions::make_room(tree, agent)?;
            let known = decisions::like(tree, agent, [decision.key()])?;
            let repeats = |old: &&Decision| {
                old.key() == decision.key()
                    && (decision.supersedes.is_none() || old.supersedes == decision.supersedes)
            };
            match known.iter().rfind(repeats) {
                None => append(tree, agent, std::slice::from_ref(&decision))?,
                Some(old) => {
                    if let Some((_, later)) = all_decisions(tree)?
                        .iter()
                        .find(|(_, later)| later.supersedes.as_ref() == Some(&old.id))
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
                        let restated =
                            DecisionContent { supersedes: Some(old.id.clone()), ..decision.content };
                        decision = Decision::by(agent, restated, self.now);
                        append(tree, agent, std::slice::from_ref(&decision))?;
                    }
                }
            }
            Ok(saved(agent.into(), agent.clone(), decision))
        })
    }

    /// Withdraws a decision that stands. The user's retraction is filed with whoever had decided.
    pub fn retract(&self, id: &str, reason: &str) -> Result<Saved<SavedDecision>> {
        let actor = self.actor()?;
        let hint = "say why, as in --why \"No longer needed\"";
        let reason = self.required_line(reason, "the reason", hint)?;
        self.write(&Scope::Live, |tree| {
            let id = full_id(tree, &every_id(tree)?, id)?;
            let (owner, old) = find_standing(tree, &id)?.ok_or_else(|| {
                ErrorKind::Refused.refuse(
                    format!("the decision {} no longer stands", text::abbreviate(&id)),
                    "see what replaced it with `atwz log --decisions`",
                )
            })?;
            let agent = actor.agent().cloned().unwrap_or(owner);
            let decision =
                Decision::by(&agent, redacted(tree, DecisionContent::retraction(&old, reason)), self.now);
            append(tree, &agent, std::slice::from_ref(&decision))?;
            Ok(saved(actor, agent, decision))
        })
    }
}

/// The commit and the result of a command that records one decision of `agent`.
fn saved(actor: Actor, agent: Agent, decision: Decision) -> (Action, SavedDecision) {
    let mut action = Action::new(actor, Kind::Decision, &decision.text);
    action.body = decision.reason.clone().unwrap_or_default();
    action.decisions = vec![decision.id.clone()];
    (action, SavedDecision { agent, decision })
}

/// A checkpoint's choices, each with its time.
pub fn dated(checkpoint: &Checkpoint, at: Time) -> Vec<(DecisionContent, Time)> {
    checkpoint.decisions().into_iter().map(|content| (content, at)).collect()
}

/// Appends the choices that the agent has not recorded before, and returns their ids.
pub fn record(
    tree: &mut Snapshot,
    agent: &Agent,
    contents: Vec<(DecisionContent, Time)>,
) -> Result<Vec<String>> {
    if contents.is_empty() {
        return Ok(Vec::new());
    }
    let mut contents: Vec<_> =
        contents.into_iter().map(|(content, at)| (redacted(tree, content), at)).collect();
    let mut known: HashSet<String> =
        decisions::like(tree, agent, contents.iter().map(|(content, _)| content.key()))?
            .iter()
            .map(|old| old.key())
            .collect();
    contents.retain(|(content, _)| known.insert(content.key()));
    let supersedes = contents.iter().any(|(content, _)| content.supersedes.is_some());
    let mut ids = if supersedes { every_id(tree)? } else { BTreeSet::new() };
    let mut new = Vec::new();
    for (mut content, at) in contents {
        // A checkpoint is never refused over an id: one that names nothing is kept as written.
        content.supersedes = content.supersedes.map(|prefix| full_id(tree, &ids, &prefix).unwrap_or(prefix));
        ids.insert(new.push_mut(Decision::by(agent, content, at)).id.clone());
    }
    if !new.is_empty() {
        append(tree, agent, &new)?;
    }
    Ok(new.into_iter().map(|decision| decision.id).collect())
}

/// Takes a decision back: what it superseded stands again, or else it is retracted. Returns the new entry's id.
pub fn reverse(tree: &mut Snapshot, id: &str, at: Time) -> Result<Option<String>> {
    let all = all_decisions(tree)?;
    if all.iter().any(|(_, later)| later.supersedes.as_deref() == Some(id)) {
        return Ok(None);
    }
    let Some((agent, undone)) = all.iter().find(|(_, decision)| decision.id == id) else { return Ok(None) };
    let content =
        match all.iter().find(|(_, old)| Some(&old.id) == undone.supersedes.as_ref() && !old.is_retraction())
        {
            Some((_, old)) => DecisionContent { supersedes: Some(id.into()), ..old.content.clone() },
            None => DecisionContent::retraction(undone, "Undone".into()),
        };
    let decision = Decision::by(agent, content, at);
    append(tree, agent, std::slice::from_ref(&decision))?;
    Ok(Some(decision.id))
}

fn find_standing(tree: &Snapshot, id: &str) -> Result<Option<(Agent, Decision)>> {
    for agent in tree.decision_owners()? {
        if let Some(decision) =
            decisions::standing(tree, &agent)?.into_iter().find(|decision| decision.id == id)
        {
            return Ok(Some((agent, decision)));
        }
    }
    Ok(None)
}

/// A secret must be gone before lines are joined, and before an id is derived from the text.
fn redacted(tree: &Snapshot, content: DecisionContent) -> DecisionContent {
    let redact = |text: &String| tree.store().redact_text(text);
    let (reason, alternatives) =
        (content.reason.as_ref().map(redact), content.alternatives.iter().map(redact).collect());
    DecisionContent { text: redact(&content.text), reason, alternatives, ..content }.tidied()
}

/// A decision that supersedes another agent's leaves a note in that agent's file, so that a brief
/// need read no one else's.
fn append(tree: &mut Snapshot, agent: &Agent, new: &[Decision]) -> Result<()> {
    let mut entries = vec![(agent.clone(), new.iter().map(Decision::entry).collect::<Vec<_>>())];
    if new.iter().any(|decision| decision.supersedes.is_some()) {
        for other in tree.decision_owners()?.into_iter().filter(|other| *other != agent.decisions_owner()) {
            let theirs: HashSet<String> =
                decisions::all(tree, &other)?.into_iter().map(|old| old.id).collect();
            let concerns =
                |decision: &&Decision| decision.supersedes.as_ref().is_some_and(|old| theirs.contains(old));
            entries.push((other, new.iter().filter(concerns).map(Decision::note).collect()));
        }
    }
    for (owner, entries) in entries.iter().filter(|(_, entries)| !entries.is_empty()) {
        workstation::append_entries(tree, &decisions::path(owner), entries)?;
    }
    Ok(())
}

/// Everybody's decisions, each with the agent whose files hold it.
fn all_decisions(tree: &Snapshot) -> Result<Vec<(Agent, Decision)>> {
    let mut all = Vec::new();
    for agent in tree.decision_owners()? {
        all.extend(decisions::all(tree, &agent)?.into_iter().map(|decision| (agent.clone(), decision)));
    }
    Ok(all)
}

fn every_id(tree: &Snapshot) -> Result<BTreeSet<String>> {
    Ok(all_decisions(tree)?.into_iter().map(|(_, decision)| decision.id).collect())
}

/// `prefix` starts the id of a decision or, since that is what `log` shows, of the commit that recorded it.
fn full_id(tree: &Snapshot, known: &BTreeSet<String>, prefix: &str) -> Result<String> {
    let mut found =
        id::pick(known, ("decision", prefix), |id| id::fit(id, prefix), |id| id.to_string())?.cloned();
    if let (None, Some(digits)) = (&found, id::digits(prefix))
        && let Some(commit) = tree.store().find_commit(&digits)?
    {
        let recorded = Action::parse(&commit.message).decisions;
        found = id::pick(recorded, ("decision", prefix), |_| Some(Fit::Part), String::clone)?;
    }
    found.ok_or_else(|| {
        refuse(format!("there is no decision {prefix:?}"), "list them with `atwz log --decisions`")
    })
}

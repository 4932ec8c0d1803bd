//! Gathers the steps that made some code under the requests that they answered.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::credit::{CodeEvidence, Confidence, Credit};
use crate::audit::index::Index;
use crate::audit::index::steps::{JournalStep, StepKind};
use crate::audit::lines::conversation;
use crate::audit::requests::RecordedRequest;
use crate::format::{Agent, Time, time};
use crate::work::Work;

/// One request, and the work that was done for it.
#[derive(Debug, Serialize)]
pub struct CodeOrigin {
    /// `None` for a plain session.
    pub agent: Option<Agent>,
    pub session: Option<String>,
    /// The git identity of whoever ran the session.
    pub person: Option<String>,
    /// Of the last of that work.
    pub time: Time,
    /// The request and what refined it, oldest first. Empty if none was recorded.
    pub requests: Vec<RecordedRequest>,
    pub files: BTreeSet<String>,
    /// Those of the surest of its steps.
    pub confidence: Confidence,
    pub evidence: CodeEvidence,
    /// The command that opens its conversation at the request.
    pub show: Option<String>,
    #[serde(skip)]
    pub(super) steps: Vec<JournalStep>,
}

/// The first `most` origins, in the order of the credits.
pub fn gather(
    index: &Index,
    work: &Work,
    credits: impl IntoIterator<Item = Credit>,
    most: usize,
) -> Result<Vec<CodeOrigin>> {
    let (mut origins, mut places) = (Vec::<CodeOrigin>::new(), HashMap::new());
    for Credit { step, confidence, evidence, .. } in credits {
        let requests = index.requests_behind(work, &step)?;
        let key = (step.session.clone(), step.agent.clone(), requests.first().map(|request| request.place));
        let (place, time) = (*places.entry(key).or_insert(origins.len()), time::of_seconds(step.time));
        if place == most {
            break;
        }
        if place == origins.len() {
            origins.push(CodeOrigin {
                agent: step.agent.clone(),
                session: Some(step.session.clone()).filter(|session| !session.is_empty()),
                person: step.person.clone(),
                time,
                requests: Vec::new(),
                files: BTreeSet::new(),
                confidence,
                evidence,
                show: conversation::command(
                    work,
                    &step.session,
                    requests.first().map_or(time, |it| it.time),
                )?,
                steps: Vec::new(),
            });
        }
        let origin = &mut origins[place];
        if requests.len() > origin.requests.len() {
            origin.requests = requests;
        }
        origin.time = origin.time.max(time);
        (origin.confidence, origin.evidence) =
            (origin.confidence, origin.evidence).max((confidence, evidence));
        origin.files.extend((step.kind == StepKind::Edit).then(|| step.text.clone()));
        origin.steps.push(step);
    }
    Ok(origins)
}

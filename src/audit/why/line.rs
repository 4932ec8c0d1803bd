//! Who wrote one line of code, and at whose request.

use anyhow::Result;
use serde::Serialize;

use super::causes::Cause;
use super::credit::{CodeChange, CodeEvidence, Confidence, Credit};
use super::origin::{self, CodeOrigin};
use super::review::CodeCommit;
use crate::audit::History;
use crate::format::journal::{MOST_ADDITIONS, fingerprint};
use crate::format::{Time, text};

/// So many guesses are offered where no line gives its writer away.
const MOST_GUESSES: usize = 3;

#[derive(Debug, Serialize)]
pub struct TracedLine {
    pub number: usize,
    pub text: String,
    /// `None` while the line is not committed.
    pub commit: Option<CodeCommit>,
    pub origins: Vec<CodeOrigin>,
    /// Those made in the course of that work.
    pub decisions: Vec<Cause>,
}

impl History<'_> {
    /// `content` is the file as the worktree has it. `None` if it has no such line.
    pub fn why_line(
        &self,
        file: &str,
        content: &[u8],
        number: usize,
        now: Time,
    ) -> Result<Option<TracedLine>> {
        let (store, decoded) = (self.store, text::decode(content));
        let Some(text) = number.checked_sub(1).and_then(|place| decoded.lines().nth(place)) else {
            return Ok(None);
        };
        let is_tracked = store.code_head().and_then(|head| store.code_file(head, file)).is_some();
        let source = if is_tracked { store.code_blame(file, number)? } else { None };
        let commit = source.as_ref().map(|source| store.commit(source.commit)).transpose()?;
        let (origins, mut decisions) = self.ask_with_work(|index, work| {
            let credits = match source.as_ref().zip(commit.as_ref()) {
                Some((source, commit)) => {
                    let change = CodeChange::of(store, index, commit)?;
                    let then = || change.content(store.code_file(commit.id, &source.path));
                    let credits = narrow(change.in_file(&source.path, then)?, source.number, text);
                    if credits.is_empty() {
                        Vec::from_iter(change.maker(Confidence::Possible))
                    } else {
                        credits
                    }
                }
                None => {
                    let change = CodeChange::uncommitted(store, index, now.timestamp());
                    narrow(change.in_file(file, || Ok(content.to_vec()))?, number, text)
                }
            };
            let origins = origin::gather(index, work, credits, MOST_GUESSES)?;
            let decisions = self.decided_during(index, work, &origins, &[], None)?;
            Ok((origins, decisions))
        })?;
        self.complete(&mut decisions)?;
        let commit =
            commit.map(|commit| CodeCommit::new(&commit, origins.iter().map(|origin| origin.confidence)));
        Ok(Some(TracedLine { number, text: text.trim().to_owned(), commit, origins, decisions }))
    }
}

/// Of a file's credits, those that can be for this line.
fn narrow(credits: Vec<Credit>, number: usize, text: &str) -> Vec<Credit> {
    let distance = |credit: &Credit| credit.lines.iter().map(|line| line.abs_diff(number)).min();
    let nearest =
        credits.iter().filter_map(|credit| Some((distance(credit)?, credit))).min_by_key(|(far, _)| *far);
    let Some((distance, credit)) = nearest else { return credits };
    if distance == 0 {
        return vec![credit.clone()];
    }
    // An edit keeps only its longest lines. If it would have kept this one, someone else has written or reshaped it.
    let could_be_its_own = fingerprint(text).is_none() || credit.step.prints().len() >= MOST_ADDITIONS;
    let confidence = if could_be_its_own { Confidence::Likely } else { Confidence::Possible };
    vec![Credit::new(credit.step.clone(), confidence, CodeEvidence::Nearby)]
}

//! Which recorded steps made a change to the code.
//!
//! A hash does not outlive a rebase, so the evidence is what does: the lines that were added,
//! the author's date and the subject.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use crate::audit::index::Index;
use crate::audit::index::steps::JournalStep;
use crate::format::journal::fingerprint;
use crate::format::{diff, text};
use crate::store::{CodeFile, Commit, Oid, People, Store};

/// An entry is dated by its last step, which is at most this many seconds after any other.
pub const ENTRY_SPAN: i64 = 15 * 60;
/// An edit older than this needs more than a line or two to tie it to a commit.
const RECENT: i64 = 7 * 86_400;
/// A shorter subject may be part of any command.
const TELLING_SUBJECT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Possible,
    Likely,
    Certain,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeEvidence {
    /// It edited the file since the commit before, and no line is known to be from that edit.
    Timing,
    /// It made the commit.
    Commit,
    /// It wrote the nearest line whose writer is known.
    Nearby,
    /// The lines that its edit added are those that the commit added.
    Lines,
    /// The question is about the file, and the journal has the edit.
    Recorded,
}

#[derive(Clone)]
pub struct Credit {
    pub step: JournalStep,
    pub confidence: Confidence,
    pub evidence: CodeEvidence,
    /// The numbers of the lines that are known to be its own, from 1.
    pub lines: Vec<usize>,
}

impl Credit {
    pub fn new(step: JournalStep, confidence: Confidence, evidence: CodeEvidence) -> Self {
        Self { step, confidence, evidence, lines: Vec::new() }
    }
}

/// A commit of the code, or what a worktree has that no commit does.
pub struct CodeChange<'a> {
    store: &'a Store,
    index: &'a Index,
    parent: Option<Oid>,
    /// The author's date, and the latest time at which it can have gained a line.
    written: i64,
    finished: i64,
    /// The git identity of its author. What is not committed yet is the user's.
    author: String,
    /// The steps that made the commit, in this form or an earlier one.
    makers: Vec<JournalStep>,
    /// Whether timing may earn credit, which costs a run of git for each file.
    weighs_timing: bool,
}

impl<'a> CodeChange<'a> {
    pub fn of(store: &'a Store, index: &'a Index, commit: &Commit) -> Result<Self> {
        let written = commit.time.timestamp();
        let finished = commit.committed.max(written);
        let mut makers = index.steps(
            "kind = 'commit' AND time BETWEEN ? AND ? ORDER BY time, place",
            (written, finished + ENTRY_SPAN),
        )?;
        makers.retain(|step| made(store, step, commit));
        let parent = commit.parents.first().copied().filter(|&parent| store.has_commit(parent));
        let author = format!("{} <{}>", commit.author, commit.author_email);
        Ok(Self { store, index, parent, written, finished, author, makers, weighs_timing: true })
    }

    pub fn uncommitted(store: &'a Store, index: &'a Index, now: i64) -> Self {
        Self {
            store,
            index,
            parent: store.code_head(),
            written: now,
            finished: now,
            author: store.person(),
            makers: Vec::new(),
            weighs_timing: true,
        }
    }

    /// The credits for a whole commit, and the files that it changed.
    pub fn credits(&self, commit: Oid) -> Result<(Vec<Credit>, Vec<String>)> {
        let (mut credits, mut files) = (Vec::new(), Vec::new());
        for (path, file) in self.store.code_edits(self.parent, commit)? {
            credits.extend(self.in_file(&path, || self.content(file))?);
            files.push(path);
        }
        // Whoever is told to commit another's lines did not write them.
        if credits.iter().all(|credit| credit.evidence == CodeEvidence::Timing) {
            for credit in credits.iter_mut().filter(|credit| self.was_made_in(&credit.step)) {
                (credit.confidence, credit.evidence) = (Confidence::Likely, CodeEvidence::Commit);
            }
            if credits.iter().all(|credit| credit.evidence == CodeEvidence::Timing) {
                credits.extend(self.maker(Confidence::Likely));
            }
        }
        Ok((credits, files))
    }

    /// The steps that made the commit, and the edits whose lines are in it.
    pub fn writers(mut self, commit: Oid) -> Result<Vec<JournalStep>> {
        self.weighs_timing = false;
        let edits =
            self.credits(commit)?.0.into_iter().filter(|credit| credit.evidence == CodeEvidence::Lines);
        Ok(edits.map(|credit| credit.step).chain(self.makers).collect())
    }

    pub fn maker(&self, confidence: Confidence) -> Option<Credit> {
        Some(Credit::new(self.makers.first()?.clone(), confidence, CodeEvidence::Commit))
    }

    pub fn content(&self, file: Option<CodeFile>) -> Result<Vec<u8>> {
        file.filter(|file| file.mode != CodeFile::SUBMODULE)
            .map_or(Ok(Vec::new()), |file| self.store.blob(file.blob))
    }

    /// The credits for one file, the latest edit first. `content` is the file after the change.
    pub fn in_file(&self, path: &str, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<Credit>> {
        let rest = "kind = 'edit' AND text = ? AND time <= ? ORDER BY time DESC, place DESC";
        let mut edits = self.index.steps(rest, (path, self.finished + ENTRY_SPAN))?;
        edits.retain(|edit| !self.came_before(edit));
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.parent.and_then(|parent| self.store.code_file(parent, path));
        let (old, mut added) = prints(&self.content(before)?, &content()?);
        let recent = self.written - RECENT;
        let previous = match self.parent.filter(|_| before.is_some() && self.weighs_timing) {
            Some(parent) => self.store.code_changed_at(parent, path, recent)?,
            None => None,
        };
        let since_previous = previous.unwrap_or(recent)..=self.written + ENTRY_SPAN;
        let all_added: HashSet<u16> = added.keys().copied().collect();

        let (mut credits, mut unmatched) = (Vec::new(), Vec::new());
        let people = People::of(self.store);
        for edit in edits {
            let own = edit.prints();
            let count = |prints: &HashSet<u16>| own.iter().filter(|print| prints.contains(print)).count();
            let matched = count(&all_added);
            let is_authors =
                edit.person.as_ref().is_none_or(|person| people.email(person) == people.email(&self.author));
            let is_pending = (is_authors || self.was_made_in(&edit))
                && since_previous.contains(&edit.time)
                && count(&old) * 2 <= own.len();
            // A fingerprint has 16 bits, so one that matches proves little without other evidence.
            let confidence = match (matched, matched * 2 >= own.len(), edit.time >= recent) {
                (2.., true, _) => Some(Confidence::Certain),
                (1.., ..) if self.was_made_in(&edit) => Some(Confidence::Certain),
                (2.., _, true) => Some(Confidence::Likely),
                (1, true, true) if is_authors => Some(Confidence::Likely),
                (1, ..) if is_pending && self.weighs_timing => Some(Confidence::Likely),
                _ => None,
            };
            match confidence {
                Some(confidence) => {
                    // Of two edits that wrote a line, the later one's is in the file.
                    let lines: Vec<usize> =
                        own.iter().filter_map(|print| added.remove(print)).flatten().collect();
                    let credit = Credit { step: edit, confidence, evidence: CodeEvidence::Lines, lines };
                    credits.extend((!credit.lines.is_empty()).then_some(credit));
                }
                // With only its timing to go by, an edit must be known to have come first.
                None if is_pending && (edit.time <= self.finished || self.was_made_in(&edit)) => {
                    unmatched.push((own.is_empty(), edit))
                }
                None => {}
            }
        }
        // An edit that only removed lines, or that 0.1 recorded, has no fingerprints to match.
        let is_unexplained = credits.is_empty();
        unmatched.retain(|(is_blank, _)| *is_blank || is_unexplained);
        credits.extend(
            unmatched
                .into_iter()
                .map(|(_, edit)| Credit::new(edit, Confidence::Possible, CodeEvidence::Timing)),
        );
        Ok(credits)
    }

    fn was_made_in(&self, step: &JournalStep) -> bool {
        self.makers.iter().any(|maker| maker.session == step.session && maker.agent == step.agent)
    }

    /// Whether the change was complete before this edit was made: before its entry began, or by a step
    /// that its own conversation took earlier.
    fn came_before(&self, edit: &JournalStep) -> bool {
        let own_maker =
            self.makers.iter().rfind(|maker| maker.session == edit.session && maker.agent == edit.agent);
        let is_last_maker = |maker: &&JournalStep| maker.time >= self.finished;
        edit.began.is_some_and(|began| began > self.finished)
            || own_maker.filter(is_last_maker).is_some_and(|maker| maker.place < edit.place)
    }
}

/// Whether a step made this commit, or one that became it.
fn made(store: &Store, step: &JournalStep, commit: &Commit) -> bool {
    let subject = subject_of(commit);
    let is_timely = step.time <= commit.time.timestamp() + ENTRY_SPAN;
    if !step.text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return is_timely && subject.len() >= TELLING_SUBJECT && step.text.contains(subject);
    }
    let became_it = |earlier: Commit| {
        (earlier.time, &earlier.author) == (commit.time, &commit.author)
            && (subject_of(&earlier) == subject || earlier.parents == commit.parents)
    };
    !step.text.is_empty() && commit.id.to_string().starts_with(&step.text)
        || is_timely && store.find_commit(&step.text).ok().flatten().is_some_and(became_it)
}

pub fn subject_of(commit: &Commit) -> &str {
    commit.message.lines().next().unwrap_or_default().trim()
}

/// The fingerprints of `old`, and those that only `new` has, with the numbers of their lines.
fn prints(old: &[u8], new: &[u8]) -> (HashSet<u16>, HashMap<u16, Vec<usize>>) {
    let mut added: HashMap<u16, Vec<usize>> = HashMap::new();
    if text::is_binary(new) || diff::is_too_long(new) {
        return (HashSet::new(), added);
    }
    let (old, new) = (text::decode(old), text::decode(new));
    let known: HashSet<&str> = old.lines().map(str::trim).collect();
    for (line, number) in new.lines().zip(1..).filter(|(line, _)| !known.contains(line.trim())) {
        if let Some(print) = fingerprint(line) {
            added.entry(print).or_default().push(number);
        }
    }
    (known.into_iter().filter_map(fingerprint).collect(), added)
}

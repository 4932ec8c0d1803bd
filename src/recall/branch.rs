//! Makes sources of what a commit adds to the branch.

use anyhow::Result;

use super::passage::{Cutter, IndexedSource, Passage, PassageVoice, Provenance, SourceKind};
use crate::format::checkpoint::Topic;
use crate::format::document::DocumentFile;
use crate::format::{Action, Agent, Checkpoint, Decision, PathKind, Time, WorkFile, ZonePath, text};
use crate::page::who;
use crate::store::{Change, Commit, Oid};
use crate::work::Work;

/// What one commit did that is of interest here.
#[derive(Default)]
pub struct CommitContent {
    /// Each with the key under which it replaces an earlier version of itself.
    pub sources: Vec<(String, IndexedSource)>,
    pub added_decisions: Vec<Decision>,
    /// By id.
    pub removed_decisions: Vec<String>,
    /// The pages of agents' journals that changed.
    pub pages: Vec<ZonePath>,
    /// The git identity of the person behind the commit.
    pub person: String,
}

struct CommitReader<'a> {
    work: &'a Work<'a, 'a>,
    commit: Commit,
    action: Action,
    content: CommitContent,
}

pub fn read(work: &Work, id: Oid) -> Result<CommitContent> {
    let store = work.zone().store();
    let commit = store.commit(id)?;
    // A merge brings only what its parents have.
    if commit.parents.len() > 1 {
        return Ok(CommitContent::default());
    }
    let parent = commit.parents.first().copied().filter(|&parent| store.has_commit(parent));
    let changes = store.changes_in(&commit, parent)?;
    let content = CommitContent { person: commit.person.clone(), ..CommitContent::default() };
    let mut reader = CommitReader { work, action: Action::parse(&commit.message), commit, content };
    for change in &changes {
        let is_moved = || changes.iter().any(|other| other.new.is_none() && other.old == change.new);
        match PathKind::of(&change.path) {
            PathKind::Workstation(_, WorkFile::Journal) => reader.content.pages.push(change.path.clone()),
            PathKind::Workstation(agent, WorkFile::Decisions | WorkFile::OlderDecisions) => {
                reader.compare_decisions(&agent, change)?;
            }
            _ if change.new.is_none() => {}
            PathKind::Workstation(_, file @ (WorkFile::Checkpoint | WorkFile::Notes)) if !is_moved() => {
                reader.add_new_lines(change, file)?;
            }
            PathKind::Room { .. } if !is_moved() => reader.add_document(change)?,
            _ => {}
        }
    }
    Ok(reader.finish())
}

impl CommitReader<'_> {
    fn compare_decisions(&mut self, agent: &Agent, change: &Change) -> Result<()> {
        let (old, new) = (self.text(change.old)?, self.text(change.new)?);
        let (old, new) = new.strip_prefix(&old).map_or((old.as_str(), new.as_str()), |added| ("", added));
        self.content
            .removed_decisions
            .extend(Decision::all_in(old, agent.name()).into_iter().map(|it| it.id));
        self.content.added_decisions.extend(Decision::all_in(new, agent.name()));
        Ok(())
    }

    /// Most of a checkpoint carries over from the one before, and is indexed already.
    fn add_new_lines(&mut self, change: &Change, file: WorkFile) -> Result<()> {
        let (old, new) = (self.text(change.old)?, self.text(change.new)?);
        let known: std::collections::HashSet<&str> = old.lines().collect();
        let is_new = |line: &&str| !known.contains(line) && !line.starts_with(['#', '<']);
        let (path, commit) = (change.path.to_string(), self.commit.id.short());
        let (kind, bodies) = if file == WorkFile::Checkpoint {
            let checkpoint = Checkpoint::parse(&new).sectioned();
            // Its decisions are sources of their own, which know when they are superseded.
            let sections = checkpoint.sections().filter(|section| section.topic != Some(Topic::Decisions));
            (SourceKind::Checkpoint { path, commit }, sections.map(|it| it.body.clone()).collect())
        } else {
            (SourceKind::Note { path, commit }, vec![new])
        };
        let added = Vec::from_iter(bodies.iter().flat_map(|body| body.lines()).filter(is_new)).join("\n");
        let key = format!("lines {}", text::short_id(&[change.path.as_str(), &added]));
        self.add(key, kind, self.commit.time, &self.voice(), &added);
        Ok(())
    }

    fn add_document(&mut self, change: &Change) -> Result<()> {
        let read = |blob| {
            let (file, local) = (self.text(blob)?, *self.commit.time.offset());
            anyhow::Ok(DocumentFile::parse(change.path.file_name(), file.as_bytes(), local))
        };
        let (old, new) = (read(change.old)?, read(change.new)?);
        if change.old.is_none() || (&old.subject, &old.body) != (&new.subject, &new.body) {
            let voice =
                if change.old.is_none() { self.voice() } else { PassageVoice::Named(new.from.clone()) };
            let (key, words) = (format!("document {}", new.id), format!("{}\n{}", new.subject, new.body));
            self.add(key, SourceKind::Document { id: new.id }, self.commit.time, &voice, &words);
        }
        Ok(())
    }

    /// A decision that only moved to another file, or stayed in one that was edited, is no news.
    fn finish(mut self) -> CommitContent {
        let (before, after) = (self.content.removed_decisions.clone(), &mut self.content.added_decisions);
        self.content.removed_decisions.retain(|id| after.iter().all(|decision| decision.id != *id));
        after.retain(|decision| !before.contains(&decision.id));
        for decision in after.clone() {
            let mut lines = vec![format!("Decided: {}", decision.text)];
            lines.extend(decision.reason.iter().map(|reason| format!("Why: {reason}")));
            lines.extend(decision.alternatives.iter().map(|other| format!("Turned down: {other}")));
            let (key, kind) = (format!("decision {}", decision.id), SourceKind::Decision { id: decision.id });
            self.add(key, kind, decision.at, &self.voice(), &lines.join("\n"));
        }
        self.content
    }

    fn add(&mut self, key: String, kind: SourceKind, time: Time, voice: &PassageVoice, words: &str) {
        let mut cutter = Cutter::new(Passage { time, ..Passage::default() });
        cutter.add(voice, words);
        let author = format!("{} <{}>", self.commit.author, self.commit.author_email);
        let other = [&self.commit.person, &author].into_iter().find_map(|it| self.work.name_unless_mine(it));
        let provenance = Provenance {
            kind,
            session: self.action.session.clone(),
            is_mine: other.is_none(),
            person: other.unwrap_or_else(|| who::name(&self.commit.person).to_owned()),
        };
        self.content.sources.push((key, IndexedSource { provenance, passages: cutter.finish() }));
    }

    fn voice(&self) -> PassageVoice {
        match self.action.actor.agent() {
            _ if self.action.session.is_some() => PassageVoice::Agent,
            Some(Agent::Person(..)) | None => PassageVoice::User,
            Some(agent) => PassageVoice::Named(agent.name().to_string()),
        }
    }

    fn text(&self, blob: Option<Oid>) -> Result<String> {
        let bytes = blob.map(|blob| self.work.zone().store().blob(blob)).transpose()?.unwrap_or_default();
        Ok(if text::is_binary(&bytes) { String::new() } else { text::decode(&bytes).into_owned() })
    }
}

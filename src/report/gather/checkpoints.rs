//! Each agent's last checkpoint of a day, compared with its last before that day.

use anyhow::Result;

use super::{Source, first_words};
use crate::audit::diff::compare::{self, DiffKind};
use crate::audit::{Filter, LogRef, Subject};
use crate::format::checkpoint::Topic;
use crate::format::{Agent, Checkpoint, Time, When, WorkFile};
use crate::report::CheckpointDay;
use crate::status;
use crate::store::Oid;
use crate::zone::Directory;

impl Source<'_> {
    pub(super) fn checkpoints(&self) -> Result<Vec<CheckpointDay>> {
        let mut days = Vec::new();
        for agent in Directory::read(self.tree)?.agents() {
            days.extend(self.days_of(&self.names.today(agent)?)?.into_iter().rev());
        }
        Ok(days)
    }

    fn days_of(&self, agent: &Agent) -> Result<Vec<CheckpointDay>> {
        let subject = Some(Subject::Path(agent.file(WorkFile::CHECKPOINT)));
        let mut saves = self.dated(&Filter { subject, ..self.filter.clone() })?;
        saves.reverse();
        let Some(&(first, _)) = saves.first() else { return Ok(Vec::new()) };

        let text_at =
            |commit| self.history.checkpoint_at(agent, Some(&at(commit))).map(Option::unwrap_or_default);
        let parent = self.zone.store().commit(first)?.parents.first().copied();
        let mut old = parent.map_or(Ok(String::new()), text_at)?;
        let parent_time =
            parent.map(|parent| self.zone.store().commit(parent)).transpose()?.map(|it| it.time);
        let mut previous = Checkpoint::last_updated(&old).or(parent_time).map(self.local);

        let (mut days, key) = (Vec::new(), self.names.key(agent)?);
        for day in saves.chunk_by(|one, next| one.1.date_naive() == next.1.date_naive()) {
            let (last, saved) = day[day.len() - 1];
            let new = text_at(last)?;
            let sections = compare::checkpoints(&old, &new);
            if sections.iter().any(|section| section.change != DiffKind::Same) {
                days.push(CheckpointDay {
                    agent: self.names.of(agent)?,
                    key: key.clone(),
                    day: saved.date_naive(),
                    saved,
                    previous: previous.filter(|_| !Checkpoint::parse(&old).is_empty()),
                    commits: day.iter().map(|&(commit, _)| commit).collect(),
                    headline: headline(&Checkpoint::parse(&new)),
                    sections,
                    before: old,
                    after: new.clone(),
                });
            }
            (previous, old) = (Some(saved), new);
        }
        Ok(days)
    }

    fn dated(&self, filter: &Filter) -> Result<Vec<(Oid, Time)>> {
        let date = |commit| Ok((commit, (self.local)(self.zone.store().commit(commit)?.time)));
        self.history.log(filter)?.iter().filter_map(LogRef::commit).map(date).collect()
    }
}

fn at(commit: Oid) -> When {
    When::Commit(commit.to_string())
}

/// The objective seldom changes, so the task at hand tells one day from another better.
fn headline(checkpoint: &Checkpoint) -> String {
    let at_hand =
        checkpoint.on(Topic::ActiveTask).map(str::to_owned).or_else(|| status::next_step(checkpoint));
    first_words(&at_hand.or_else(|| checkpoint.headline()).unwrap_or_default())
}

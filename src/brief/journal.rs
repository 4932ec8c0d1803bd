//! The parts of a brief that come from the journal. Recorded text is always one line behind a dash,
//! so none can pass for a section.

use super::layout::{BUDGET, BriefPart, Cut};
use super::standing::WorkState;
use super::story::Narrator;
use crate::format::journal::digest::{Background, Command, Digest, EditedFile};
use crate::format::journal::{Outcome, chore};
use crate::format::text;
use crate::work::Work;

/// So many of the latest files show so many of their definitions, and the others one.
const LATEST_FILES: usize = 5;
const MOST_NAMES: usize = 3;
const MOST_COMMANDS: usize = 12;
/// In characters. A longer command is a script for one occasion.
const SHORT_COMMAND: usize = 100;

pub struct JournalParts<'a> {
    digest: &'a Digest,
    background: Background,
    budget: usize,
    /// The command that prints the whole journal.
    show: String,
    narrator: Narrator<'a>,
}

impl<'a> JournalParts<'a> {
    pub fn new(digest: &'a Digest, background: Background, work: &Work, budget: usize, show: String) -> Self {
        Self { digest, background, budget, show, narrator: Narrator::new(digest, background, work) }
    }

    pub fn story(&self) -> BriefPart {
        // A story that cannot fit is told only once, when its room is known.
        let is_long = self.digest.story.length / 2 > self.budget;
        let telling = self.narrator.tell(if is_long { 0 } else { self.budget });
        // A checkpoint is the agent's own account, which the story must not crowd out.
        let weight = if self.background.checkpoint.is_some() { 6 } else { 14 };
        let part = BriefPart::new("What happened", weight, telling.lines).within(self.budget, Cut::Retold);
        BriefPart { is_partial: !telling.is_whole, ..part }.shown_by(&self.show)
    }

    /// The story's lines, for less room than the whole budget.
    pub fn retell(&self, room: usize) -> Vec<String> {
        self.narrator.tell(room).lines
    }

    pub fn standing(&self) -> BriefPart {
        let state = WorkState { digest: self.digest, background: self.background, narrator: &self.narrator };
        let part = BriefPart::new("Where it stands", 8, state.lines()).within(usize::MAX, Cut::Evenly);
        BriefPart { comes_last: true, ..part }.shown_by(&self.show)
    }

    pub fn tasks(&self) -> Vec<String> {
        let tasks = self.digest.tasks.iter();
        tasks.map(|task| format!("- {}{}", task.text, if task.started { " (started)" } else { "" })).collect()
    }

    pub fn undelivered(&self) -> BriefPart {
        let news =
            self.digest.undelivered.iter().filter(|it| !self.background.is_in_checkpoint(it.moment.order));
        BriefPart::new("Messages that never reached you", 3, news.map(|it| it.text.clone()).collect())
            .within(usize::MAX, Cut::Evenly)
    }

    /// Where room is short, the definitions give way before any file does.
    pub fn files(&self) -> BriefPart {
        let most = self.budget / 13;
        let is_short =
            |lines: &Vec<String>| lines.iter().map(|line| line.chars().count()).sum::<usize>() < most;
        let lines = if self.budget > BUDGET {
            self.file_lines(|_| usize::MAX)
        } else {
            Some(self.file_lines(|rank| if rank < LATEST_FILES { MOST_NAMES } else { 1 }))
                .filter(is_short)
                .unwrap_or_else(|| self.file_lines(|rank| usize::from(rank < LATEST_FILES)))
        };
        BriefPart::new("Files you changed, the latest first", 3, lines)
            .within(most, Cut::End)
            .shown_by(&self.show)
    }

    /// Files of one folder share a line, since most of a path is its folder. The latest file has the rank 0.
    fn file_lines(&self, names_at_rank: impl Fn(usize) -> usize) -> Vec<String> {
        let mut folders: Vec<(&str, Vec<String>)> = Vec::new();
        for (rank, EditedFile { path, names, .. }) in self.digest.files.iter().rev().enumerate() {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let names = &names[..names.len().min(names_at_rank(rank))];
            let file =
                if names.is_empty() { name.to_owned() } else { format!("{name} ({})", names.join(", ")) };
            match folders.iter_mut().find(|(known, _)| *known == folder) {
                Some((_, files)) => files.push(file),
                None => folders.push((folder, vec![file])),
            }
        }
        let line = |(folder, files): &(&str, Vec<String>)| match &files[..] {
            [_, _, ..] if !folder.is_empty() => format!("- In {folder}: {}", files.join(", ")),
            _ => format!("- {folder}{}", files.join(", ")),
        };
        folders.iter().map(line).map(|line| text::one_line(&line)).collect()
    }

    /// Those that a successor may want again: first those that were needed more than once, then checks, then the latest.
    pub fn commands(&self) -> BriefPart {
        let is_reusable = |it: &&Command| {
            let is_one_off =
                it.text.len() > SHORT_COMMAND && it.runs == 1 && chore::checks(&it.text).is_empty();
            it.outcome == Outcome::Done && !is_one_off && chore::is_reusable(&it.text)
        };
        let mut commands: Vec<&Command> =
            self.digest.runs.commands.iter().rev().filter(is_reusable).collect();
        commands.sort_by_cached_key(|it| {
            (it.text.len() > SHORT_COMMAND, it.runs == 1, chore::checks(&it.text).is_empty())
        });
        let lines = commands.iter().take(MOST_COMMANDS).map(|command| format!("- {}", command.text));
        BriefPart::new("Commands that worked", 2, lines.collect())
            .within(self.budget / 28, Cut::End)
            .shown_by(&self.show)
    }
}

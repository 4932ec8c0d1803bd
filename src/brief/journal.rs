//! The parts of a brief that come from the journal. Recorded text is always one line behind a dash,
//! or quoted, so none can pass for a section.

use std::collections::HashSet;

use super::layout::{BriefPart, Cut};
use crate::format::journal::Outcome;
use crate::format::journal::digest::{Command, Digest, EditedFile, MOST_STEPS, Note, code_names};
use crate::format::{markdown, text, time};
use crate::work::Work;

/// In characters, for a brief of the usual size.
const LONGEST_REPORT: usize = 1_200;
const LONGEST_STEP: usize = 140;
const LONGEST_LAST_STEP: usize = 420;

const MOST_NAMES: usize = 8;

pub struct JournalParts<'a> {
    pub digest: &'a Digest,
    /// The order of the last entry that the checkpoint covers. It outranks what was said until then.
    pub covered: Option<i64>,
    /// Whether more than the usual budget was asked for.
    pub at_length: bool,
}

impl JournalParts<'_> {
    pub fn requests(&self, work: &Work) -> BriefPart {
        let Digest { requests, requests_dropped, .. } = self.digest;
        let lines = requests.iter().map(|request| {
            let name = request.person.as_deref().and_then(|person| work.name_unless_mine(person));
            format!("- {}{}", name.map(|name| format!("{name}: ")).unwrap_or_default(), request.text)
        });
        let title = match requests.len() + requests_dropped {
            ..=1 => "What the user asked".to_owned(),
            count => format!("What the user asked ({count} messages, the latest last)"),
        };
        BriefPart::new(title, 8, lines.collect()).within(2_600, Cut::Middle)
    }

    pub fn plan(&self) -> BriefPart {
        let plan = self.digest.plan.iter().flat_map(|plan| quoted(&plan.text));
        BriefPart::new("The plan that the user approved", 2, plan.collect()).within(2_000, Cut::End)
    }

    pub fn tasks(&self) -> Vec<String> {
        let tasks = self.digest.tasks.iter();
        tasks.map(|task| format!("- {}{}", task.text, if task.started { " (started)" } else { "" })).collect()
    }

    /// The last long thing said. Its end stays, as the user's next "yes" answers it. So do the code names
    /// of what is cut: they are what one searches for.
    pub fn report(&self) -> BriefPart {
        let report = self
            .digest
            .report
            .as_ref()
            .filter(|report| self.is_news(report))
            .map_or("", |report| &report.text);
        let kept = if self.at_length { report.to_owned() } else { text::ends(report, LONGEST_REPORT) };
        let mut seen = HashSet::new();
        let lost: Vec<&str> =
            code_names(report).filter(|word| !kept.contains(word) && seen.insert(*word)).collect();
        let mut lines = quoted(&kept);
        lines.extend(
            (!lost.is_empty()).then(|| format!("It also spoke of {}.", text::some_of(&lost, 2 * MOST_NAMES))),
        );
        BriefPart::new("Your last report", 3, lines)
    }

    /// `journal` is the command that prints them all.
    pub fn steps(&self, journal: &str) -> BriefPart {
        let steps: Vec<&Note> = self.digest.steps.iter().filter(|step| self.is_news(step)).collect();
        let is_report = |step: &Note| {
            self.digest.report.as_ref().is_some_and(|report| report.order == step.order)
                && step.text.len() > LONGEST_LAST_STEP
        };
        let line = |(index, step): (usize, &&Note)| match index + 1 == steps.len() && !is_report(step) {
            _ if self.at_length => step.text.clone(),
            true => text::cut(&step.text, LONGEST_LAST_STEP),
            false => text::cut(&step.text, LONGEST_STEP),
        };
        let since = if self.covered.is_some() { " since the checkpoint" } else { "" };
        let until = self
            .digest
            .last
            .as_ref()
            .map(|last| format!(", until {}", time::minute(last.at)))
            .unwrap_or_default();
        let earlier = (steps.len() == MOST_STEPS).then(|| format!("Earlier ones: `{journal}`"));
        let lines = earlier.into_iter().chain(steps.iter().enumerate().map(line));
        BriefPart::new(format!("Last steps{since}{until}"), 5, lines.collect())
            .within(900, Cut::Start)
            .shown_by(journal)
    }

    pub fn messages(&self) -> BriefPart {
        let news = self.digest.messages.iter().rev().filter(|message| self.is_news(message));
        BriefPart::new("From other agents, the latest first", 3, news.map(|it| it.text.clone()).collect())
            .within(1_600, Cut::Evenly)
    }

    pub fn undelivered(&self) -> BriefPart {
        let news = self.digest.undelivered.iter().filter(|message| self.is_news(message));
        BriefPart::new("Messages that never reached you", 3, news.map(|it| it.text.clone()).collect())
            .within(usize::MAX, Cut::Evenly)
    }

    /// Files of one folder share a line, since most of a path is its folder.
    pub fn files(&self) -> BriefPart {
        let mut folders: Vec<(&str, Vec<String>)> = Vec::new();
        for (rank, EditedFile { path, names, .. }) in self.digest.files.iter().rev().enumerate() {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let names =
                &names[..names.len().min(if rank < MOST_NAMES || self.at_length { MOST_NAMES } else { 2 })];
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
        let lines = folders.iter().map(line).map(|line| text::one_line(&line));
        BriefPart::new("Files you changed, the latest first", 3, lines.collect()).within(1_300, Cut::End)
    }

    /// Where in the code the talk was, but for what `told` already names.
    pub fn discussed(&self, told: &[&BriefPart]) -> BriefPart {
        let is_new =
            |name: &&String| !told.iter().flat_map(|part| &part.lines).any(|line| line.contains(*name));
        let names: Vec<&str> = self
            .digest
            .discussed
            .iter()
            .rev()
            .filter(is_new)
            .take(3 * MOST_NAMES)
            .map(String::as_str)
            .collect();
        BriefPart::new(
            "Other code that came up, the latest first",
            1,
            Vec::from_iter((!names.is_empty()).then(|| names.join(", "))),
        )
    }

    /// Those that were needed more than once come first, and then the latest.
    pub fn commands(&self) -> BriefPart {
        let mut commands: Vec<&Command> = self.digest.commands.iter().rev().collect();
        commands.sort_by_key(|command| {
            (command.outcome != Outcome::Background, command.runs == 1, command.text.len() > 100)
        });
        let line = |command: &&Command| {
            format!(
                "- {}{}",
                command.text,
                if command.outcome == Outcome::Done { "" } else { command.outcome.mark() }
            )
        };
        BriefPart::new("Commands you ran, which worked unless marked", 2, commands.iter().map(line).collect())
            .within(700, Cut::End)
    }

    fn is_news(&self, note: &Note) -> bool {
        self.covered.is_none_or(|covered| note.order > covered)
    }
}

pub fn quoted(text: &str) -> Vec<String> {
    markdown::quote(text).lines().filter(|line| line.trim_end() != ">").map(str::to_owned).collect()
}

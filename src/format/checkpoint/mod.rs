//! `working-context.md`: an agent's snapshot of where its work stands.

mod parse;
mod topic;

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::{Result, bail};
use serde::Serialize;

pub use self::topic::Topic;
use super::decision::{self, DecisionContent};
use super::markdown::{self, says_nothing};
use super::{Name, Stamp, text, time};

/// With the limit on size, this bounds the memory that reading a checkpoint takes.
const MOST_LINES: usize = 100_000;

/// A checkpoint, or an update to one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    /// The agent's own title, and any text above the first section.
    pub intro: String,
    /// The standard sections in their order, then the agent's own as written.
    pub sections: Vec<Section>,
    /// The journal of an adopted file, from its heading on. It is never rewritten.
    pub part_b: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Section {
    /// Without its `#` marks.
    pub heading: String,
    pub body: String,
    pub topic: Option<Topic>,
    /// One of the nine, rather than a heading of the agent's own.
    #[serde(skip)]
    pub standard: bool,
    #[serde(skip)]
    depth: usize,
}

impl Section {
    fn new(heading: &str, depth: usize) -> Self {
        Topic::standard(heading).map_or_else(
            || Self {
                heading: heading.to_owned(),
                body: String::new(),
                topic: Topic::implied(heading),
                standard: false,
                depth: depth.clamp(2, 3),
            },
            |topic| Self::standard(topic, ""),
        )
    }

    pub fn standard(topic: Topic, body: &str) -> Self {
        Self { heading: topic.heading(), body: body.to_owned(), topic: Some(topic), standard: true, depth: 3 }
    }

    /// Whether the section is blank or says `None`.
    pub fn is_empty(&self) -> bool {
        says_nothing(&self.body)
    }

    /// The heading without a standard section's number.
    pub fn title(&self) -> &str {
        match self.heading.split_once(". ") {
            Some((_number, title)) if self.standard => title,
            _ => &self.heading,
        }
    }

    fn rank(&self) -> (bool, Option<Topic>) {
        if self.standard { (false, self.topic) } else { (true, None) }
    }
}

impl Checkpoint {
    /// Reads decoded text. Any text is some checkpoint, if only an empty one.
    pub fn parse(text: &str) -> Self {
        parse::checkpoint(text)
    }

    /// Reads a file, unless it is damaged. Its text is [`text::verbatim`], so an update keeps every byte.
    pub fn read(file: &[u8]) -> Result<Self> {
        if text::is_binary(file) {
            bail!("it is not text");
        }
        let text = text::verbatim(file);
        if text.lines().count() > MOST_LINES {
            bail!("it has more than {MOST_LINES} lines");
        }
        let checkpoint = Self::parse(&text);
        if let Some(line) = parse::conflict_marker(&text[..text.len() - checkpoint.part_b.len()]) {
            bail!("line {line} is a conflict marker");
        }
        Ok(checkpoint)
    }

    /// The same, with sections made of its text if it has none.
    pub fn sectioned(self) -> Self {
        if !self.sections.is_empty() || says_nothing(&self.intro) {
            return self;
        }
        Self { part_b: self.part_b, ..Self::parse(&parse::with_headings(&self.intro)) }
    }

    /// A standard section that is written twice is one section.
    fn add(&mut self, section: Section) {
        let twin = |other: &&mut Section| other.standard && other.topic == section.topic;
        match section.standard.then(|| self.sections.iter_mut().find(twin)).flatten() {
            Some(twin) if twin.is_empty() => *twin = section,
            Some(_) if section.is_empty() => {}
            Some(twin) => twin.body.extend(["\n", &section.body]),
            None => self.sections.push(section),
        }
    }

    /// The sections that say something.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| !section.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.sections().next().is_none() && self.intro.is_empty()
    }

    /// What the checkpoint says on a topic, under the standard heading or a common one.
    pub fn on(&self, topic: Topic) -> Option<&str> {
        self.sections().find(|section| section.topic == Some(topic)).map(|section| section.body.as_str())
    }

    pub fn objective(&self) -> Option<&str> {
        self.on(Topic::Objective)
    }

    /// What the work is for, in a line, wherever the checkpoint says it: under a heading, in one, or after a label.
    pub fn aim(&self) -> Option<String> {
        let first = |body| markdown::items(body).into_iter().next();
        let labelled = |line: &str| {
            let (label, value) = markdown::labelled(line)?;
            let is_aim = matches!(Topic::implied(&label)?, Topic::Objective | Topic::ActiveTask);
            (is_aim && !value.is_empty()).then(|| text::one_line(value))
        };
        let headings = self.sections.iter().map(|section| section.heading.as_str());
        let mut lines = self.intro.lines().map(|line| line.trim_start_matches(['#', ' '])).chain(headings);
        // A title of a word or two, such as "Handoff", says less than the first words below it.
        let title =
            self.headline().filter(|title| title.split(' ').count() > 2 || title.chars().count() > 12);
        (self.objective().and_then(first))
            .or_else(|| lines.find_map(labelled))
            .or(title)
            .or_else(|| {
                first(self.on(Topic::ActiveTask).or(self.sections().next().map(|it| it.body.as_str()))?)
            })
            .or_else(|| self.headline())
    }

    pub fn next(&self) -> Option<&str> {
        self.on(Topic::Next)
    }

    /// The list items on a topic, each on one line. A paragraph counts as an item.
    pub fn items(&self, topic: Topic) -> Vec<String> {
        let bodies = self.sections().filter(|section| section.topic == Some(topic));
        bodies.flat_map(|section| markdown::items(&section.body)).filter(|item| !says_nothing(item)).collect()
    }

    pub fn blockers(&self) -> Vec<String> {
        self.items(Topic::Blockers)
    }

    /// The paths listed as critical, without the remarks that follow them.
    pub fn files(&self) -> Vec<String> {
        let path = |item: String| {
            let word =
                item.split('`').nth(1).or_else(|| item.split(' ').next())?.trim_end_matches([':', ',', ';']);
            word.contains(['/', '.']).then(|| word.to_owned())
        };
        self.items(Topic::Files).into_iter().filter_map(path).collect()
    }

    pub fn decisions(&self) -> Vec<DecisionContent> {
        let sections = self.sections().filter(|section| section.topic == Some(Topic::Decisions));
        sections.flat_map(|section| decision::in_section(&section.body)).collect()
    }

    /// One line that says what the checkpoint is about: its title, else its first words.
    pub fn headline(&self) -> Option<String> {
        let title =
            self.intro.lines().find_map(|line| line.strip_prefix('#')?.strip_prefix(char::is_whitespace));
        let first_words = || {
            let body =
                self.objective().or_else(|| Some(&self.sections().next()?.body)).unwrap_or(&self.intro);
            markdown::items(body).into_iter().next()
        };
        title.map(text::one_line).or_else(first_words)
    }

    /// Applies an update, and returns the headings of the agent's own that it dropped.
    ///
    /// A section replaces the one on its topic, and the agent's own sections are replaced as a
    /// group. A heading with nothing under it is not given; `None` clears.
    pub fn update(&mut self, mut update: Self) -> Vec<String> {
        update.sections.retain(|section| !section.body.is_empty());
        let brings_own = update.sections.iter().any(|section| !section.standard);
        let topics: HashSet<Topic> = update.sections.iter().filter_map(|section| section.topic).collect();
        let headings: HashSet<&str> =
            update.sections.iter().map(|section| section.heading.as_str()).collect();
        let replaced = |old: &Section| {
            old.topic.is_some_and(|topic| topics.contains(&topic)) || headings.contains(&*old.heading)
        };
        self.sections.retain(|old| !replaced(old));
        let dropped =
            self.sections.extract_if(.., |old| brings_own && !old.standard).map(|old| old.heading).collect();
        if brings_own || !update.intro.is_empty() {
            self.intro = update.intro;
        }
        self.sections.extend(update.sections);
        self.sections.sort_by_key(Section::rank);
        dropped
    }

    /// The whole file. Where any standard section is in use, all nine are written.
    pub fn render(&self, agent: &Name, stamp: &Stamp) -> String {
        let mut file = format!(
            "# Working Context — {agent}\n_Last updated: {}_\n\n## Part A — Current-State Snapshot\n_Checkpoint trigger: {}_\n",
            time::stamp(stamp.at),
            stamp.trigger
        );
        if !self.intro.is_empty() {
            let _ = write!(file, "\n{}\n", self.intro);
        }
        if self.sections().any(|section| section.standard) {
            for topic in Topic::ALL {
                let section =
                    self.sections().find(|section| section.standard && section.topic == Some(topic));
                let _ = write!(
                    file,
                    "\n### {}\n{}\n",
                    topic.heading(),
                    section.map_or("None", |section| &section.body)
                );
            }
        }
        for section in self.sections.iter().filter(|section| !section.standard) {
            let _ = write!(file, "\n{} {}\n{}\n", "#".repeat(section.depth), section.heading, section.body);
        }
        if !self.part_b.is_empty() {
            file.extend(["\n", &self.part_b]);
        }
        file
    }

    /// The time in the file's `_Last updated_` line.
    pub fn last_updated(file: &str) -> Option<time::Time> {
        let frame = file.lines().take(8).filter(|line| line.starts_with('_'));
        frame
            .filter_map(|line| line.split_once([':', '：']))
            .find_map(|(_, at)| time::parse_utc(at.trim().trim_end_matches('_')))
    }
}

//! The parts of a brief that come from an agent's own files and its team's, and how much each matters.

use std::collections::HashSet;

use anyhow::Result;

use super::Briefer;
use super::layout::{BriefPart, Cut};
use crate::documents::Document;
use crate::format::checkpoint::{Section, Topic};
use crate::format::journal::{self, Entry};
use crate::format::lists::promises;
use crate::format::team::ledger::Rule;
use crate::format::{Agent, Decision, PathKind, Time, WorkFile, ZonePath, markdown, text, time};
use crate::merge::conflicts::Unsettled;
use crate::teams;
use crate::zone::Workstation;
use crate::zone::workstation::{Recovered, decisions, tasks};

pub struct WorkstationParts<'a, 's> {
    pub shared: &'a Briefer<'a, 's>,
    pub agent: &'a Agent,
    /// The agent as commands spell it.
    pub name: &'a str,
    pub last: &'a Recovered,
    /// The command that prints that checkpoint in full.
    pub show_checkpoint: String,
}

impl WorkstationParts<'_, '_> {
    /// Where the work stands.
    pub fn state(&self, long_role: &str) -> Vec<BriefPart> {
        let readme = format!("atwz show {}", self.agent.file(WorkFile::README));
        vec![
            self.on(Topic::Objective, "Objective", 4),
            self.on(Topic::ActiveTask, "Active task", 2),
            self.on(Topic::Next, "Next", 4),
            BriefPart::new("Role", 4, quoted(long_role)).shown_by(&readme),
        ]
    }

    /// What binds the agent, and what waits for it.
    pub fn duties(&self, decisions: &[Decision]) -> Result<Vec<BriefPart>> {
        let name = self.name;
        let (rules, (new_rules, old_rules)) = (format!("atwz rule list --as {name}"), self.rules());

        Ok(vec![
            BriefPart::new("Open promises", 3, self.promises()?)
                .shown_by(&format!("atwz show {}", self.agent.file(promises::FILE))),
            BriefPart::new("New rules (acknowledge with `atwz rule ack`)", 3, new_rules).shown_by(&rules),
            BriefPart::new("Unsettled conflicts", 1, self.conflicts()).shown_by("atwz status"),
            BriefPart::new("Team", 3, self.team()?).shown_by("atwz team list"),
            standing_decisions(decisions, name),
            BriefPart::new("Open documents", 2, self.documents())
                .shown_by(&format!("atwz inbox --as {name}")),
            self.on(Topic::Blockers, "Blockers", 2),
            BriefPart::new("Team rules", 1, old_rules).shown_by(&rules),
            // Nobody knows which of an agent's own headings holds the next step, so each gets its share.
            BriefPart::new("Rest of the checkpoint", 3, self.rest()?)
                .within(usize::MAX, Cut::Evenly)
                .shown_by(&self.show_checkpoint),
        ])
    }

    fn on(&self, topic: Topic, title: &str, weight: usize) -> BriefPart {
        let sections = self.last.checkpoint.sections().filter(|section| section.topic == Some(topic));
        let lines = sections.flat_map(|section| lines(&section.body)).collect();
        BriefPart::new(self.title(title, Some(topic)), weight, lines).shown_by(&self.show_checkpoint)
    }

    fn title(&self, title: &str, topic: Option<Topic>) -> String {
        let is_blank = self
            .last
            .stamp
            .as_ref()
            .zip(topic)
            .is_some_and(|(stamp, topic)| stamp.blank.contains(topic.digit()));
        format!("{title}{}", if is_blank { " (from an earlier checkpoint; may be stale)" } else { "" })
    }

    pub fn tasks(&self) -> Result<Vec<String>> {
        let tasks = tasks::tasks_of_line(&self.shared.work, self.agent)?;
        Ok(tasks.iter().map(|open| format!("- {}", open.task.text)).collect())
    }

    fn promises(&self) -> Result<Vec<String>> {
        let line = |promise: &promises::Promise| {
            let to = promise.to.as_ref().map(|to| format!("to {to}: ")).unwrap_or_default();
            let overdue = if promise.is_overdue(self.shared.now.date_naive()) { " (overdue)" } else { "" };
            format!("- {} {to}{}{overdue}", text::abbreviate(&promise.id), promise.text)
        };
        Ok(crate::zone::workstation::promises::open_promises(self.shared.tree, self.agent)?
            .iter()
            .map(line)
            .collect())
    }

    /// Those that the agent has yet to acknowledge, and the others.
    fn rules(&self) -> (Vec<String>, Vec<String>) {
        let rules = self.agent.team().and_then(|team| self.shared.rules.get(team));
        let (new, old): (Vec<&Rule>, Vec<&Rule>) =
            rules.into_iter().flatten().partition(|rule| rule.awaits(self.agent));
        let line = |rule: &Rule| format!("- {}: {}", rule.label(), text::one_line(&rule.text));
        (new.into_iter().map(line).collect(), old.into_iter().rev().map(line).collect())
    }

    /// Those in the agent's own files; and in files that nobody owns, for whoever has no lead to ask.
    fn conflicts(&self) -> Vec<String> {
        let concerns = |conflict: &&Unsettled| match PathKind::owner(&conflict.path) {
            Some(owner) => owner == *self.agent,
            None => !matches!(self.agent, Agent::Member(..)),
        };
        let line = |conflict: &Unsettled| {
            let quoted = |path: &ZonePath| shlex::try_quote(path.as_str()).unwrap_or_default().into_owned();
            let (path, other) = (quoted(&conflict.path), quoted(&conflict.other));
            format!("- Compare `atwz show {other}`, then `atwz settle {path} --keep current` (or `other`)")
        };
        self.shared.conflicts.iter().filter(concerns).map(line).collect()
    }

    fn team(&self) -> Result<Vec<String>> {
        let Some(roster) = self.shared.roster(self.agent).filter(|_| self.agent.is_lead()) else {
            return Ok(Vec::new());
        };
        let mut lines: Vec<String> = roster.problem().into_iter().collect();
        for member in &roster.members {
            let mut facts: Vec<&str> = member.model.as_deref().into_iter().collect();
            facts.extend((!member.status.is_awake()).then(|| member.status.as_str()));
            let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
            let role = teams::role_as(self.shared.tree, &member.agent, Some(member))?;
            let signature = self.shared.work.signature(&role)?;
            lines.push(format!(
                "- {}{facts}{signature}: {}",
                member.agent,
                text::cut(&text::one_line(&role), 70)
            ));
        }
        Ok(lines)
    }

    fn documents(&self) -> Vec<String> {
        if self.agent.is_person() {
            return Vec::new();
        }
        let (&Briefer { ref mail, now, .. }, actor) = (self.shared, self.agent.into());
        let near = self.agent.team();
        let line = |document: &Document, route: String| {
            let age = |date: Time| {
                if (now - date).num_hours() < 1 { "new".into() } else { time::age(date, now) }
            };
            let age = document.date.map(|date| format!(", {}", age(date))).unwrap_or_default();
            let subject =
                document.problem().unwrap_or_else(|| text::cut(&text::one_line(&document.subject), 100));
            format!(
                "- {} {} {route}, {}{age}: {subject}",
                document.short_id(),
                document.kind,
                document.status.as_str()
            )
        };
        let received = mail
            .inbox(&actor)
            .into_iter()
            .map(|document| line(document, format!("from {}", document.sender.short(near))));
        let sent = mail
            .sent(&actor)
            .into_iter()
            .map(|document| line(document, format!("to {}", document.recipient_names())));
        received.chain(sent).collect()
    }

    /// What no other part has said.
    fn rest(&self) -> Result<Vec<String>> {
        let workstation = Workstation::new(self.shared.tree, self.agent);
        let checkpoint = &self.last.checkpoint;
        let mut said = vec![Topic::Objective, Topic::ActiveTask, Topic::Next, Topic::Blockers];
        if checkpoint.on(Topic::Decisions).is_some() {
            let recorded: HashSet<String> = decisions::like(
                self.shared.tree,
                self.agent,
                checkpoint.decisions().iter().map(|choice| choice.key()),
            )?
            .iter()
            .map(|decision| decision.key())
            .collect();
            said.extend(
                checkpoint
                    .decisions()
                    .iter()
                    .all(|choice| recorded.contains(&choice.key()))
                    .then_some(Topic::Decisions),
            );
        }
        if checkpoint.on(Topic::Commitments).is_some()
            && !promises::parse(&workstation.text(promises::FILE)?).is_empty()
        {
            said.push(Topic::Commitments);
        }
        let is_unsaid = |section: &&Section| section.topic.is_none_or(|topic| !said.contains(&topic));
        let intro = lines(&checkpoint.intro).into_iter().map(|line| line.trim_start_matches("# ").to_owned());
        let mut rest = vec![intro.collect::<Vec<_>>().join("\n")];
        for section in checkpoint.sections().filter(is_unsaid) {
            rest.push(format!(
                "### {}\n{}",
                self.title(section.title(), section.topic),
                lines(&section.body).join("\n")
            ));
        }
        // The original's last journal entry holds the conversation that led to the checkpoint.
        let is_current = |entry: &Entry| {
            self.last.stamp.as_ref().is_none_or(|stamp| (stamp.at - entry.at).num_hours() < 1)
        };
        let entry = journal::entries(&checkpoint.part_b).pop().filter(is_current);
        rest.extend(entry.map(|entry| {
            format!("{}, {}:\n{}", time::minute(entry.at), entry.subject, lines(&entry.body).join("\n"))
        }));
        rest.retain(|passage| !passage.is_empty());
        Ok(rest)
    }
}

pub fn standing_decisions(decisions: &[Decision], name: &str) -> BriefPart {
    let lines = decisions.iter().rev().map(|decision| format!("- {}", decision_line(decision)));
    BriefPart::new("Standing decisions", 3, lines.collect()).shown_by(&format!("atwz log {name} --decisions"))
}

fn quoted(text: &str) -> Vec<String> {
    markdown::quote(text).lines().filter(|line| line.trim_end() != ">").map(str::to_owned).collect()
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

pub fn decision_line(decision: &Decision) -> String {
    let reason = decision.reason.as_ref().map(|reason| format!(" Why: {reason}")).unwrap_or_default();
    let stop = if reason.is_empty() || decision.text.ends_with(['.', '。', '!', '?']) { "" } else { "." };
    format!("{} {}{stop}{reason}", text::abbreviate(&decision.id), decision.text)
}

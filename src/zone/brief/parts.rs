//! What goes into a brief, in what order, and how much each part matters.

use std::collections::HashSet;

use anyhow::Result;

use super::Briefer;
use super::layout::Part;
use crate::model::checkpoint::{Section, Topic};
use crate::model::journal::Entry;
use crate::model::lists::promises;
use crate::model::team::ledger::Rule;
use crate::model::{Agent, Decision, Place, Time, WorkFile, ZonePath, journal, text, time};
use crate::zone::conflicts::Unsettled;
use crate::zone::journal::Journal;
use crate::zone::mail::Letter;
use crate::zone::workstation::Recovered;
use crate::zone::{Workstation, decide, lists};

/// More entries than any budget holds, so that an agent that never saves is still quick to brief.
const RECENT_ENTRIES: usize = 200;

pub struct Parts<'a, 's> {
    pub shared: &'a Briefer<'a, 's>,
    pub agent: &'a Agent,
    /// The agent as commands spell it.
    pub name: &'a str,
    pub last: &'a Recovered,
}

impl Parts<'_, '_> {
    pub fn in_order(&self, long_role: &str) -> Result<Vec<Part>> {
        let Self { shared: &Briefer { tree, .. }, agent, name, .. } = *self;
        let workstation = Workstation::new(tree, agent);
        let since = self.last.stamp.as_ref().map(|stamp| stamp.at);
        let (undelivered, steps): (Vec<Entry>, Vec<Entry>) = Journal::new(tree, agent)
            .after_checkpoint(self.last.stamp.as_ref(), RECENT_ENTRIES)?
            .into_iter()
            .partition(|entry| entry.subject == journal::UNDELIVERED);
        let journal = format!("atwz log {} -p -n 20", agent.file(WorkFile::JOURNAL));
        let checkpoint = self.last.show_command(name);
        let file = |file: &str| format!("atwz show {}", agent.file(file));
        let decisions = decide::standing(tree, agent)?;
        let (rules, (new_rules, old_rules)) = (format!("atwz rule list --as {name}"), self.rules());
        Ok(vec![
            part("Objective", 4, self.on(Topic::Objective), &checkpoint),
            part("Active task", 2, self.on(Topic::ActiveTask), &checkpoint),
            part("Next", 4, self.on(Topic::Next), &checkpoint),
            part("Role", 4, lines(long_role), &file(WorkFile::README)),
            Part {
                keep_end: true,
                ..part(
                    if since.is_some() { "Since the checkpoint" } else { "So far" },
                    5,
                    entry_lines(&steps),
                    &journal,
                )
            },
            part("Messages that never reached you", 3, entry_lines(&undelivered), &journal),
            part("Tasks", 2, self.tasks()?, &format!("atwz task list --as {name}")),
            part("Open promises", 3, self.promises()?, &file(promises::FILE)),
            part("New rules (acknowledge with `atwz rule ack`)", 3, new_rules, &rules),
            part("Unsettled conflicts", 1, self.conflicts(), "atwz status"),
            part("Team", 3, self.team()?, "atwz team list"),
            part(
                "Standing decisions",
                3,
                decisions.iter().rev().map(decision_line).collect(),
                &format!("atwz log {name} --decisions"),
            ),
            part("Open documents", 2, self.documents(), &format!("atwz inbox --as {name}")),
            part("Blockers", 2, self.on(Topic::Blockers), &checkpoint),
            part("Team rules", 1, old_rules, &rules),
            part("Rest of the checkpoint", 3, self.rest(&workstation)?, &checkpoint),
        ])
    }

    fn on(&self, topic: Topic) -> Vec<String> {
        let sections = self.last.checkpoint.sections().filter(|section| section.topic == Some(topic));
        sections.flat_map(|section| lines(&section.body)).collect()
    }

    fn tasks(&self) -> Result<Vec<String>> {
        let tasks = lists::open_tasks(self.shared.tree, self.agent)?;
        Ok(tasks.iter().map(|open| format!("- {}", open.task.text)).collect())
    }

    fn promises(&self) -> Result<Vec<String>> {
        let line = |promise: &promises::Promise| {
            let to = promise.to.as_ref().map(|to| format!("to {to}: ")).unwrap_or_default();
            let overdue = if promise.is_overdue(self.shared.now.date_naive()) { " (overdue)" } else { "" };
            format!("- {} {to}{}{overdue}", text::abbreviate(&promise.id), promise.text)
        };
        Ok(lists::open_promises(self.shared.tree, self.agent)?.iter().map(line).collect())
    }

    /// Those that the agent has yet to acknowledge, and the others.
    fn rules(&self) -> (Vec<String>, Vec<String>) {
        let rules = self.agent.team().and_then(|team| self.shared.rules.get(team));
        let (new, old): (Vec<&Rule>, Vec<&Rule>) =
            rules.into_iter().flatten().partition(|rule| rule.awaits(self.agent));
        let line = |rule: &Rule| format!("- {}: {}", rule.id, text::one_line(&rule.text));
        (new.into_iter().map(line).collect(), old.into_iter().rev().map(line).collect())
    }

    /// Those in the agent's own files; and in files that nobody owns, for whoever has no lead to ask.
    fn conflicts(&self) -> Vec<String> {
        let concerns = |conflict: &&Unsettled| match Place::owner(&conflict.path) {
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
        let Some(lineup) = self.shared.lineup(self.agent).filter(|_| self.agent.is_lead()) else {
            return Ok(Vec::new());
        };
        let mut lines: Vec<String> = lineup.problem().into_iter().collect();
        for member in &lineup.members {
            let mut facts: Vec<&str> = member.model.as_deref().into_iter().collect();
            facts.extend((!member.standing.is_awake()).then(|| member.standing.as_str()));
            let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
            let role = member.role(self.shared.tree)?;
            lines.push(format!("- {}{facts}: {}", member.agent, text::cut(&text::one_line(&role), 70)));
        }
        Ok(lines)
    }

    fn documents(&self) -> Vec<String> {
        let (&Briefer { ref mail, now, .. }, actor) = (self.shared, self.agent.into());
        let near = self.agent.team();
        let line = |letter: &Letter, route: String| {
            let age = |date: Time| {
                if (now - date).num_hours() < 1 { "new".into() } else { time::age(date, now) }
            };
            let age = letter.date.map(|date| format!(", {}", age(date))).unwrap_or_default();
            let subject =
                letter.problem().unwrap_or_else(|| text::cut(&text::one_line(&letter.subject), 100));
            format!(
                "- {} {} {route}, {}{age}: {subject}",
                letter.short_id(),
                letter.kind,
                letter.status.as_str()
            )
        };
        let received = mail
            .inbox(&actor)
            .into_iter()
            .map(|letter| line(letter, format!("from {}", letter.sender.short(near))));
        let sent = mail
            .sent(&actor)
            .into_iter()
            .map(|letter| line(letter, format!("to {}", letter.recipient_names())));
        received.chain(sent).collect()
    }

    /// What no other part has said.
    fn rest(&self, workstation: &Workstation) -> Result<Vec<String>> {
        let checkpoint = &self.last.checkpoint;
        let mut said = vec![Topic::Objective, Topic::ActiveTask, Topic::Next, Topic::Blockers];
        if checkpoint.on(Topic::Decisions).is_some() {
            let recorded: HashSet<String> =
                workstation.decisions()?.iter().map(|decision| decision.key()).collect();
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
        let mut rest: Vec<String> = lines(&checkpoint.intro)
            .into_iter()
            .map(|line| line.trim_start_matches("# ").to_owned())
            .collect();
        for section in checkpoint.sections().filter(is_unsaid) {
            rest.push(format!("### {}", section.title()));
            rest.extend(lines(&section.body));
        }
        // The original's last journal entry holds the conversation that led to the checkpoint.
        let is_current = |entry: &Entry| {
            self.last.stamp.as_ref().is_none_or(|stamp| (stamp.at - entry.at).num_hours() < 1)
        };
        rest.extend(entry_lines(journal::entries(&checkpoint.part_b).pop().filter(is_current).as_slice()));
        Ok(rest)
    }
}

fn part(title: &str, weight: usize, lines: Vec<String>, command: &str) -> Part {
    Part { title: title.to_owned(), lines, weight, keep_end: false, command: command.to_owned() }
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

fn entry_lines(entries: &[Entry]) -> Vec<String> {
    let of_entry = |entry: &Entry| {
        let body = lines(&entry.body).into_iter().filter(|line| !line.starts_with(journal::OWN_LINE));
        std::iter::once(format!("{}, {}:", time::minute(entry.at), entry.subject)).chain(body)
    };
    entries.iter().flat_map(of_entry).collect()
}

fn decision_line(decision: &Decision) -> String {
    let reason = decision.reason.as_ref().map(|reason| format!(" Why: {reason}")).unwrap_or_default();
    let stop = if reason.is_empty() || decision.text.ends_with(['.', '。', '!', '?']) { "" } else { "." };
    format!("- {} {}{stop}{reason}", text::abbreviate(&decision.id), decision.text)
}

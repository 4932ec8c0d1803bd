//! What the status warns of, in the words that the terminal and the page share.

use super::request::{Machine, ZoneStatus};
use super::{AgentStatus, Overlap};
use crate::code::CodeStatus;
use crate::format::team::roster::MemberStatus;
use crate::format::{Time, text};
use crate::merge::conflicts::Unsettled;
use crate::page::when;
use crate::sync::Unpushed;

/// How many agents, files or worktrees a remark names.
const MOST_NAMED: usize = 3;

/// One line, with any command in backticks.
pub struct Remark {
    /// What comes before the text of a warning. Other remarks have none.
    pub label: Option<&'static str>,
    pub text: String,
}

impl Remark {
    fn plain(text: impl Into<String>) -> Self {
        Self { label: None, text: text.into() }
    }

    fn warning(label: &'static str, text: impl Into<String>) -> Self {
        Self { label: Some(label), text: text.into() }
    }
}

impl AgentStatus {
    /// Such as `2 tasks` and `1 new rule`.
    pub fn open_items(&self) -> Vec<String> {
        let counts = [
            (self.open_tasks, "task"),
            (self.open_promises, "promise"),
            (self.unacknowledged_rules, "new rule"),
        ];
        counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| text::count(count, noun))
            .collect()
    }

    /// The words for what keeps it from working, or shows that it has stopped.
    pub fn flags(&self, machine: &Machine) -> Vec<String> {
        let flags = [
            (self.status == MemberStatus::Benched, "benched"),
            (self.status == MemberStatus::FailedToReactivate, "failed to reactivate"),
            (machine.unconfirmed.contains(&self.name), "not back yet"),
            (self.stale, "stale"),
            (self.silent, "silent"),
        ];
        let elsewhere = self.running_on.iter().map(|machine| format!("seems to be running on {machine}"));
        elsewhere
            .chain(flags.into_iter().filter(|(holds, _)| *holds).map(|(_, flag)| flag.to_owned()))
            .collect()
    }
}

impl Overlap {
    pub fn remark(&self) -> Remark {
        let names: Vec<String> = self.agents.iter().map(ToString::to_string).collect();
        let names = if names.len() == 2 { names.join(" and ") } else { text::some_of(&names, MOST_NAMED) };
        let shared = Vec::from_iter(self.shared.iter().map(String::as_str)).join(", ");
        Remark::warning("overlap", format!("{} of {names}: {shared}", self.kind))
    }
}

impl ZoneStatus {
    /// The files that cannot be read, and those with a conflict.
    pub fn broken_files(&self) -> Vec<Remark> {
        let conflict = |conflict: &Unsettled| {
            let path = shlex::try_quote(conflict.path.as_str()).unwrap_or_default();
            Remark::warning("conflict", format!("`atwz settle {path} --keep current` (or other)"))
        };
        let problems =
            self.overview.problems.iter().map(|problem| Remark::warning("not understood", problem));
        problems.chain(self.conflicts.iter().map(conflict)).collect()
    }
}

impl Machine {
    /// What is saved and what is pushed, and what has gone wrong with either.
    pub fn remarks(&self) -> Vec<Remark> {
        let snapshots = self.snapshots();
        let pushed = self.pushed(if snapshots.is_empty() { "Everything" } else { "Everything else" });
        let mut remarks = vec![self.saved()];
        remarks.extend(snapshots);
        remarks.push(pushed);
        if self.shares_always {
            remarks.push(Remark::plain(
                "Each push shares your sessions with all who can read the remote; `atwz share --always off` ends that.",
            ));
        }
        let failures = [
            ("Recording", &self.not_recording),
            ("Slow", &self.slow_push),
            ("The last automatic sync failed", &self.sync_failure),
        ];
        remarks.extend(
            failures.into_iter().filter_map(|(label, why)| Some(Remark::warning(label, why.as_ref()?))),
        );
        remarks
    }

    fn saved(&self) -> Remark {
        if self.unsaved.is_empty() {
            return Remark::plain("Everything is saved.");
        }
        let files = Vec::from_iter(self.unsaved.iter().map(|file| file.as_str()));
        Remark::warning("Unsaved", format!("{}; run `atwz save`", text::some_of(&files, MOST_NAMED)))
    }

    fn pushed(&self, everything: &str) -> Remark {
        let since = |time: Time| format!("since {}", when::minute(time));
        match (&self.unpushed, self.unsent_since) {
            (None, Some(time)) => Remark::plain(format!(
                "Never pushed: the work {} is only on this machine. `atwz push REMOTE` makes a copy elsewhere.",
                since(time)
            )),
            (None, None) => Remark::plain("Never pushed; `atwz push REMOTE` makes a copy elsewhere."),
            (Some(Unpushed { remote, commits: 0, record, .. }), _) if record.is_empty() => {
                Remark::plain(format!("{everything} is pushed to {remote}."))
            }
            (Some(Unpushed { remote, commits, since: oldest, record }), unsent_since) => {
                let mut parts = Vec::from_iter((*commits > 0).then(|| text::count(*commits, "commit")));
                parts.extend((!record.is_empty()).then(|| record.described()));
                let since =
                    oldest.or(unsent_since).map(|time| format!(", {}", since(time))).unwrap_or_default();
                Remark::warning(
                    "Unpushed",
                    format!("{} for {remote}{since}; run `atwz sync`", parts.join(" and ")),
                )
            }
        }
    }

    /// Nothing, if the snapshots of code are as they should be.
    fn snapshots(&self) -> Vec<Remark> {
        let CodeStatus { on, remote, unsent, troubles } = &self.code;
        let stays_here = *on && remote.is_none();
        // With a remote, the worktrees have just been looked at. Without, there is only the last round to go by.
        let troubles = troubles.iter().chain(self.snapshot_trouble.iter().filter(|_| stays_here));
        let mut remarks: Vec<Remark> = troubles.map(|trouble| Remark::warning("Code", trouble)).collect();
        if stays_here {
            remarks.push(Remark::plain(
                "Snapshots of code stay on this machine; `atwz code on REMOTE` sends them, sealed.",
            ));
        } else if let Some(remote) = remote.as_ref().filter(|_| !unsent.is_empty()) {
            let work = text::some_of(unsent, MOST_NAMED);
            remarks.push(Remark::warning("Unpushed code", format!("{work}, for {remote}; run `atwz sync`")));
        }
        remarks
    }
}

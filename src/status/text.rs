//! The screen that says where things stand.

use super::request::{Machine, ZoneStatus};
use super::{AgentStatus, Overview};
use crate::documents::Document;
use crate::format::team::roster::MemberStatus;
use crate::format::{Time, text, time};
use crate::page::{Page, Style, fit, when};
use crate::sync::Unpushed;

/// How many of an agent's blockers or documents, or of the unsaved files, the screen names.
const MOST_NAMED: usize = 3;
/// Lines are cut to this in a pipe, where a model pays for each character.
const PIPE_WIDTH: usize = 120;

pub fn agents(page: &mut Page, status: &ZoneStatus) {
    for session in &status.sessions {
        let end = if session.card.mid_turn { ", mid-turn" } else { "" };
        let whose = session.whose.as_ref().map(|name| format!("{name}'s ")).unwrap_or_default();
        page.text(format!("{whose}session ")).styled(Style::Id, &session.name);
        page.styled(
            Style::Dim,
            format!("  {}, {} ago{end}", session.card.client, time::age(session.card.last, status.at)),
        )
        .end_line();
        entry(page, "  ", "", &session.card.title);
    }
    if !status.sessions.is_empty() {
        page.end_line();
    } else if status.overview.agents.is_empty() {
        page.line("no agents yet; make one with `atwz onboard NAME --role TEXT`\n");
    }
    let same_team = |one: &AgentStatus, other: &AgentStatus| one.team.is_some() && one.team == other.team;
    for group in status.overview.agents.chunk_by(same_team) {
        let team = group.first().and_then(|agent| agent.team.as_ref());
        if let Some(team) = team {
            page.styled(Style::Heading, team).end_line();
        }
        group.iter().for_each(|agent| condition(page, status, agent, if team.is_some() { "  " } else { "" }));
        page.end_line();
    }
}

fn condition(page: &mut Page, status: &ZoneStatus, agent: &AgentStatus, indent: &str) {
    let age = agent.checkpoint_at.map(|at| format!("checkpoint {} ago", time::age(at, status.at)));
    let counts = [
        (agent.open_tasks, "task"),
        (agent.open_promises, "promise"),
        (agent.unacknowledged_rules, "new rule"),
    ];
    let counts =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| text::count(count, noun));
    let facts: Vec<String> = std::iter::once(age.unwrap_or("no checkpoint".into())).chain(counts).collect();
    let elsewhere = format!("seems to be running on {}", agent.running_on.as_deref().unwrap_or_default());
    let flags = [
        (agent.running_on.is_some(), elsewhere.as_str()),
        (agent.status == MemberStatus::Benched, "benched"),
        (agent.status == MemberStatus::FailedToReactivate, "failed to reactivate"),
        (status.machine.unconfirmed.contains(&agent.name), "not back yet"),
        (agent.stale, "stale"),
        (agent.silent, "silent"),
    ];
    page.text(indent).styled(Style::Agent, &agent.name).text(if agent.name.is_lead() {
        " (lead)  "
    } else {
        "  "
    });
    page.styled(Style::Dim, facts.join(", "));
    for (_, flag) in flags.iter().filter(|(holds, _)| *holds) {
        page.text("  ").styled(Style::Warning, flag);
    }
    page.end_line();

    let indent = format!("{indent}  ");
    agent.objective.iter().for_each(|objective| entry(page, &indent, "", objective));
    agent.blockers.iter().take(MOST_NAMED).for_each(|blocker| entry(page, &indent, "blocked: ", blocker));
    for document in agent.documents.iter().take(MOST_NAMED) {
        entry(page, &indent, &format!("{} ", document.short_id()), &describe(document, status.at));
    }
    for (count, noun, command) in
        [(agent.blockers.len(), "more blocker", "brief"), (agent.documents.len(), "more document", "inbox")]
    {
        if count > MOST_NAMED {
            let more = text::count(count - MOST_NAMED, noun);
            page.styled(Style::Dim, format!("{indent}and {more}: `atwz {command} {}`", agent.name.address()))
                .end_line();
        }
    }
}

fn describe(document: &Document, now: Time) -> String {
    let age = document.date.map(|date| format!(", {} ago", time::age(date, now))).unwrap_or_default();
    format!("{} from {}{age}: {}", document.kind, document.sender, document.subject)
}

pub fn concerns(page: &mut Page, status: &ZoneStatus) {
    let Overview { overlaps, overdue_promises, overdue_documents, for_user, problems, .. } = &status.overview;
    let mut concerns: Vec<(&str, String)> = Vec::new();
    for document in for_user {
        let label = if document.lacks_taker() { "needs a taker: " } else { "for the user: " };
        concerns.push((label, format!("{} {}", document.short_id(), describe(document, status.at))));
    }
    for owed in overdue_promises {
        let id = text::abbreviate(&owed.promise.id);
        concerns.push(("overdue promise: ", format!("{id} of {}: {}", owed.agent, owed.promise.text)));
    }
    for document in overdue_documents {
        let waiting = document.waiting_names();
        concerns.push((
            "overdue document: ",
            format!("{} for {waiting}: {}", document.short_id(), document.subject),
        ));
    }
    for overlap in overlaps {
        let names: Vec<String> = overlap.agents.iter().map(ToString::to_string).collect();
        let names = if names.len() == 2 { names.join(" and ") } else { text::some_of(&names, MOST_NAMED) };
        concerns.push((
            "overlap: ",
            format!(
                "{} of {names}: {}",
                overlap.kind,
                Vec::from_iter(overlap.shared.iter().cloned()).join(", ")
            ),
        ));
    }
    if concerns.len() + problems.len() + status.conflicts.len() == 0 {
        return;
    }
    page.styled(Style::Heading, "Needs attention").end_line();
    concerns.iter().for_each(|(label, text)| entry(page, "  ", label, text));
    // These hold a path or a command, which is of no use cut short.
    problems
        .iter()
        .for_each(|problem| page.text("  ").styled(Style::Warning, "not understood: ").line(problem));
    for conflict in &status.conflicts {
        let path = shlex::try_quote(conflict.path.as_str()).unwrap_or_default();
        page.text("  ")
            .styled(Style::Warning, "conflict: ")
            .line(format!("`atwz settle {path} --keep current` (or other)"));
    }
    page.end_line();
}

pub fn machine(page: &mut Page, machine: &Machine) {
    match &machine.unsaved[..] {
        [] => page.line("Everything is saved."),
        files => {
            let mut named: Vec<String> = files.iter().take(MOST_NAMED).map(ToString::to_string).collect();
            named.extend((files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED)));
            page.styled(Style::Warning, "Unsaved: ").line(format!("{}; run `atwz save`", named.join(", ")));
        }
    }
    let since =
        |time: Option<Time>| time.map(|time| format!(" since {}", when::minute(time))).unwrap_or_default();
    let everything = if snapshots(page, machine) { "Everything else" } else { "Everything" };
    match &machine.unpushed {
        None if machine.unsent_since.is_some() => {
            page.line(format!("Never pushed: the work{} is only on this machine. `atwz push REMOTE` makes a copy elsewhere.", since(machine.unsent_since)));
        }
        None => page.line("Never pushed; `atwz push REMOTE` makes a copy elsewhere."),
        Some(Unpushed { remote, commits: 0, record, .. }) if record.is_empty() => {
            page.line(format!("{everything} is pushed to {remote}."))
        }
        Some(Unpushed { remote, commits, since: oldest, record }) => {
            let mut parts = Vec::from_iter((*commits > 0).then(|| text::count(*commits, "commit")));
            parts.extend((!record.is_empty()).then(|| record.described()));
            let (parts, since) = (parts.join(" and "), since(oldest.or(machine.unsent_since)));
            let comma = if since.is_empty() { "" } else { "," };
            page.styled(Style::Warning, "Unpushed: ")
                .line(format!("{parts} for {remote}{comma}{since}; run `atwz sync`"));
        }
    }
    if machine.shares_always {
        page.line("Each push shares your sessions with all who can read the remote; `atwz share --always off` ends that.");
    }
    if let Some(why) = &machine.not_recording {
        page.styled(Style::Warning, "Recording: ").line(why);
    }
    if let Some(slow) = &machine.slow_push {
        page.styled(Style::Warning, "Slow: ").line(slow);
    }
    if let Some(failure) = &machine.sync_failure {
        page.styled(Style::Warning, "The last automatic sync failed: ").line(failure);
    }
}

/// One line, cut to the screen.
fn entry(page: &mut Page, indent: &str, label: &str, text: &str) {
    let room = page.width().unwrap_or(PIPE_WIDTH).saturating_sub(indent.len() + label.len());
    page.text(indent).styled(Style::Warning, label).line(fit(text, room.max(20)));
}

/// The lines of `status`. Returns whether there were any, and so not everything is as it should be.
fn snapshots(page: &mut Page, machine: &Machine) -> bool {
    let crate::code::CodeStatus { on, remote, unsent, troubles } = &machine.code;
    let stays_here = *on && remote.is_none();
    // With a remote, the worktrees have just been looked at. Without, there is only the last round to go by.
    let troubles =
        Vec::from_iter(troubles.iter().chain(machine.snapshot_trouble.iter().filter(|_| stays_here)));
    troubles.iter().for_each(|trouble| page.styled(Style::Warning, "Code: ").line(trouble));
    if stays_here {
        page.line("Snapshots of code stay on this machine; `atwz code on REMOTE` sends them, sealed.");
    } else if let Some(remote) = remote.as_ref().filter(|_| !unsent.is_empty()) {
        let work = text::some_of(unsent, 3);
        page.styled(Style::Warning, "Unpushed code: ").line(format!("{work}, for {remote}; run `atwz sync`"));
    }
    stays_here || !unsent.is_empty() || !troubles.is_empty()
}

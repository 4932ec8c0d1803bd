//! The screen that says where things stand.

use super::remarks::Remark;
use super::request::{Machine, ProjectStatus, ZoneStatus};
use super::{AgentStatus, LineStatus, Overview};
use crate::audit::lines::text::{rows, titled};
use crate::documents::Document;
use crate::format::{Time, text, time};
use crate::page::{Page, Style, fit};

/// How many of an agent's blockers or documents, or of the interrupted lines of work, the screen names.
const MOST_NAMED: usize = 3;
/// Lines are cut to this in a pipe, where a model pays for each character.
const PIPE_WIDTH: usize = 120;

/// What was interrupted, and then the rest of the user's latest work.
pub fn own_work(page: &mut Page, ProjectStatus { interrupted, work, .. }: &ProjectStatus, now: Time) {
    if !interrupted.is_empty() {
        page.styled(Style::Heading, "Interrupted").end_line();
        rows(page, interrupted.iter().take(MOST_NAMED).map(|line| (line, None)), now);
        if interrupted.len() > MOST_NAMED {
            let more = interrupted.len() - MOST_NAMED;
            page.styled(Style::Dim, format!("and {more} more: `atwz reactivate --all`")).end_line();
        }
        page.end_line();
    }
    if !work.is_empty() {
        page.styled(Style::Heading, "Your work").end_line();
        rows(page, work.iter().map(|line| (line, None)), now);
        page.styled(Style::Dim, "`atwz sessions` lists more, and `atwz show ID` prints one.\n").end_line();
    }
}

pub fn sessions<'a>(page: &mut Page, sessions: impl IntoIterator<Item = &'a LineStatus>, now: Time) {
    let sessions = Vec::from_iter(sessions);
    for LineStatus { name, card, state, next, whose } in &sessions {
        let state = state.word().map(|word| format!(", {word}")).unwrap_or_default();
        let whose = whose.as_ref().map(|name| format!("{name}'s ")).unwrap_or_default();
        page.text(format!("{whose}session ")).styled(Style::Id, name);
        page.styled(Style::Dim, format!("  {}, {} ago{state}", card.client, time::age(card.last, now)))
            .end_line();
        entry(page, "  ", "", titled(&card.title));
        next.iter().for_each(|next| entry(page, "  ", "", &format!("next: {next}")));
    }
    if !sessions.is_empty() {
        page.end_line();
    }
}

pub fn agents(page: &mut Page, status: &ZoneStatus) {
    if status.overview.agents.is_empty() && !status.has_sessions {
        page.line("No session is recorded yet, and there are no agents.\n");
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
    let facts = [vec![age.unwrap_or("no checkpoint".into())], agent.open_items()].concat();
    page.text(indent).styled(Style::Agent, &agent.name).text(if agent.name.is_lead() {
        " (lead)  "
    } else {
        "  "
    });
    page.hang().styled(Style::Dim, facts.join(", "));
    for flag in agent.flags(&status.machine) {
        page.text("  ").styled(Style::Warning, flag);
    }
    page.end_line();

    let indent = format!("{indent}  ");
    agent.objective.iter().chain(&agent.last_asked).for_each(|objective| entry(page, &indent, "", objective));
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
    let Overview { overlaps, overdue_promises, overdue_documents, for_user, .. } = &status.overview;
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
    let broken_files = status.broken_files();
    if concerns.is_empty() && overlaps.is_empty() && broken_files.is_empty() {
        return;
    }
    page.styled(Style::Heading, "Needs attention").end_line();
    concerns.iter().for_each(|(label, text)| entry(page, "  ", label, text));
    for Remark { label, text } in overlaps.iter().map(|overlap| overlap.remark()) {
        entry(page, "  ", &format!("{}: ", label.unwrap_or_default()), &text);
    }
    // These hold a path or a command, which is of no use cut short.
    broken_files.iter().for_each(|it| remark(page, "  ", it));
    page.end_line();
}

pub fn machine(page: &mut Page, machine: &Machine) {
    machine.remarks().iter().for_each(|it| remark(page, "", it));
}

fn remark(page: &mut Page, indent: &str, Remark { label, text }: &Remark) {
    let label = label.map(|label| format!("{label}: ")).unwrap_or_default();
    page.text(indent).styled(Style::Warning, label).line(text);
}

/// One line, cut to the screen.
fn entry(page: &mut Page, indent: &str, label: &str, text: &str) {
    let room = page.width().unwrap_or(PIPE_WIDTH).saturating_sub(indent.len() + label.len());
    page.text(indent).styled(Style::Warning, label).line(fit(text, room.max(20)));
}

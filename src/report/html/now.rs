//! Who is doing what, who is stuck, and what is late, broken or has not left this machine.

use maud::{Markup, html};

use super::dates::Dates;
use super::links::{self, Links};
use super::markdown::{self, inline, label};
use super::{Section, lines, threads};
use crate::audit::lines::recap::Recap;
use crate::audit::lines::text::{gist, titled};
use crate::format::text;
use crate::report::{AgentRow, DocumentRow, PromiseRow, Report, SessionRow};
use crate::status::LineStatus;
use crate::status::remarks::Remark;

/// In characters.
const LONGEST_QUOTE: usize = 400;

/// Something that concerns no one worker, and the names whose filter shows it.
type Item<'a> = (Markup, &'a [String]);

pub fn section(report: &Report, links: &Links) -> Section {
    let (now, dates) = (&report.now, Dates::of(report));
    let is_here = |name: &String| now.agents.iter().any(|worker| worker.name == *name);
    // What is late is shown with the agent that it waits for, if one is left.
    let is_stray = |one: &&DocumentRow| {
        !one.waiting_on.iter().any(is_here)
            && !now.for_user.iter().any(|other| other.document.path == one.document.path)
    };
    let promises = now.overdue_promises.iter().filter(|one| !is_here(&one.agent));
    let promises = promises.map(|one| (promise(one, links), &one.agents[..]));
    let documents = now.overdue_documents.iter().filter(is_stray);
    let documents = documents.map(|one| (document(one, links, dates), &one.agents[..]));
    let for_user = now.for_user.iter().map(|one| (document(one, links, dates), &one.agents[..]));
    let general = [
        items("for-user", "Waits for you", for_user.collect()),
        items("overdue", "Overdue", promises.chain(documents).collect()),
        items(
            "warning",
            "Needs attention",
            now.warnings.iter().map(|it| (remark(&it.remark), &it.agents[..])).collect(),
        ),
        items("unsynced", "This machine", now.machine.iter().map(|it| (remark(it), &[][..])).collect()),
    ];
    Section {
        id: "now",
        title: if report.is_of_the_past { "At the end" } else { "Now" },
        count: now.agents.len() + now.sessions.len(),
        content: html! {
            @if general.iter().any(|items| !items.0.is_empty()) {
                dl.card.general.group { @for items in &general { (items) } }
            }
            div.card.rows.group {
                @for worker in &now.agents { (agent(worker, report, links)) }
                @for one in &now.sessions { (session(one, report)) }
            }
        },
        empty: "Nobody is at work.",
    }
}

fn agent(AgentRow { name, key, flags, condition }: &AgentRow, report: &Report, links: &Links) -> Markup {
    let (now, dates) = (&report.now, Dates::of(report));
    let promises =
        now.overdue_promises.iter().filter(|one| one.agent == *name).map(|one| promise(one, links));
    let documents = now.overdue_documents.iter().filter(|one| one.waiting_on.contains(name));
    let mut open = condition.open_items();
    if !condition.documents.is_empty() {
        open.insert(0, text::count(condition.documents.len(), "document"));
    }
    let work = report.lines.iter().find(|row| row.recap.line.agent.is_some() && row.lane == *name);
    let unsummed = work.map(|row| &row.recap).filter(|_| condition.whole_objective.is_none());
    html! {
        article.worker id={ "agent-" (key) } data-agents=(name) {
            div {
                h3 { a href={ "#agent-" (key) } { (name) } " " }
                p.meta {
                    @if !condition.blockers.is_empty() { span.tag.alarm { "blocked" } " " }
                    @for flag in flags { span.tag.alarm { (flag) } " " }
                    span { @if let Some(at) = condition.checkpoint_at { "checkpoint " (dates.moment(at)) } @else { "no checkpoint" } } " "
                    @if let Some(work) = work { (link_to(&work.recap)) }
                }
            }
            dl.fields {
                (field("objective prose", "Objective", condition.whole_objective.iter().map(|whole| markdown::render(whole))))
                @if let Some(recap) = unsummed { (under_way(&recap.title, Some(recap))) }
                (field("next", "Next", condition.next.iter().map(|next| inline(next))))
                (field("blocker", "Blocked by", condition.blockers.iter().map(|blocker| inline(blocker))))
                (field("overdue", "Overdue", promises.chain(documents.map(|one| document(one, links, dates)))))
                (field("open", "Open", (!open.is_empty()).then(|| html! { (open.join(", ")) })))
            }
        }
    }
}

fn session(SessionRow { line, person, status }: &SessionRow, report: &Report) -> Markup {
    let LineStatus { name, card, state, next, .. } = status;
    let anchor = format!("now-{}", links::line(line));
    let recap = report.lines.iter().map(|row| &row.recap).find(|recap| recap.line == *line);
    html! {
        article.worker id=(anchor) data-agents=(person) {
            div {
                h3 { a href={ "#" (anchor) } { "session " (name) } " " }
                p.meta {
                    (lines::state(*state))
                    bdi title=[&card.person] { (person) } " "
                    span { (card.client) @if let Some(branch) = &card.branch { " on " bdi { (branch) } } } " "
                    (Dates::of(report).moment(card.last)) " "
                    @if let Some(recap) = recap { (link_to(recap)) }
                }
            }
            dl.fields {
                (under_way(&card.title, recap))
                (field("next", "Next", next.as_deref().map(inline)))
            }
        }
    }
}

/// For work that no checkpoint sums up: the request behind its title, the last one, and what was last said.
fn under_way(title: &str, recap: Option<&Recap>) -> Markup {
    let asked: Vec<String> =
        recap.iter().flat_map(|recap| &recap.asked).map(|it| text::one_line(it)).collect();
    let in_full =
        asked.iter().find(|request| !title.is_empty() && request.starts_with(title.trim_end_matches('…')));
    let objective = in_full.map_or(titled(title), String::as_str);
    let last_words = recap.and_then(|recap| recap.last_words.as_ref().or(recap.outcome.as_ref()));
    let quote = |words: &str| inline(&text::cut(words, LONGEST_QUOTE));
    html! {
        (field("objective", "Objective", [quote(objective)]))
        (field("latest", "Last asked", asked.last().filter(|last| *last != objective).map(|last| quote(last))))
        (field("said", "Last said", last_words.map(|words| inline(&gist(words, LONGEST_QUOTE)))))
    }
}

fn link_to(recap: &Recap) -> Markup {
    html! { a href={ "#" (links::line(&recap.line)) } { (text::count(recap.turns.len(), "turn")) } " " }
}

fn field(class: &str, name: &str, values: impl IntoIterator<Item = Markup>) -> Markup {
    html! {
        @for (index, value) in values.into_iter().enumerate() {
            dt { @if index == 0 { (name) " " } }
            dd class=(class) dir="auto" { (value) " " }
        }
    }
}

/// A field each of whose values the search and the filter show or hide.
fn items(class: &str, name: &str, items: Vec<Item>) -> Markup {
    html! {
        @if !items.is_empty() {
            div.fields.group {
                dt { (name) " " }
                @for (value, agents) in items {
                    dd class=(class) dir="auto" data-agents=(agents.join("\n")) data-uncounted { (value) " " }
                }
            }
        }
    }
}

fn remark(Remark { label, text }: &Remark) -> Markup {
    html! { @if let Some(label) = label { b { (label) } ": " } (inline(text)) }
}

fn promise(row: &PromiseRow, links: &Links) -> Markup {
    html! {
        (linked(&row.owed.promise.text, links.to_promise(row))) " "
        span.soft { "promised by " bdi { (row.agent) } @if let Some(to) = &row.to { " to " bdi { (to) } } }
    }
}

fn document(row: &DocumentRow, links: &Links, dates: Dates) -> Markup {
    html! {
        (linked(&row.document.subject, links.to_document(&row.document.id))) " "
        span.soft { (threads::addresses(row, dates)) }
        @if row.overdue { span.tag.alarm { "overdue" } }
    }
}

/// What is not saved yet is nowhere else on the page.
fn linked(text: &str, anchor: Option<String>) -> Markup {
    html! { @if let Some(anchor) = anchor { a href={ "#" (anchor) } { (label(text)) } } @else { (inline(text)) } }
}

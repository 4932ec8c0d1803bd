//! Who is doing what, who is stuck, and what is late or has not left this machine.

use maud::{Markup, html};

use super::links::Links;
use super::markdown::{self, inline, label};
use super::{Section, moment, sessions, threads};
use crate::format::team::roster::MemberStatus;
use crate::format::text;
use crate::report::{AgentRow, DocumentRow, Now, PromiseRow, Report, SessionRow, Unsynced};
use crate::sync::Unpushed;

pub fn section(report: &Report, links: &Links) -> Section {
    let now = &report.now;
    let is_here = |name: &String| now.agents.iter().any(|worker| worker.name == *name);
    // What is late is shown with the agent that it waits for, if one is left.
    let promises: Vec<Markup> = now
        .overdue_promises
        .iter()
        .filter(|one| !is_here(&one.agent))
        .map(|one| promise(one, links))
        .collect();
    let is_stray = |one: &&DocumentRow| {
        !one.waiting_on.iter().any(is_here)
            && !now.for_user.iter().any(|other| other.document.path == one.document.path)
    };
    let documents: Vec<Markup> =
        now.overdue_documents.iter().filter(is_stray).map(|one| document(one, links)).collect();
    let general = [
        field("for-user", "Waits for you", now.for_user.iter().map(|one| document(one, links))),
        field("overdue", "Overdue", promises.into_iter().chain(documents)),
        field("unsynced", "This machine", now.unsynced.iter().flat_map(unsynced)),
    ];
    Section {
        id: "now",
        title: if now.unsynced.is_some() { "Now" } else { "At the end" },
        count: now.agents.len() + now.sessions.len(),
        content: html! {
            @if general.iter().any(|field| !field.0.is_empty()) {
                dl.card.fields.general { @for field in &general { (field) } }
            }
            div.card.rows {
                @for worker in &now.agents { (agent(worker, now, links)) }
                @for (one, next) in &now.sessions { (session(one, next.as_deref())) }
            }
        },
        empty: "Nobody is at work.",
    }
}

fn agent(AgentRow { name, key, is_awaited, condition }: &AgentRow, now: &Now, links: &Links) -> Markup {
    let promises =
        now.overdue_promises.iter().filter(|one| one.agent == *name).map(|one| promise(one, links));
    let documents = now.overdue_documents.iter().filter(|one| one.waiting_on.contains(name));
    let alarms = [
        (!condition.blockers.is_empty(), "blocked"),
        (condition.status == MemberStatus::FailedToReactivate, "failed to reactivate"),
        (*is_awaited, "not back yet"),
        (condition.stale, "stale"),
        (condition.silent, "silent"),
    ];
    let counts = [
        (condition.documents.len(), "document"),
        (condition.open_tasks, "task"),
        (condition.open_promises, "promise"),
    ];
    let open: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| text::count(*count, noun))
        .collect();
    html! {
        article.worker id={ "agent-" (key) } data-agents=(name) {
            div {
                h3 { a href={ "#agent-" (key) } { (name) } " " }
                p.meta {
                    @for (_, alarm) in alarms.iter().filter(|(holds, _)| *holds) { span.tag.alarm { (alarm) } " " }
                    @if condition.status == MemberStatus::Benched { span.tag { "benched" } " " }
                    @if let Some(machine) = &condition.running_on { span { "seems to run on " bdi { (machine) } } " " }
                    span { @if let Some(at) = condition.checkpoint_at { "checkpoint " (moment(at)) } @else { "no checkpoint" } } " "
                }
            }
            dl.fields {
                (field("objective prose", "Objective", condition.whole_objective.iter().map(|whole| markdown::render(whole))))
                (field("next", "Next", condition.next.iter().map(|next| inline(next))))
                (field("blocker", "Blocked by", condition.blockers.iter().map(|blocker| inline(blocker))))
                (field("overdue", "Overdue", promises.chain(documents.map(|one| document(one, links)))))
                (field("open", "Open", (!open.is_empty()).then(|| html! { (open.join(", ")) }).into_iter()))
            }
        }
    }
}

fn session(session: &SessionRow, next: Option<&str>) -> Markup {
    let anchor = format!("now-{}", super::links::session(&session.card.id));
    let mut requests = session.requests.iter().map(|request| request.text.as_str());
    let objective = requests.next().unwrap_or(&session.card.title);
    html! {
        article.worker id=(anchor) data-agents=(session.person) {
            div {
                h3 { a href={ "#" (anchor) } { "session " (session.name) } " " }
                p.meta { @if session.card.mid_turn { span.tag { "mid-turn" } " " } (sessions::facts(session)) }
            }
            dl.fields {
                (field("objective", "Objective", std::iter::once(inline(objective))))
                (field("latest", "Last asked", requests.next_back().map(inline).into_iter()))
                (field("next", "Next", next.map(inline).into_iter()))
            }
        }
    }
}

fn field(class: &str, name: &str, values: impl Iterator<Item = Markup>) -> Markup {
    html! {
        @for (index, value) in values.enumerate() {
            dt { @if index == 0 { (name) " " } }
            dd class=(class) dir="auto" { (value) " " }
        }
    }
}

fn promise(row: &PromiseRow, links: &Links) -> Markup {
    html! {
        (linked(&row.owed.promise.text, links.to_promise(row))) " "
        span.soft { "promised by " bdi { (row.agent) } @if let Some(to) = &row.to { " to " bdi { (to) } } }
    }
}

fn document(row: &DocumentRow, links: &Links) -> Markup {
    html! {
        (linked(&row.document.subject, links.to_document(&row.document.id))) " "
        span.soft { (threads::addresses(row)) }
        @if row.overdue { span.tag.alarm { "overdue" } }
    }
}

/// What is not saved yet is nowhere else on the page.
fn linked(text: &str, anchor: Option<String>) -> Markup {
    html! { @if let Some(anchor) = anchor { a href={ "#" (anchor) } { (label(text)) } } @else { (inline(text)) } }
}

fn unsynced(Unsynced { unsaved, unpushed, since, sync_failure, snapshot_trouble }: &Unsynced) -> Vec<Markup> {
    let since = html! { @if let Some(since) = *since { ", since " (moment(since)) } };
    let mut lines = vec![match unpushed {
        None => {
            html! { b { "Never pushed" } ": the work is only here" (since) ". " code { "atwz push REMOTE" } " makes a copy elsewhere." }
        }
        Some(Unpushed { remote, commits: 0, .. }) => html! { "Everything is pushed to " (remote) "." },
        Some(Unpushed { remote, commits, .. }) => {
            html! { b { "Unpushed" } ": " (text::count(*commits, "commit")) " for " (remote) (since) ". Run " code { "atwz sync" } "." }
        }
    }];
    let files: Vec<&str> = unsaved.iter().map(|path| path.as_str()).collect();
    lines.extend(
        (!files.is_empty())
            .then(|| html! { b { "Unsaved" } ": " (files.join(", ")) ". Run " code { "atwz save" } "." }),
    );
    lines.extend(
        sync_failure.iter().map(|failure| html! { b { "The last automatic sync failed" } ": " (failure) }),
    );
    lines.extend(snapshot_trouble.iter().map(|trouble| html! { b { "Code" } ": " (trouble) }));
    lines
}

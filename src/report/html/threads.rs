//! Documents, each with its replies.

use maud::{Markup, html};

use super::dates::Dates;
use super::markdown::{self, inline};
use super::{Section, links, permalink};
use crate::format::document::Priority;
use crate::format::text;
use crate::report::{DocumentRow, Report, Thread};

pub fn section(report: &Report) -> Section {
    Section {
        id: "documents",
        title: "Documents",
        count: report.threads.len(),
        content: html! { div.card.rows { @for one in &report.threads { (thread(one, Dates::of(report))) } } },
        empty: "No document is open, and none was sent in this period.",
    }
}

fn thread(thread: &Thread, dates: Dates) -> Markup {
    let first = &thread.first.document;
    let status = if thread.is_open() && !thread.first.is_open() {
        "open reply".to_owned()
    } else {
        status(&thread.first)
    };
    let mut agents: Vec<&str> = thread.documents().flat_map(|one| &one.agents).map(String::as_str).collect();
    agents.sort_unstable();
    agents.dedup();
    html! {
        details data-agents=(agents.join("\n")) {
            summary {
                span {
                    b dir="auto" { (inline(&first.subject)) } " "
                    span.meta {
                        span { (first.kind.to_lowercase()) } " " (addresses(&thread.first, dates))
                        @match thread.replies.len() {
                            0 => {},
                            1 => span { "1 reply" },
                            many => span { (many) " replies" },
                        }
                    }
                }
                " "
                @if thread.documents().any(|one| one.document.priority == Priority::High && one.is_open()) { span.tag.alarm { "high" } " " }
                @if thread.documents().any(|one| one.overdue) { span.tag.alarm { "overdue" } " " }
                span.tag.open[thread.is_open()] { (status) }
            }
            (document(&thread.first, false, dates))
            @for reply in &thread.replies { (document(reply, true, dates)) }
        }
    }
}

fn status(row: &DocumentRow) -> String {
    if row.is_open() || row.document.status.is_closed() {
        row.document.status.as_str().to_lowercase().replace('_', " ")
    } else {
        "finished".to_owned()
    }
}

fn document(row: &DocumentRow, is_reply: bool, dates: Dates) -> Markup {
    let document = &row.document;
    let anchor = links::document(&document.id);
    // The subject is in a heading already.
    let (title, rest) = document.body.split_once('\n').unwrap_or((&document.body, ""));
    let repeats_subject =
        title.strip_prefix("# ").is_some_and(|title| text::one_line(title) == document.subject);
    html! {
        article.message id=(anchor) {
            @if is_reply { h4 dir="auto" { (inline(&document.subject)) " " } }
            p.meta { " " span { (document.kind.to_lowercase()) } " " (addresses(row, dates)) (permalink(&anchor, &document.id)) " "
                @if document.priority != Priority::Medium {
                    span.tag.alarm[document.priority == Priority::High] { (document.priority.to_string().to_lowercase()) } " "
                }
                span.tag.open[row.is_open()] { (status(row)) } " "
                @if !row.waiting_on.is_empty() {
                    span.tag.alarm[row.overdue] { "waits for " bdi { (row.waiting_on.join(", ")) } } " "
                } }
            @if let Some(flaw) = &document.flaw {
                p.flaw { (document.path) ":" (flaw.line) ": " (flaw.what) }
            }
            div.prose dir="auto" { (markdown::render(if repeats_subject { rest } else { &document.body })) }
        }
    }
}

pub fn addresses(DocumentRow { from, to, copied, date, .. }: &DocumentRow, dates: Dates) -> Markup {
    html! {
        span {
            bdi { (from) } " → " bdi { (to.join(", ")) }
            @if !copied.is_empty() { ", cc " bdi { (copied.join(", ")) } }
        }
        " "
        @if let Some(date) = *date { (dates.moment(date)) " " }
    }
}

//! Documents, each with its replies.

use maud::{Markup, html};

use super::markdown::{self, inline};
use super::{Section, links, moment, permalink};
use crate::format::document::Priority;
use crate::format::text;
use crate::report::{DocumentRow, Report, Thread};

pub fn section(report: &Report) -> Section {
    Section {
        id: "documents",
        title: "Documents",
        count: report.threads.len(),
        content: html! { div.card.rows { @for one in &report.threads { (thread(one)) } } },
        empty: "No document is open, and none was sent in this period.",
    }
}

fn thread(thread: &Thread) -> Markup {
    let first = &thread.first.document;
    let status = match () {
        () if thread.is_open() && !thread.first.is_open() => "open reply".to_owned(),
        () if thread.is_open() || first.status.is_closed() => {
            first.status.as_str().to_lowercase().replace('_', " ")
        }
        () => "finished".to_owned(),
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
                        span { (first.kind.to_lowercase()) } " " (addresses(&thread.first))
                        @match thread.replies.len() {
                            0 => {},
                            1 => span { "1 reply" },
                            many => span { (many) " replies" },
                        }
                    }
                }
                " "
                @if first.priority == Priority::High && thread.is_open() { span.tag.alarm { "high" } " " }
                @if thread.documents().any(|one| one.overdue) { span.tag.alarm { "overdue" } " " }
                span.tag.open[thread.is_open()] { (status) }
            }
            @for one in thread.documents() { (document(one)) }
        }
    }
}

fn document(row: &DocumentRow) -> Markup {
    let document = &row.document;
    let anchor = links::document(&document.id);
    // The subject is in the thread's heading already.
    let (title, rest) = document.body.split_once('\n').unwrap_or((&document.body, ""));
    let repeats_subject =
        title.strip_prefix("# ").is_some_and(|title| text::one_line(title) == document.subject);
    html! {
        article.message id=(anchor) {
            p.meta { " " (addresses(row)) (permalink(&anchor, &document.id)) " "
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

pub fn addresses(DocumentRow { from, to, copied, date, .. }: &DocumentRow) -> Markup {
    html! {
        span {
            bdi { (from) } " → " bdi { (to.join(", ")) }
            @if !copied.is_empty() { ", cc " bdi { (copied.join(", ")) } }
        }
        " "
        @if let Some(date) = *date { (moment(date)) " " }
    }
}

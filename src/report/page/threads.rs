//! Documents, each with its replies.

use maud::{Markup, html};

use super::markdown::{self, inline};
use super::{Section, links, moment, permalink};
use crate::model::document::Priority;
use crate::model::text;
use crate::report::{Report, Thread};
use crate::zone::mail::Letter;
use crate::zone::staff::Party;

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
    let first = &thread.first;
    let status = match first.status.is_closed() || thread.is_open() {
        true => first.status.as_str().to_lowercase().replace('_', " "),
        false => "finished".to_owned(),
    };
    html! {
        details data-agents=(thread.agents.join("\n")) {
            summary {
                span {
                    b dir="auto" { (inline(&first.subject)) } " "
                    span.meta {
                        span { (first.kind.to_lowercase()) } " " (addresses(first))
                        @match thread.replies.len() {
                            0 => {},
                            1 => span { "1 reply" },
                            many => span { (many) " replies" },
                        }
                    }
                }
                " "
                @if first.priority == Priority::High && thread.is_open() { span.tag.alarm { "high" } " " }
                span.tag.open[thread.is_open()] { (status) }
            }
            @for letter in thread.letters() { (message(letter)) }
        }
    }
}

fn message(letter: &Letter) -> Markup {
    let anchor = links::document(&letter.id);
    // The subject is in the thread's heading already.
    let (title, rest) = letter.body.split_once('\n').unwrap_or((&letter.body, ""));
    let repeats_subject =
        title.strip_prefix("# ").is_some_and(|title| text::one_line(title) == letter.subject);
    html! {
        article.message id=(anchor) {
            p.meta { " " (addresses(letter)) (permalink(&anchor, &letter.id)) " " }
            @if let Some(flaw) = &letter.flaw {
                p.flaw { (letter.path) ":" (flaw.line) ": " (flaw.what) }
            }
            div.prose dir="auto" { (markdown::render(if repeats_subject { rest } else { &letter.body })) }
        }
    }
}

fn addresses(letter: &Letter) -> Markup {
    let names = |parties: &[Party]| parties.iter().map(Party::to_string).collect::<Vec<_>>().join(", ");
    html! {
        span {
            bdi { (letter.sender) } " → " bdi { (names(&letter.recipients)) }
            @if !letter.copied.is_empty() { ", cc " bdi { (names(&letter.copied)) } }
        }
        " "
        @if let Some(date) = letter.date { (moment(date)) " " }
    }
}

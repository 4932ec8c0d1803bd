//! The promises that are open at the period's end, overdue ones first.

use maud::{Markup, html};

use super::markdown::inline;
use super::{Section, permalink};
use crate::model::text;
use crate::report::Report;
use crate::zone::lists::promises::Owed;

pub fn section(report: &Report) -> Section {
    Section {
        id: "promises",
        title: "Open promises",
        count: report.promises.len(),
        content: html! { div.card.rows { @for (agent, owed) in &report.promises { (entry(agent, owed)) } } },
        empty: "No promise is open.",
    }
}

fn entry(agent: &str, Owed { promise, overdue, .. }: &Owed) -> Markup {
    let anchor = format!("promise-{}", text::short_id(&[agent, &promise.id]));
    html! {
        article.line id=(anchor) data-agents=(agent) {
            div.grow {
                p dir="auto" { (inline(&promise.text)) " " }
                p.meta {
                    span { (agent) @if let Some(to) = &promise.to { " → " bdi { (to) } } } " "
                    @match promise.made {
                        Some(day) => time datetime=(day) { (day.format("%-d %b %Y")) },
                        None => span { "undated" },
                    }
                    " " (permalink(&anchor, &promise.id)) " "
                }
            }
            @if *overdue { span.tag.alarm { "overdue" } }
        }
    }
}

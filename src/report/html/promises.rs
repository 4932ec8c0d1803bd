//! The promises that are open at the period's end, overdue ones first.

use maud::{Markup, html};

use super::markdown::inline;
use super::{Section, links, permalink};
use crate::report::PromiseRow;
use crate::report::Report;
use crate::zone::workstation::promises::OwedPromise;

pub fn section(report: &Report) -> Section {
    Section {
        id: "promises",
        title: "Open promises",
        count: report.promises.len(),
        content: html! { div.card.rows { @for row in &report.promises { (entry(row)) } } },
        empty: "No promise is open.",
    }
}

fn entry(row: &PromiseRow) -> Markup {
    let PromiseRow { agent, to, agents, owed: OwedPromise { promise, overdue, .. }, .. } = row;
    let anchor = links::promise(row);
    html! {
        article.line id=(anchor) data-agents=(agents.join("\n")) {
            div.grow {
                p dir="auto" { (inline(&promise.text)) " " }
                p.meta {
                    span { (agent) @if let Some(to) = to { " → " bdi { (to) } } } " "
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

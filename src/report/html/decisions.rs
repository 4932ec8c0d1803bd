//! The decision ledger.

use maud::{Markup, html};

use super::dates::Dates;
use super::links::{self, Links};
use super::markdown::{inline, label};
use super::{Section, permalink};
use crate::format::text;
use crate::page::who;
use crate::report::{DecisionRow, QuotedDecision, Report};

pub fn section(report: &Report, links: &Links) -> Section {
    Section {
        id: "decisions",
        title: "Decisions",
        count: report.decisions_made(),
        content: html! { div.card.rows { @for decided in &report.decisions { (entry(decided, links, Dates::of(report))) } } },
        empty: "No decision was recorded in this period.",
    }
}

fn entry(
    DecisionRow { agent, decision, replaces, replaced_by }: &DecisionRow,
    links: &Links,
    dates: Dates,
) -> Markup {
    let anchor = links::decision(&decision.id);
    let superseded = !replaced_by.is_empty();
    let is_retracted = superseded && replaced_by.iter().all(|later| later.is_retraction);
    html! {
        article.decision-entry.superseded[superseded] id=(anchor) data-agents=(agent) data-uncounted[decision.retraction] {
            p.meta {
                b { (agent) } " " bdi title=(decision.person) { (who::name(&decision.person)) } " " (dates.moment(decision.time)) " " (permalink(&anchor, &decision.id)) " "
                @if let Some(code) = &decision.code { span { "code " span.id { (text::abbreviate(code)) } " " } }
            }
            div {
                div.line {
                    h3.grow dir="auto" { (inline(&decision.text)) } " "
                    @if superseded { span.tag { @if is_retracted { "retracted" } @else { "superseded" } } " " }
                    @if decision.retraction { span.tag { "retraction" } " " }
                }
                dl {
                    (field("Why", decision.reason.iter().map(|reason| inline(reason))))
                    (field("Rejected", decision.alternatives.iter().map(|other| inline(other))))
                    (field(if decision.retraction { "Retracts" } else { "Replaces" }, replaces.iter().map(|other| reference(other, links))))
                    (field(if is_retracted { "Retracted by" } else { "Replaced by" }, replaced_by.iter().map(|other| reference(other, links))))
                }
            }
        }
    }
}

fn field(name: &str, values: impl Iterator<Item = Markup>) -> Markup {
    html! { @for (index, value) in values.enumerate() { dt { @if index == 0 { (name) " " } } dd { (value) " " } } }
}

/// A decision outside the period is quoted, and one inside is linked too.
fn reference(QuotedDecision { id, text, .. }: &QuotedDecision, links: &Links) -> Markup {
    match links.to_decision(id) {
        Some(anchor) => html! { a href={ "#" (anchor) } { (label(text)) } },
        None => html! { (inline(text)) " " span.id { (text::abbreviate(id)) } },
    }
}

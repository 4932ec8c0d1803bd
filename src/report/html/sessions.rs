//! The plain sessions of the period, each with what its user asked.

use maud::{Markup, html};

use super::markdown::inline;
use super::{Section, links, moment};
use crate::report::{Report, SessionRow};

pub fn section(report: &Report) -> Section {
    Section {
        id: "sessions",
        title: "Sessions",
        count: report.sessions.len(),
        content: html! { div.card.rows { @for session in &report.sessions { (entry(session)) } } },
        empty: "No session without an agent was recorded in this period.",
    }
}

fn entry(session: &SessionRow) -> Markup {
    let anchor = links::session(&session.card.id);
    html! {
        details id=(anchor) data-agents=(session.person) {
            summary {
                span { b dir="auto" { (inline(&session.card.title)) } " " span.meta { (facts(session)) } }
                @if session.card.mid_turn { span.tag { "mid-turn" } }
            }
            div.message {
                p.meta {
                    span { "Began " (moment(session.card.started)) } " "
                    a.id href={ "#" (anchor) } title="Link to this" { (session.name) } " "
                }
                ol.requests {
                    @for request in &session.requests {
                        li dir="auto" {
                            @if let Some(person) = &request.person { b { (crate::report::person(person)) } " " }
                            (inline(&request.text)) " "
                        }
                    }
                }
            }
        }
    }
}

pub fn facts(SessionRow { person, card, .. }: &SessionRow) -> Markup {
    html! {
        bdi title=[&card.person] { (person) } " "
        span { (card.client) @if let Some(branch) = &card.branch { " on " bdi { (branch) } } } " "
        (moment(card.last)) " "
    }
}

//! Every action of the period but the recorder's, day by day.

use maud::{Markup, html};

use super::dates::Dates;
use super::links::{self, Links};
use super::markdown::{inline, label};
use super::{Section, permalink};
use crate::format::time;
use crate::report::{Event, Report};

pub fn section(report: &Report, links: &Links) -> Section {
    let (events, dates) = (&report.events, Dates::of(report));
    Section {
        id: "activity",
        title: "Activity",
        count: events.len(),
        content: html! {
            div.card.rows {
                @for day in events.chunk_by(|one, next| one.time.date_naive() == next.time.date_naive()).rev() {
                    @let date = day[0].time.date_naive();
                    details.group id=(links::day(date)) {
                        summary { b { (dates.day(date, "%A %-d %B")) } span.tag { (day.len()) } }
                        ol.events { @for event in day { (row(event, links)) } }
                    }
                }
            }
        },
        empty: "Nothing was done in this period.",
    }
}

fn row(event: &Event, links: &Links) -> Markup {
    let anchor = links::commit(event.commit);
    let marker = links.markers(event).swap_remove(0);
    html! {
        li id=(anchor) data-agents=(event.agent) {
            time datetime=(time::stamp(event.time)) { (event.time.format("%H:%M")) }
            i.mark.(marker.mark.class()) {} " "
            b { (event.agent) } " "
            span.soft { (event.kind) } " "
            p dir="auto" {
                @if marker.anchor == anchor { (inline(marker.summary)) }
                @else { a href={ "#" (marker.anchor) } { (label(marker.summary)) } }
            }
            " " (permalink(&anchor, &event.commit.to_string()))
        }
    }
}

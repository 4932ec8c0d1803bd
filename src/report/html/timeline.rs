//! A lane for each agent, and a column for each hour, day or week.

use std::collections::{BTreeSet, HashMap};

use chrono::{Datelike, Days, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use maud::{Markup, html};

use super::links::{self, Links, Marker, Shape};
use super::markdown;
use crate::format::{Kind, Time, text};
use crate::report::{Event, Report};

/// More marks than this in a cell are counted, not drawn.
const MOST_MARKS: usize = 9;

/// Up to this many columns leave room to spell out what each mark stands for.
const MOST_LABELLED_COLUMNS: usize = 5;

#[derive(Clone, Copy)]
enum Unit {
    Hour,
    Day,
    Week,
}

impl Unit {
    fn fitting(first: Time, last: Time) -> Self {
        match last - first {
            span if span < TimeDelta::hours(14) => Self::Hour,
            span if span < TimeDelta::days(45) => Self::Day,
            _ => Self::Week,
        }
    }

    fn column(self, time: Time) -> NaiveDateTime {
        let midnight = time.date_naive().and_time(NaiveTime::MIN);
        match self {
            Self::Hour => midnight + TimeDelta::hours(time.hour().into()),
            Self::Day => midnight,
            Self::Week => midnight - Days::new(time.weekday().num_days_from_monday().into()),
        }
    }

    fn length(self) -> TimeDelta {
        match self {
            Self::Hour => TimeDelta::hours(1),
            Self::Day => TimeDelta::days(1),
            Self::Week => TimeDelta::weeks(1),
        }
    }

    fn heading(self, column: NaiveDateTime) -> Markup {
        let (above, below) = match self {
            Self::Hour => ("%-d %b", "%H:00"),
            Self::Day => ("%a", "%-d %b"),
            Self::Week => ("%Y", "%-d %b"),
        };
        html! { (column.format(above)) " " b { (column.format(below)) } }
    }
}

pub fn render(report: &Report, links: &Links) -> Markup {
    let (Some(first), Some(last)) = (report.events.first(), report.events.last()) else {
        return html! { p.soft { "Nothing happened in this period. Look further back with " code { "--since 90d" } "." } };
    };
    let unit = Unit::fitting(first.time, last.time);
    let mut cells: HashMap<(&str, NaiveDateTime), Vec<&Event>> = HashMap::new();
    for event in &report.events {
        cells.entry((&event.agent, unit.column(event.time))).or_default().push(event);
    }
    let columns = columns(&report.events, unit);
    let width = columns.iter().flatten().count();
    let labelled = width <= MOST_LABELLED_COLUMNS;
    html! {
        div.card {
            div.lanes {
                table style={ "--columns:" (width) } {
                    thead { tr {
                        th scope="col" { "Agent" }
                        @for column in &columns {
                            @match column {
                                Some(column) => th scope="col" { (unit.heading(*column)) },
                                None => td.quiet {},
                            }
                        }
                    } }
                    tbody { @for lane in &report.lanes {
                        tr.member[lane.is_teammate] data-lane=(lane.name) {
                            th scope="row" {
                                b title=(lane.name) { (lane.name) }
                                small title=(lane.remark) { (markdown::inline(&lane.remark)) }
                            }
                            @for column in &columns {
                                @match column.map(|column| cells.get(&(lane.name.as_str(), column))) {
                                    Some(events) => (cell(events.map_or(&[], Vec::as_slice), links, labelled)),
                                    None => td.quiet title="Nothing happened" {},
                                }
                            }
                        }
                    } }
                }
            }
            div.legend {
                @for mark in Shape::ALL { span { i.mark.(mark.class()) {} (mark.class()) } }
                @if report.events.iter().any(|event| event.kind == Kind::Journal) {
                    span { i.mark.recorded {} "turns recorded" }
                }
                p #caption aria-hidden="true" {}
            }
        }
    }
}

/// Where each column starts. `None` stands for a run in which nobody did anything.
fn columns(events: &[Event], unit: Unit) -> Vec<Option<NaiveDateTime>> {
    let starts: BTreeSet<NaiveDateTime> = events.iter().map(|event| unit.column(event.time)).collect();
    let mut columns = Vec::new();
    for &start in &starts {
        if !columns.is_empty() && !starts.contains(&(start - unit.length())) {
            columns.push(None);
        }
        columns.push(Some(start));
    }
    columns
}

fn cell(events: &[&Event], links: &Links, labelled: bool) -> Markup {
    let (recorded, told): (Vec<&Event>, Vec<&Event>) =
        events.iter().partition(|event| event.kind == Kind::Journal);
    let markers =
        events.iter().flat_map(|&event| links.markers(event).into_iter().map(move |marker| (event, marker)));
    let mut markers: Vec<(&Event, Marker)> = markers.collect();
    let total = markers.len();
    if total > MOST_MARKS {
        markers.sort_by_key(|(_, marker)| marker.mark);
        markers.truncate(MOST_MARKS - 2);
        markers.sort_by_key(|(event, _)| event.time);
    }
    let shade = recorded.len().checked_ilog2().map(|log| format!("--busy:{}", (log + 2).min(5)));
    let turns = shade.as_ref().map(|_| format!("{} recorded", text::count(recorded.len(), "turn")));
    html! {
        td style=[shade] title=[turns] {
            @for (event, marker) in &markers {
                @let when = event.time.format("%-d %b %H:%M");
                @let kind = if marker.mark == Shape::Session { "session" } else { marker.kind.as_str() };
                @let label = format!("{when} · {} · {kind}: {}", event.agent, text::cut(marker.summary, 100));
                a.mark.(marker.mark.class()) href={ "#" (marker.anchor) } title=(label) {
                    @if labelled && marker.mark != Shape::Other { span { (markdown::label(marker.summary)) } }
                }
            }
            @if total > markers.len() {
                @let more = total - markers.len();
                @let rest = told.first().map_or("sessions".to_owned(), |first| links::day(first.time.date_naive()));
                a.mark.more href={ "#" (rest) } title={ (more) " more" } { "+" (more) }
            }
        }
    }
}

//! A lane for each agent, and a column for each hour, day or week.

use std::collections::{BTreeSet, HashMap};

use chrono::{Datelike, Days, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use maud::{Markup, html};

use super::dates::Dates;
use super::links::{self, Links, Marker, Shape};
use super::markdown;
use crate::format::{Time, text};
use crate::report::Report;

/// More marks than this in a cell are counted, not drawn.
const MOST_MARKS: usize = 9;

/// Up to this many columns leave room to spell out what each mark stands for.
const MOST_LABELLED_COLUMNS: usize = 5;

/// What one agent or person did in one column's time.
#[derive(Default)]
struct Cell<'a> {
    markers: Vec<Marker<'a>>,
    turns: usize,
}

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

    fn heading(self, column: NaiveDateTime, dates: Dates) -> Markup {
        let day = column.date();
        let (above, below) = match self {
            Self::Hour => (dates.day(day, "%-d %b"), "%H:00"),
            Self::Day => (dates.day(day, "%a"), "%-d %b"),
            Self::Week => (day.year().to_string(), "%-d %b"),
        };
        html! { (above) " " b { (column.format(below)) } }
    }
}

pub fn render(report: &Report, links: &Links) -> Markup {
    let turns = || {
        report.lines.iter().flat_map(|row| row.recap.turns.iter().map(|it| (row.lane.as_str(), it.turn.at)))
    };
    let times: Vec<Time> =
        report.events.iter().map(|event| event.time).chain(turns().map(|(_, at)| at)).collect();
    let (Some(&first), Some(&last)) = (times.iter().min(), times.iter().max()) else {
        return html! { p.soft { "Nothing happened in this period. Look further back with " code { "--since 90d" } "." } };
    };
    let (unit, dates) = (Unit::fitting(first, last), Dates::of(report));
    let mut cells: HashMap<(&str, NaiveDateTime), Cell> = HashMap::new();
    for event in &report.events {
        cells
            .entry((&event.agent, unit.column(event.time)))
            .or_default()
            .markers
            .extend(links.markers(event));
    }
    for row in &report.lines {
        cells
            .entry((&row.lane, unit.column(row.recap.first)))
            .or_default()
            .markers
            .push(Marker::of_line(row));
    }
    for (lane, at) in turns() {
        cells.entry((lane, unit.column(at))).or_default().turns += 1;
    }
    let columns = columns(&times, unit);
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
                                Some(column) => th scope="col" { (unit.heading(*column, dates)) },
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
                                @match column.map(|column| cells.remove(&(lane.name.as_str(), column))) {
                                    Some(done) => (cell(done.unwrap_or_default(), &lane.name, labelled, dates)),
                                    None => td.quiet title="Nothing happened" {},
                                }
                            }
                        }
                    } }
                }
            }
            div.legend {
                @for mark in Shape::ALL { span { i.mark.(mark.class()) {} (mark.class()) } }
                @if !report.lines.is_empty() {
                    span { i.mark.recorded {} "turns recorded" }
                }
                p #caption aria-hidden="true" {}
            }
        }
    }
}

/// Where each column starts. `None` stands for a run in which nobody did anything.
fn columns(times: &[Time], unit: Unit) -> Vec<Option<NaiveDateTime>> {
    let starts: BTreeSet<NaiveDateTime> = times.iter().map(|&time| unit.column(time)).collect();
    let mut columns = Vec::new();
    for &start in &starts {
        if !columns.is_empty() && !starts.contains(&(start - unit.length())) {
            columns.push(None);
        }
        columns.push(Some(start));
    }
    columns
}

fn cell(Cell { mut markers, turns }: Cell, lane: &str, labelled: bool, dates: Dates) -> Markup {
    let mut left_out = Vec::new();
    if markers.len() > MOST_MARKS {
        markers.sort_by_key(|marker| marker.mark);
        left_out = markers.split_off(MOST_MARKS - 2);
    }
    markers.sort_by_key(|marker| marker.time);
    let shade = turns.checked_ilog2().map(|log| format!("--busy:{}", (log + 2).min(5)));
    let turns = shade.as_ref().map(|_| format!("{} recorded", text::count(turns, "turn")));
    html! {
        td style=[shade] title=[turns] {
            @for marker in &markers {
                @let when = format!("{} {}", dates.day(marker.time.date_naive(), "%-d %b"), marker.time.format("%H:%M"));
                @let label = format!("{when} · {lane} · {}: {}", marker.kind, text::cut(marker.summary, 100));
                a.mark.(marker.mark.class()) href={ "#" (marker.anchor) } title=(label) {
                    @if labelled && marker.mark != Shape::Other { span { (markdown::label(marker.summary)) } }
                }
            }
            @if let Some(next) = left_out.first() {
                @let rest = if next.mark == Shape::Session { next.anchor.clone() } else { links::day(next.time.date_naive()) };
                a.mark.more href={ "#" (rest) } title={ (left_out.len()) " more" } { "+" (left_out.len()) }
            }
        }
    }
}

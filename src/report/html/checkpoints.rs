//! Checkpoints side by side, from one day to the next, and for any two days that the reader chooses.

use maud::{Markup, html};
use serde_json::json;

use super::comparison::Pieces;
use super::dates::Dates;
use super::markdown::inline;
use super::{Section, links, permalink};
use crate::audit::diff::compare::{CheckpointVersion, DiffKind, SectionDiff};
use crate::report::{CheckpointDay, Report};

/// The page holds a comparison for every two of so many versions.
const MOST_CHOICES: usize = 32;

pub fn section(report: &Report) -> Section {
    let (newest, dates) = (report.checkpoints.iter().map(|day| day.saved).max(), Dates::of(report));
    Section {
        id: "checkpoints",
        title: "Checkpoints",
        count: report.checkpoints.len(),
        content: html! {
            @for days in report.checkpoints.chunk_by(|one, next| one.agent == next.agent) {
                div.card.rows.group {
                    h3 { (days[0].agent) }
                    (chooser(days, dates))
                    @for day in days { (comparison(day, Some(day.saved) == newest, dates)) }
                }
            }
        },
        empty: "No checkpoint changed in this period.",
    }
}

/// The script compares nothing itself. It looks up `comparisons[older][newer]`, and joins those pieces.
fn chooser(days: &[CheckpointDay], dates: Dates) -> Markup {
    let earliest = days.last().and_then(|day| Some((day.previous?, &day.before)));
    let mut choices: Vec<_> = days.iter().map(|day| (day.saved, &day.after)).chain(earliest).collect();
    if choices.len() < 3 {
        return Markup::default();
    }
    let is_cut = choices.len() > MOST_CHOICES;
    choices.truncate(MOST_CHOICES);
    let versions: Vec<_> = choices.iter().map(|(_, file)| CheckpointVersion::read(file)).collect();
    let (mut pieces, mut comparisons) = (Pieces::default(), Vec::new());
    for (place, older) in versions.iter().enumerate() {
        let with_newer = versions[..place].iter().map(|newer| pieces.comparison(&older.compare(newer)));
        comparisons.push(Vec::from_iter(with_newer));
    }
    let options = html! {
        @for (place, (saved, _)) in choices.iter().enumerate() {
            option value=(place) { (saved.format("%a ")) (dates.minute(*saved)) }
        }
    };
    html! {
        div.chooser hidden data-pieces=(json!(pieces.list)) data-comparisons=(json!(comparisons)) {
            p.meta {
                label { "Compare " select.from autocomplete="off" { option value="" { "any day" } (options) } }
                label { "with " select.to autocomplete="off" { (options) } }
                @if is_cut { span { "For earlier days, run " code { "atwz diff " (days[0].agent) " --from DAY --to DAY" } "." } }
            }
            div.comparison aria-live="polite" {}
        }
    }
}

fn comparison(day: &CheckpointDay, open: bool, dates: Dates) -> Markup {
    let anchor = links::checkpoint(day);
    let (same, changed): (Vec<&SectionDiff>, Vec<_>) =
        day.sections.iter().partition(|section| section.change == DiffKind::Same);
    let count = |unless: DiffKind| {
        let blocks = changed.iter().flat_map(|section| &section.blocks);
        blocks.filter(|block| ![DiffKind::Same, unless].contains(&block.change)).count()
    };
    let mut pieces = Pieces::default();
    let rows = pieces.comparison(&day.sections);
    html! {
        details id=(anchor) data-agents=(day.agent) open[open] {
            summary {
                span { b.day { (dates.day(day.day, "%a %-d %b")) } " " (inline(&day.headline)) " " }
                span.tag { "+" (count(DiffKind::Removed)) " −" (count(DiffKind::Added)) }
            }
            div.comparison.first[day.previous.is_none()] {
                div.pair.sides {
                    p { @if let Some(previous) = day.previous { "Before: " (dates.moment(previous)) } }
                    p { @if day.previous.is_some() { "After: " } @else { "First checkpoint: " } (dates.moment(day.saved)) }
                }
                (pieces.joined(&rows))
                p.meta {
                    @if let Some(last) = day.commits.last() { (permalink(&anchor, &last.to_string())) }
                    @if !same.is_empty() {
                        span { "Unchanged: " (same.iter().map(|section| section.heading.as_str()).collect::<Vec<_>>().join(", ")) }
                    }
                }
            }
        }
    }
}

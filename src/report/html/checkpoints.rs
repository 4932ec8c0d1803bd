//! Checkpoints side by side, from one day to the next.

use std::collections::HashMap;
use std::ops::Range;

use maud::{Markup, html};

use super::markdown::{self, inline};
use super::{Section, links, moment, permalink};
use crate::audit::diff::compare::{self, BlockDiff, DiffKind, SectionDiff};
use crate::format::markdown::{LineKind, after_bullet, scan};
use crate::format::text;
use crate::report::{CheckpointDay, Report};

pub fn section(report: &Report) -> Section {
    let newest = report.checkpoints.iter().map(|day| day.saved).max();
    Section {
        id: "checkpoints",
        title: "Checkpoints",
        count: report.checkpoints.len(),
        content: html! {
            @for days in report.checkpoints.chunk_by(|one, next| one.agent == next.agent) {
                div.card.rows.group {
                    h3 { (days[0].agent) }
                    (chooser(days))
                    @for day in days { (comparison(day, Some(day.saved) == newest)) }
                }
            }
        },
        empty: "No checkpoint changed in this period.",
    }
}

/// Lets the script compare any two of an agent's days. Each distinct block is on the page once, and
/// a day is the numbers of its blocks: every pair, compared in advance, would be too much.
fn chooser(days: &[CheckpointDay]) -> Markup {
    let earliest = days.last().and_then(|day| Some((day.previous?, &day.before)));
    let versions: Vec<_> = days.iter().map(|day| (day.saved, &day.after)).chain(earliest).collect();
    if versions.len() < 3 {
        return Markup::default();
    }
    let (mut numbers, mut blocks, mut options) = (HashMap::new(), Vec::new(), Vec::new());
    for (saved, file) in versions {
        let mut held = Vec::new();
        for section in compare::checkpoints("", file) {
            let mut side = Side::new(DiffKind::Added, &section.blocks);
            for block in &section.blocks {
                // Away from its list, a nested item would lose its depth, or pass for code.
                let mut alone = block.clone();
                let text = &mut alone.spans[0].text;
                let depth = if side.fence.is_empty() { text.len() - text.trim_start().len() } else { 0 };
                text.drain(..depth);
                let margin = (depth > 0).then(|| format!("margin-left:{}ch", depth.min(16)));
                let Some(shown) = side.render(&[alone]) else { continue };
                let number = numbers.entry((section.heading.clone(), block.wording())).or_insert_with(|| {
                    blocks.push(html! { div.prose title=(section.heading) style=[margin] { (shown) } });
                    blocks.len() - 1
                });
                held.push(number.to_string());
            }
        }
        options.push(html! { option data-blocks=(held.join(" ")) { (saved.format("%a %-d %b, %H:%M")) } });
    }
    html! {
        div.chooser hidden {
            p.meta {
                label { "Compare " select.from autocomplete="off" { option { "any day" } @for option in &options { (option) } } }
                label { "with " select.to autocomplete="off" { @for option in &options { (option) } } }
            }
            div.comparison aria-live="polite" {}
            template { @for block in &blocks { (block) } }
        }
    }
}

fn comparison(day: &CheckpointDay, open: bool) -> Markup {
    let anchor = links::checkpoint(day);
    let (same, changed): (Vec<&SectionDiff>, Vec<_>) =
        day.sections.iter().partition(|section| section.change == DiffKind::Same);
    let count = |unless: DiffKind| {
        let blocks = changed.iter().flat_map(|section| &section.blocks);
        blocks.filter(|block| ![DiffKind::Same, unless].contains(&block.change)).count()
    };
    html! {
        details id=(anchor) data-agents=(day.agent) open[open] {
            summary {
                span { b.day { (day.day.format("%a %-d %b")) } " " (inline(&day.headline)) " " }
                span.tag { "+" (count(DiffKind::Removed)) " −" (count(DiffKind::Added)) }
            }
            div.comparison.first[day.previous.is_none()] {
                div.pair.sides {
                    p { @if let Some(previous) = day.previous { "Before: " (moment(previous)) } }
                    p { @if day.previous.is_some() { "After: " } @else { "First checkpoint: " } (moment(day.saved)) }
                }
                @for section in &changed { h4 { (inline(&section.heading)) " " } (pairs(&section.blocks)) }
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

/// A row for each run of blocks that stayed, that were reworded, or that were replaced.
fn pairs(blocks: &[BlockDiff]) -> Markup {
    let is_replaced = |block: &BlockDiff| matches!(block.change, DiffKind::Added | DiffKind::Removed);
    let (mut old, mut new) = (Side::new(DiffKind::Removed, blocks), Side::new(DiffKind::Added, blocks));
    html! {
        @for run in blocks.chunk_by(|one, next| one.change == next.change || (is_replaced(one) && is_replaced(next))) {
            @let (before, after) = (old.render(run), new.render(run));
            @if before.is_none() && after.is_none() {
            } @else if run[0].change == DiffKind::Same {
                div.pair.same { div.prose { (before.unwrap_or_default()) } div.prose { (after.unwrap_or_default()) } }
            } @else {
                div.pair {
                    @if let Some(before) = before { del.prose { (before) } } @else { div {} }
                    @if let Some(after) = after { ins.prose { (after) } } @else { div {} }
                }
            }
        }
    }
}

/// One column of a section. A code block may span several rows, so each row resumes it.
struct Side {
    /// The kind of change that only this side shows.
    own: DiffKind,
    /// What each of its blocks still to come is part of.
    parts: std::vec::IntoIter<LineKind>,
    /// The line that opened the code block that it is in.
    fence: String,
}

impl Side {
    fn new(own: DiffKind, blocks: &[BlockDiff]) -> Self {
        let shown =
            blocks.iter().filter(|block| [DiffKind::Same, DiffKind::Edited, own].contains(&block.change));
        let line = |block: &BlockDiff| {
            let spans = block.spans.iter().filter(|span| [DiffKind::Same, own].contains(&span.change));
            spans.map(|span| span.text.replace('\n', " ")).collect::<String>() + "\n"
        };
        let parts: Vec<LineKind> = scan(&shown.map(line).collect::<String>()).map(|line| line.part).collect();
        Self { own, parts: parts.into_iter(), fence: String::new() }
    }

    fn render(&mut self, run: &[BlockDiff]) -> Option<Markup> {
        let (own, mut source) = (self.own, self.fence.clone());
        let mut changed: Vec<Range<usize>> = Vec::new();
        let mut shown = false;
        for block in
            run.iter().filter(|block| [DiffKind::Same, DiffKind::Edited, own].contains(&block.change))
        {
            let start = source.len();
            for span in block.spans.iter().filter(|span| [DiffKind::Same, own].contains(&span.change)) {
                let indentation = span.as_indentation();
                if indentation.is_some() && self.fence.is_empty() {
                    source.push('\n');
                }
                let from = source.len();
                source.push_str(&text::printable(indentation.as_ref().unwrap_or(&span.text)));
                if block.change == DiffKind::Edited && span.change == own {
                    changed.push(from..source.len());
                }
            }
            let line = source[start..].trim_start();
            match self.parts.next() {
                Some(LineKind::Fence) if self.fence.is_empty() => self.fence = format!("{line}\n"),
                Some(LineKind::Fence) => self.fence.clear(),
                _ => shown = true,
            }
            let is_tight = !self.fence.is_empty() || line.starts_with('|') || after_bullet(line).is_some();
            source.push_str(if is_tight { "\n" } else { "\n\n" });
        }
        shown.then(|| markdown::highlighted(&source, &changed))
    }
}

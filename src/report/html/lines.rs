//! Each line of work of the period: how it ended, its plan, commits and files, and its conversation.

use maud::{Markup, html};

use super::dates::Dates;
use super::markdown::{self, inline};
use super::{Section, links};
use crate::audit::lines::LineState;
use crate::audit::lines::conversation::NamedTurn;
use crate::audit::lines::recap::Recap;
use crate::audit::lines::text::{gist, labelled, titled};
use crate::format::journal::{Line, Verb};
use crate::format::markdown::{LineKind, after_bullet, scan};
use crate::format::text;
use crate::report::{LineRow, Report};

/// The rest are folded away, so that a browser need not lay them out.
const UNFOLDED: usize = 100;
/// In characters, of the plan and the ending of a line whose conversation found no room.
const LONGEST_GIST: usize = 300;

pub fn section(report: &Report) -> Section {
    let dates = Dates::of(report);
    let (latest, earlier) = report.lines.split_at(report.lines.len().min(UNFOLDED));
    Section {
        id: "sessions",
        title: "Sessions",
        count: report.lines.len(),
        content: html! {
            div.card.rows {
                @for row in latest { (entry(row, dates)) }
                @if !earlier.is_empty() {
                    details.group {
                        summary { b { "Earlier sessions" } span.tag { (earlier.len()) } }
                        div.rows { @for row in earlier { (entry(row, dates)) } }
                    }
                }
            }
        },
        empty: "No session was recorded in this period.",
    }
}

fn entry(row: &LineRow, dates: Dates) -> Markup {
    let (recap, anchor) = (&row.recap, links::line(&row.recap.line));
    let has_room = row.cut_turns < recap.turns.len();
    let words = |words: &str| if has_room { said(words) } else { inline(&gist(words, LONGEST_GIST)) };
    html! {
        details id=(anchor) data-agents=(row.lane) {
            summary {
                span {
                    b dir="auto" { (inline(titled(&recap.title))) } " "
                    span.meta {
                        bdi { (row.lane) } " "
                        @if !recap.branches.is_empty() { span { "on " bdi { (recap.branches.join(", ")) } } " " }
                        (dates.moment(recap.last)) " "
                    }
                }
                (state(recap.state))
            }
            div.message {
                dl.fields {
                    @if let Some(outcome) = &recap.outcome {
                        dt { @if recap.state == LineState::Ended { "Ended " } @else { "So far " } }
                        dd.prose.ending dir="auto" { (words(outcome)) " " }
                    }
                    @if let Some(last) = &recap.last_words { dt { "Then " } dd.prose dir="auto" { (words(last)) " " } }
                    @if !recap.open_tasks.is_empty() {
                        dt { "Open " }
                        dd { @for task in &recap.open_tasks { p dir="auto" { (inline(task)) " " } } }
                    }
                    @if !recap.commits.is_empty() {
                        dt { "Commits " }
                        dd.commits { @for it in &recap.commits { p { span.id { (it.id) } " " (inline(&it.subject)) " " } } }
                    }
                    @if !recap.files.is_empty() {
                        dt { "Files " }
                        dd.files { (text::printable(&Vec::from_iter(recap.files.iter().map(String::as_str)).join("\n"))) " " }
                    }
                }
                @if let Some(plan) = &recap.plan {
                    details.part.plan { summary { b { "Plan " } } div.prose dir="auto" { (words(plan)) " " } }
                }
                @if recap.turns.iter().any(|it| !it.turn.lines.is_empty()) {
                    details.part {
                        summary { span { b { "Conversation" } " " span.soft { (text::count(recap.turns.len(), "turn")) } } " " }
                        @for it in recap.turns.iter().filter(|it| !it.turn.lines.is_empty()) { (turn(it, dates)) }
                    }
                }
                p.meta {
                    (omissions(row, dates))
                    a.id href={ "#" (anchor) } title="Link to this" { (recap.session.as_deref().unwrap_or("link")) } " "
                }
            }
        }
    }
}

pub fn state(state: LineState) -> Markup {
    html! {
        @if let Some(word) = state.word() {
            span.tag.alarm[state == LineState::Interrupted].open[state == LineState::Running] { (word) } " "
        }
    }
}

/// What the page lacks of a line, and where to read that.
fn omissions(LineRow { recap, began_earlier, cut_turns, .. }: &LineRow, dates: Dates) -> Markup {
    let Recap { session, turns, .. } = recap;
    let absent = turns.iter().filter(|it| it.turn.lines.is_empty()).count();
    html! {
        @if began_earlier.is_some() || *cut_turns > 0 {
            span.omitted {
                @if let Some(began) = *began_earlier {
                    "It began on " (dates.moment(began)) ", and what came before this period is left out. "
                }
                @if *cut_turns > 0 {
                    "This page had no room for the answers and steps of "
                    @if *cut_turns == turns.len() { "its " } @else { "its first " } (text::count(*cut_turns, "turn"))
                    @if absent > 0 { ", nor for the requests of " (absent) } ". "
                }
                @if let Some(session) = session { code { "atwz show " (session) } " prints it. " }
            }
        }
    }
}

fn turn(NamedTurn { person, turn }: &NamedTurn, dates: Dates) -> Markup {
    let is_talk = |step: &Line| {
        step.verb.is_users() || matches!(step.verb, Verb::Said | Verb::Answer | Verb::Asked | Verb::From(_))
    };
    html! {
        div.turn.withdrawn[turn.withdrawn] {
            p.meta {
                @if turn.request().is_some() { b { (person) } " " }
                (dates.moment(turn.at)) " "
                @if turn.withdrawn { span.tag { "taken back" } " " }
            }
            @for run in turn.lines.chunk_by(|one, next| !is_talk(one) && !is_talk(next)) {
                @match &run[0].verb {
                    Verb::User => p.request dir="auto" { (text::printable(&run[0].text)) " " },
                    Verb::Said | Verb::Answer => div.prose dir="auto" { (said(&run[0].text)) " " },
                    _ if is_talk(&run[0]) => p.request dir="auto" { (text::printable(&labelled(&run[0]))) " " },
                    _ => (steps(run)),
                }
            }
        }
    }
}

/// Edits, commands and errors, as one block. A long run is folded.
fn steps(run: &[Line]) -> Markup {
    let block = Vec::from_iter(run.iter().map(|step| labelled(step).replace('\n', "\n    "))).join("\n");
    let failures = run.iter().filter(|step| step.outcome.is_failure()).count();
    let is_short = block.len() <= 400 && block.lines().count() <= 4;
    let block = html! { pre.steps { (text::printable(&block)) " " } };
    html! {
        @if is_short { (block) } @else {
            details.part {
                summary.soft {
                    span {
                        @if let [only] = run { (only.verb) } @else { (text::count(run.len(), "step")) }
                        @if failures > 0 { ", " (failures) " failed" } " "
                    }
                }
                (block)
            }
        }
    }
}

/// Markdown from a journal, which keeps no blank lines. Those that part its blocks are put back.
fn said(words: &str) -> Markup {
    let (mut source, mut previous) = (String::new(), None);
    let is_item = |line: &str| after_bullet(line).is_some();
    for line in scan(words) {
        let goes_on = previous.is_none_or(|(text, part): (&str, LineKind)| {
            (line.is_code() && part != LineKind::Prose)
                || (is_item(text) && is_item(line.text))
                || ['|', '>'].into_iter().any(|mark| text.starts_with(mark) && line.text.starts_with(mark))
        });
        source.extend([if goes_on { "" } else { "\n" }, line.text, "\n"]);
        previous = Some((line.text, line.part));
    }
    markdown::render(&source)
}

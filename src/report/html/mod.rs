//! Lays a report out as HTML.
//!
//! Every value passes through maud's escaping or through `markdown`. Should either ever fail, the
//! page's content security policy still lets nothing load, and no script run but ours.

mod activity;
mod checkpoints;
mod comparison;
mod dates;
mod decisions;
mod lines;
mod links;
mod markdown;
mod now;
mod promises;
mod threads;
mod timeline;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Datelike;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use self::dates::Dates;
use self::links::Links;
use super::Report;
use crate::format::text;
use crate::work::Sources;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

struct Section {
    id: &'static str,
    title: &'static str,
    count: usize,
    content: Markup,
    /// What stands in for the content when there is none.
    empty: &'static str,
}

pub fn render(report: &Report) -> String {
    let links = Links::new(report);
    let sections = [
        now::section(report, &links),
        lines::section(report),
        decisions::section(report, &links),
        checkpoints::section(report),
        threads::section(report),
        promises::section(report),
        activity::section(report, &links),
    ];
    // A browser hashes the script with its line ends normalised, whatever git checked out.
    let script = SCRIPT.replace("\r\n", "\n");
    let policy = format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(&script))
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta http-equiv="x-dns-prefetch-control" content="off";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (report.project) ": " (period(report)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (header(report))
                (navigation(report, &sections))
                main {
                    (lay_out(&sections[0]))
                    section #timeline { h2 { "Timeline" } (timeline::render(report, &links)) }
                    @for section in &sections[1..] { (lay_out(section)) }
                }
                footer {
                    "Made by " code { "atwz report" }
                    @if let Some(commit) = report.commit { " from commit " span.id { (commit.short()) } }
                    ". Times are UTC" (report.end.offset()) "."
                }
                script { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}

fn lay_out(section: &Section) -> Markup {
    html! {
        section id=(section.id) {
            h2 { (section.title) }
            // A count leaves out some items, such as a retraction. A card with nothing in it is not shown.
            (section.content)
            @if section.count == 0 { p.soft { (section.empty) } }
            p.soft.no-match { "Nothing here matches." }
        }
    }
}

fn header(report: &Report) -> Markup {
    let open = report.threads.iter().filter(|thread| thread.is_open()).count();
    let overdue =
        report.promises.iter().filter(|row| row.owed.overdue).count() + report.now.overdue_documents.len();
    let private = report.private_lines();
    let blocked = report.now.agents.iter().filter(|worker| !worker.condition.blockers.is_empty()).count();
    html! {
        header {
            h1 { bdi { (report.project) } " " span { (period(report)) } }
            p {
                (text::count(report.lines.len(), "session")) " at work, " (text::count(report.decisions_made(), "decision")) " made, "
                (text::count(open, "document")) " and " (text::count(report.promises.len(), "promise")) " open"
                @if overdue > 0 { ", " a.alarm href="#now" { (overdue) " overdue" } }
                @if blocked > 0 { ", " a.alarm href="#now" { (text::count(blocked, "agent")) " blocked" } }
                "."
                @if let Some(start) = report.shortened_to {
                    " The period is too busy for one page: all but the decisions and sessions begin on " (Dates::of(report).moment(start)) "."
                }
            }
            @if report.sources == Sources::Branch {
                p.privacy { "This page has only what is on the branch. Private sessions are left out." }
            } @else if private > 0 {
                p.privacy {
                    b { "This page holds " (text::count(private, "private session")) "." }
                    " To pass one on, make it with " code { "atwz report --shared-only" } "."
                }
            }
        }
    }
}

fn navigation(report: &Report, sections: &[Section]) -> Markup {
    html! {
        nav aria-label="Sections" { div {
            ul {
                @for (index, section) in sections.iter().enumerate() {
                    li { a href={ "#" (section.id) } { (section.title) " " span data-count=(section.id) { (section.count) } } }
                    @if index == 0 { li { a href="#timeline" { "Timeline" } } }
                }
            }
            div.controls role="search" hidden {
                input #search type="search" placeholder="Search  /" aria-label="Search" autocomplete="off";
                select #agent aria-label="Agent" autocomplete="off" {
                    option value="" { "All agents" }
                    @for lane in &report.lanes { option value=(lane.name) { (lane.name) } }
                }
            }
        } }
    }
}

/// `3 – 17 February 2027`, with as much of the first date as differs from the second.
fn period(report: &Report) -> String {
    let (start, end) = (report.start.date_naive(), report.end.date_naive());
    let first = match () {
        () if start == end => "",
        () if start.year() != end.year() => "%-d %B %Y – ",
        () if start.month() != end.month() => "%-d %B – ",
        () => "%-d – ",
    };
    format!("{}{}", start.format(first), end.format("%-d %B %Y"))
}

/// An item's link to itself, which shows the id that `atwz show` takes.
fn permalink(anchor: &str, id: &str) -> Markup {
    html! { a.id href={ "#" (anchor) } title="Link to this" { (text::abbreviate(id)) } }
}

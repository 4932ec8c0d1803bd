//! What lies behind a range of commits, as Markdown for a pull request.

use super::wording::{assurance, label, outcome, worker};
use crate::audit::decisions::text::{escaped, superseded};
use crate::audit::index::steps::StepKind;
use crate::audit::{Cause, CheckRun, CodeCommit, CodeOrigin, Confidence, RecordedRequest, Review};
use crate::format::text::{self, abbreviate};
use crate::page::{Page, who};

/// In characters.
const LONGEST_REQUEST: usize = 600;
const MOST_FILES: usize = 5;

pub fn markdown(page: &mut Page, review: &Review) {
    if review.commits.is_empty() {
        return page.line("There are no commits in this range.");
    }
    let sections = [
        (
            "Asked",
            review.origins.iter().map(asked).collect(),
            "No recorded session accounts for these commits.",
        ),
        ("Decided", review.decisions.iter().filter(|cause| cause.stands).map(decided).collect(), ""),
        ("Rejected", rejected(review), ""),
        ("Tests run", review.checks.iter().map(checked).collect(), "None was recorded."),
        ("Commits", commits(review), ""),
    ];
    let said =
        sections.into_iter().filter(|(_, items, otherwise)| !(items.is_empty() && otherwise.is_empty()));
    for (index, (title, items, otherwise)) in said.enumerate() {
        page.text(if index > 0 { "\n" } else { "" }).line(format!("## {title}\n"));
        if items.is_empty() {
            page.line(otherwise);
        }
        items.iter().for_each(|item| page.line(format!("- {item}")));
    }
}

fn asked(origin: &CodeOrigin) -> String {
    let request =
        |request: &RecordedRequest| format!("**{}:** {}", prose(&label(request)), prose(&request.text));
    let requests = origin.requests.iter().filter(|request| request.kind != StepKind::Objection);
    let mut lines: Vec<String> = requests.map(request).collect();
    if lines.is_empty() {
        lines.push("The request was not recorded.".into());
    }
    let files: Vec<String> = origin.files.iter().map(|file| code(file)).collect();
    let files =
        if files.is_empty() { String::new() } else { format!(", in {}", text::some_of(&files, MOST_FILES)) };
    lines.push(format!("Done by {}{files} ({})", prose(&worker(origin)), assurance(origin)));
    lines.join("\n  - ")
}

fn decided(cause: &Cause) -> String {
    let reason = cause.reason.as_ref().map(|reason| format!(" — {}", prose(reason))).unwrap_or_default();
    let person =
        cause.person.as_deref().map(|person| format!(" for {}", who::name(person))).unwrap_or_default();
    let id = cause.id.as_deref().map_or("", abbreviate);
    format!("{}{reason} ({}, {})", prose(&cause.text), prose(&format!("{}{person}", cause.agent)), code(id))
}

fn rejected(review: &Review) -> Vec<String> {
    let mut items = Vec::new();
    for cause in &review.decisions {
        let text = prose(&cause.text);
        match &cause.superseded_by[..] {
            _ if cause.stands => {
                items.extend(
                    cause.alternatives.iter().map(|other| format!("{}, in favour of: {text}", prose(other))),
                );
            }
            [] => items.push(decided(cause)),
            later => items.push(format!("{text} ({})", prose(&superseded(later)))),
        }
    }
    let requests = review.origins.iter().flat_map(|origin| &origin.requests);
    for objection in requests.filter(|request| request.kind == StepKind::Objection) {
        items.push(format!("**{}:** {}", prose(&label(objection)), prose(&objection.text)));
    }
    items
}

fn checked(check: &CheckRun) -> String {
    format!("{}: {}", code(&check.command), outcome(check))
}

fn commits(review: &Review) -> Vec<String> {
    let commit = |commit: &CodeCommit| {
        let doubt = match commit.confidence {
            Some(Confidence::Certain) => String::new(),
            Some(Confidence::Likely) => " (its origin is likely)".into(),
            Some(Confidence::Possible) => " (its origin is a guess)".into(),
            None => format!(" (by {}, in no recorded session)", prose(&commit.author)),
        };
        format!("{} {}{doubt}", commit.id.short(), prose(&commit.subject))
    };
    let omitted = (review.omitted > 0)
        .then(|| format!("Not looked at: {}", text::count(review.omitted, "earlier commit")));
    omitted.into_iter().chain(review.commits.iter().map(commit)).collect()
}

fn prose(words: &str) -> String {
    escaped(&text::cut(&text::one_line(words), LONGEST_REQUEST))
}

/// A code span, whatever backticks it holds.
fn code(words: &str) -> String {
    let longest = words.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text::one_line(words))
}

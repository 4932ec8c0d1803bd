//! What lies behind a range of commits, as Markdown for a pull request.

use super::wording::{outcome, words};
use crate::audit::decisions::text::superseded;
use crate::audit::index::steps::StepKind;
use crate::audit::{Cause, CodeCommit, Confidence, RecordedRequest, Review};
use crate::format::text;
use crate::page::Page;
use crate::page::escape::{code, escaped};

/// In characters.
const LONGEST_REQUEST: usize = 500;
const MOST_GOALS: usize = 6;
const MOST_CHECKS: usize = 6;

const SOURCE: &str =
    "_Quoted by `atwz why` from a private record of agent sessions. Read it before you publish it._";

pub fn markdown(page: &mut Page, review: &Review) {
    if review.commits.is_empty() {
        return page.line("There are no commits in this range.");
    }
    let sections = [
        ("Goal", goals(review), "No recorded request is known to lie behind these commits."),
        ("Decided", review.decisions.iter().filter(|cause| cause.stands).map(decided).collect(), ""),
        ("Rejected", rejected(review), ""),
        ("Tests run", checks(review), "None was recorded."),
        ("Commits", commits(review), ""),
    ];
    for (title, items, otherwise) in sections {
        if !items.is_empty() {
            page.line(format!("## {title}\n"));
            items.iter().for_each(|item| page.line(format!("- {item}")));
            page.end_line();
        } else if !otherwise.is_empty() {
            page.line(format!("## {title}\n\n{otherwise}\n"));
        }
    }
    page.line(SOURCE);
}

fn goals(review: &Review) -> Vec<String> {
    let goal = |request: &RecordedRequest| {
        let label = if request.kind == StepKind::Plan { "**Approved plan:** " } else { "" };
        format!("{label}{}", prose(&words(request, LONGEST_REQUEST)))
    };
    let more = review.goals.len().saturating_sub(MOST_GOALS);
    let more = (more > 0).then(|| format!("and {}", text::count(more, "later request")));
    review.goals.iter().take(MOST_GOALS).map(goal).chain(more).collect()
}

fn decided(cause: &Cause) -> String {
    let reason = cause.reason.as_ref().map(|reason| format!(" — {}", prose(reason))).unwrap_or_default();
    format!("{}{reason}", prose(&cause.text))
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
            later => {
                let successor =
                    review.decisions.iter().find(|it| it.stands && it.id.as_ref() == later.first());
                items.push(match successor {
                    Some(successor) => format!("{text}, replaced by: {}", prose(&successor.text)),
                    None => format!("{text} ({})", superseded(later)),
                });
            }
        }
    }
    let requests = review.origins.iter().flat_map(|origin| &origin.requests);
    for objection in requests.filter(|request| request.kind == StepKind::Objection) {
        let item = format!("A step that was refused: {}", prose(&objection.text));
        if !items.contains(&item) {
            items.push(item);
        }
    }
    items
}

/// The last commands, which tell how the code stands.
fn checks(review: &Review) -> Vec<String> {
    let (earlier, last) = review.checks.split_at(review.checks.len().saturating_sub(MOST_CHECKS));
    let checks = last.iter().map(|check| format!("{}: {}", code(&check.command), outcome(check)));
    let failed = earlier.iter().filter(|check| check.outcome.is_failure()).count();
    let failed = if failed > 0 { format!(", of which {failed} failed") } else { String::new() };
    let earlier = (!earlier.is_empty())
        .then(|| format!("and {}{failed}", text::count(earlier.len(), "earlier command")));
    checks.chain(earlier).collect()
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

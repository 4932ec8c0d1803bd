//! The words for who asked for some code, who wrote it, and how that is known.

use crate::audit::index::steps::StepKind;
use crate::audit::lines::text::gist;
use crate::audit::{CheckRun, CodeEvidence, CodeOrigin, Confidence, RecordedRequest};
use crate::format::journal::{self, Outcome};
use crate::format::text;
use crate::page::layout::hanging;
use crate::page::when::minute;
use crate::page::{Page, Style, who};

/// In characters.
const LONGEST_REQUEST: usize = 400;

pub fn print(page: &mut Page, origin: &CodeOrigin) {
    page.styled(Style::Dim, minute(origin.time)).text(" ").styled(Style::Agent, worker(origin));
    if origin.evidence != CodeEvidence::Recorded {
        page.styled(Style::Dim, format!("  {}", assurance(origin)));
    }
    page.end_line();
    for request in &origin.requests {
        hanging(page, (Style::Dim, &format!("  {}: ", label(request))), &words(request, LONGEST_REQUEST));
    }
    if origin.requests.is_empty() {
        page.styled(Style::Dim, "  The request was not recorded.").end_line();
    }
    origin.show.iter().for_each(|show| page.command(Style::Dim, format!("  {show}")));
}

/// The start of a request, in at most so many characters. That of a plan is its title and its first prose.
pub fn words(request: &RecordedRequest, most: usize) -> String {
    if request.kind != StepKind::Plan {
        return text::cut(&request.text, most);
    }
    let (title, prose) = (journal::plan_title(&request.text), gist(&request.text, most));
    if prose.contains(title) { prose } else { text::cut(&format!("{title}. {prose}"), most) }
}

fn worker(origin: &CodeOrigin) -> String {
    let session = || who::session(origin.session.as_deref().unwrap_or_default());
    origin.agent.as_ref().map_or_else(session, ToString::to_string)
}

fn label(request: &RecordedRequest) -> String {
    let name = request.from.as_deref().or(request.person.as_deref().map(who::name)).unwrap_or("user");
    match request.kind {
        StepKind::Plan => format!("Plan, approved by {name}"),
        StepKind::Answer => format!("{name}, answering"),
        StepKind::Objection => format!("{name}, refusing a step"),
        _ => name.to_owned(),
    }
}

fn assurance(origin: &CodeOrigin) -> String {
    let confidence = match origin.confidence {
        Confidence::Certain => "certain",
        Confidence::Likely => "likely",
        Confidence::Possible => "possible",
    };
    let evidence = match origin.evidence {
        CodeEvidence::Recorded => "its edit was recorded",
        CodeEvidence::Lines => "its edit added this code",
        CodeEvidence::Nearby => "its edit added a line nearby",
        CodeEvidence::Commit => "it made the commit",
        CodeEvidence::Timing => "it edited the file about then",
    };
    format!("{confidence}: {evidence}")
}

pub fn outcome(check: &CheckRun) -> String {
    let outcome = match check.outcome {
        // Clients report the status of the whole command, which a pipe may have hidden.
        Outcome::Done => "ended without an error",
        Outcome::Failed => "failed",
        Outcome::Killed => "killed",
        Outcome::TimedOut => "timed out",
        Outcome::Unknown | Outcome::Background => "outcome unknown",
    };
    let runs = if check.runs > 1 { format!(" (the last of {} runs)", check.runs) } else { String::new() };
    format!("{outcome}{runs}{}", if check.stale { ", before the last edit" } else { "" })
}

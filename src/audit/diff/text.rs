//! Printing the digest of a period.

use unicode_width::UnicodeWidthStr;

use super::period::{PeriodSummary, SummaryItem};
use crate::audit::decisions::IndexedDecision;
use crate::audit::decisions::text::superseded;
use crate::audit::lines;
use crate::format::Agent;
use crate::format::text::abbreviate;
use crate::page::layout::hanging;
use crate::page::{Page, Style};

pub fn print(page: &mut Page, summary: &PeriodSummary) {
    let PeriodSummary { work, decided, finished, promised, blocked, unanswered, truncated, .. } = summary;
    let sections = [
        ("decided", "Decided", decided.iter().map(decision).collect()),
        ("finished", "Finished", items(finished)),
        ("promised", "Promised", items(promised)),
        ("blocked", "Blocked or asking", items(blocked)),
        ("unanswered", "Questions that disappeared unanswered", items(unanswered)),
    ];
    if truncated.is_empty() && work.is_empty() && sections.iter().all(|(.., rows)| rows.is_empty()) {
        page.line(
            "No session was at work. Nothing was decided, finished or promised, and nobody is blocked.",
        );
    }
    if truncated.contains(&"work") {
        page.styled(Style::Dim, "\nEarlier work is left out: raise -n").end_line();
    }
    for recap in work {
        page.end_line();
        lines::text::recap(page, recap);
    }
    for (name, title, rows) in sections {
        section(page, title, &rows, truncated.contains(&name));
    }
}

/// A titled list with a column of names. Prints nothing if it is empty.
pub fn section(page: &mut Page, title: &str, rows: &[(impl ToString, String)], has_more: bool) {
    if rows.is_empty() && !has_more {
        return;
    }
    page.end_line();
    page.styled(Style::Heading, title).end_line();
    let width = rows.iter().map(|(agent, _)| agent.to_string().width()).max().unwrap_or(0);
    for (agent, text) in rows {
        let agent = agent.to_string();
        let gap = " ".repeat(width - agent.width());
        hanging(page, (Style::Agent, &format!("  {agent}{gap}  ")), text);
    }
    if has_more {
        page.styled(Style::Dim, "  and earlier ones: raise -n").end_line();
    }
}

pub fn decision(decision: &IndexedDecision) -> (&Agent, String) {
    let mut notes = vec![abbreviate(&decision.id).to_owned()];
    notes.extend(decision.supersedes.iter().map(|id| format!("supersedes {}", abbreviate(id))));
    notes.extend((!decision.superseded_by.is_empty()).then(|| superseded(&decision.superseded_by)));
    let reason = decision.reason.as_ref().map(|reason| format!(" — {reason}")).unwrap_or_default();
    (&decision.agent, format!("{}{reason} ({})", decision.text, notes.join(", ")))
}

fn items(items: &[SummaryItem]) -> Vec<(&Agent, String)> {
    let text = |item: &SummaryItem| {
        item.to.as_ref().map_or(item.text.clone(), |to| format!("to {to}: {}", item.text))
    };
    items.iter().map(|item| (&item.agent, text(item))).collect()
}

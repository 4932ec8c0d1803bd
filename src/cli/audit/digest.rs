//! Printing the digest of a period.

use unicode_width::UnicodeWidthStr;

use super::layout::hanging;
use super::ledger::superseded;
use crate::audit::{Digest, Item, Ruling};
use crate::cli::{Page, Style};
use crate::model::Agent;
use crate::model::text::abbreviate;

pub fn print(page: &mut Page, digest: &Digest) {
    let Digest { decided, finished, promised, blocked, unanswered, omitted } = digest;
    let sections = [
        ("Decided", decided.iter().map(decision).collect(), omitted.decided),
        ("Finished", items(finished), omitted.finished),
        ("Promised", items(promised), omitted.promised),
        ("Blocked or asking", items(blocked), omitted.blocked),
        ("Questions that disappeared unanswered", items(unanswered), omitted.unanswered),
    ];
    if sections.iter().all(|(_, rows, omitted)| rows.len() + omitted == 0) {
        page.line("Nothing was decided, finished or promised, and nobody is blocked.");
    }
    for (title, rows, omitted) in sections {
        section(page, title, &rows, omitted);
    }
}

/// A titled list with a column of names. Prints nothing if it is empty.
pub fn section(page: &mut Page, title: &str, rows: &[(&Agent, String)], omitted: usize) {
    if rows.len() + omitted == 0 {
        return;
    }
    page.end_line();
    page.styled(Style::Heading, title).end_line();
    let width = rows.iter().map(|(agent, _)| agent.name().as_str().width()).max().unwrap_or(0);
    for (agent, text) in rows {
        let gap = " ".repeat(width - agent.name().as_str().width());
        hanging(page, (Style::Agent, &format!("  {agent}{gap}  ")), text);
    }
    if omitted > 0 {
        page.styled(Style::Dim, format!("  and {omitted} earlier; -n {} shows all", rows.len() + omitted))
            .end_line();
    }
}

pub fn decision(ruling: &Ruling) -> (&Agent, String) {
    let mut notes = vec![abbreviate(&ruling.id).to_owned()];
    notes.extend(ruling.supersedes.iter().map(|id| format!("supersedes {}", abbreviate(id))));
    notes.extend((!ruling.superseded_by.is_empty()).then(|| superseded(&ruling.superseded_by)));
    let reason = ruling.reason.as_ref().map(|reason| format!(" — {reason}")).unwrap_or_default();
    (&ruling.agent, format!("{}{reason} ({})", ruling.text, notes.join(", ")))
}

fn items(items: &[Item]) -> Vec<(&Agent, String)> {
    let text =
        |item: &Item| item.to.as_ref().map_or(item.text.clone(), |to| format!("to {to}: {}", item.text));
    items.iter().map(|item| (&item.agent, text(item))).collect()
}

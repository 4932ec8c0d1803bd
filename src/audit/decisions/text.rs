//! Printing decisions, for a terminal and as a Markdown document.

use std::collections::HashSet;

use super::IndexedDecision;
use crate::format::text::abbreviate;
use crate::page::escape::escaped;
use crate::page::layout::hanging;
use crate::page::when::minute;
use crate::page::{Page, Style, who};

pub fn list(page: &mut Page, decisions: &[IndexedDecision]) {
    if decisions.is_empty() {
        page.line("No decisions.");
    }
    for (index, decision) in decisions.iter().enumerate() {
        if index > 0 {
            page.end_line();
        }
        page.styled(Style::Id, abbreviate(&decision.id)).text(" ").styled(Style::Dim, minute(decision.time));
        page.text(" ").styled(Style::Agent, &decision.agent).text("  ");
        match &decision.superseded_by[..] {
            [] if decision.retraction => page.styled(Style::Dim, "retraction"),
            [] => page.styled(Style::Added, "stands"),
            later => page.styled(Style::Removed, superseded(later)),
        };
        if let Some(earlier) = &decision.supersedes {
            page.text(format!(", supersedes {}", abbreviate(earlier)));
        }
        if let Some(code) = &decision.code {
            page.styled(Style::Dim, format!("  code {}", abbreviate(code)));
        }
        page.styled(Style::Dim, format!("  by {}", who::name(&decision.person))).end_line();
        hanging(page, (Style::Plain, "  "), &decision.text);
        decision.reason.iter().for_each(|reason| hanging(page, (Style::Dim, "  why: "), reason));
        decision.alternatives.iter().for_each(|other| hanging(page, (Style::Dim, "  rejected: "), other));
    }
}

/// `superseded by 3f2a9c1`.
pub fn superseded(by: &[String]) -> String {
    format!("superseded by {}", by.iter().map(|id| abbreviate(id)).collect::<Vec<_>>().join(" and "))
}

pub fn markdown(page: &mut Page, decisions: &[IndexedDecision]) {
    let listed: HashSet<&str> = decisions.iter().map(|decision| decision.id.as_str()).collect();
    let link = |id: &String| match abbreviate(id) {
        short if listed.contains(id.as_str()) => format!("[{short}](#{short})"),
        short => escaped(short),
    };
    page.line("# Decisions");
    for (title, stands) in [("Standing", true), ("Superseded", false)] {
        let mut group = decisions.iter().filter(|decision| decision.stands == stands).peekable();
        if group.peek().is_some() {
            page.line(format!("\n## {title}"));
        }
        for decision in group {
            page.line(format!("\n### {}\n\n{}\n", abbreviate(&decision.id), escaped(&decision.text)));
            let mut field = |name: &str, value: String| page.line(format!("- **{name}:** {value}"));
            field(
                "Decided",
                format!("{} by {}", minute(decision.time), escaped(decision.agent.name().as_str())),
            );
            field("Person", escaped(who::name(&decision.person)));
            decision.reason.iter().for_each(|reason| field("Why", escaped(reason)));
            decision.alternatives.iter().for_each(|other| field("Rejected", escaped(other)));
            decision.supersedes.iter().for_each(|id| field("Supersedes", link(id)));
            decision.superseded_by.iter().for_each(|id| field("Superseded by", link(id)));
            decision.code.iter().for_each(|code| field("Code commit", escaped(abbreviate(code))));
        }
    }
}

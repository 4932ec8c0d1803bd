//! Printing decisions, for a terminal and as a Markdown document.

use std::collections::HashSet;

use crate::audit::Ruling;
use crate::format::text::abbreviate;
use crate::page::layout::hanging;
use crate::page::when::minute;
use crate::page::{Page, Style, who};

pub fn list(page: &mut Page, rulings: &[Ruling]) {
    if rulings.is_empty() {
        page.line("No decisions.");
    }
    for (index, ruling) in rulings.iter().enumerate() {
        if index > 0 {
            page.end_line();
        }
        page.styled(Style::Id, abbreviate(&ruling.id)).text(" ").styled(Style::Dim, minute(ruling.time));
        page.text(" ").styled(Style::Agent, &ruling.agent).text("  ");
        match &ruling.superseded_by[..] {
            [] if ruling.retraction => page.styled(Style::Dim, "retraction"),
            [] => page.styled(Style::Added, "stands"),
            later => page.styled(Style::Removed, superseded(later)),
        };
        if let Some(earlier) = &ruling.supersedes {
            page.text(format!(", supersedes {}", abbreviate(earlier)));
        }
        if let Some(code) = &ruling.code {
            page.styled(Style::Dim, format!("  code {}", abbreviate(code)));
        }
        page.styled(Style::Dim, format!("  by {}", who::name(&ruling.person))).end_line();
        hanging(page, (Style::Plain, "  "), &ruling.text);
        ruling.reason.iter().for_each(|reason| hanging(page, (Style::Dim, "  why: "), reason));
        ruling.alternatives.iter().for_each(|other| hanging(page, (Style::Dim, "  rejected: "), other));
    }
}

/// `superseded by 3f2a9c1`.
pub fn superseded(by: &[String]) -> String {
    format!("superseded by {}", by.iter().map(|id| abbreviate(id)).collect::<Vec<_>>().join(" and "))
}

pub fn markdown(page: &mut Page, rulings: &[Ruling]) {
    let listed: HashSet<&str> = rulings.iter().map(|ruling| ruling.id.as_str()).collect();
    let link = |id: &String| match abbreviate(id) {
        short if listed.contains(id.as_str()) => format!("[{short}](#{short})"),
        short => escaped(short),
    };
    page.line("# Decisions");
    for (title, stands) in [("Standing", true), ("Superseded", false)] {
        let mut group = rulings.iter().filter(|ruling| ruling.stands == stands).peekable();
        if group.peek().is_some() {
            page.line(format!("\n## {title}"));
        }
        for ruling in group {
            page.line(format!("\n### {}\n\n{}\n", abbreviate(&ruling.id), escaped(&ruling.text)));
            let mut field = |name: &str, value: String| page.line(format!("- **{name}:** {value}"));
            field("Decided", format!("{} by {}", minute(ruling.time), escaped(ruling.agent.name().as_str())));
            field("Person", escaped(who::name(&ruling.person)));
            ruling.reason.iter().for_each(|reason| field("Why", escaped(reason)));
            ruling.alternatives.iter().for_each(|other| field("Rejected", escaped(other)));
            ruling.supersedes.iter().for_each(|id| field("Supersedes", link(id)));
            ruling.superseded_by.iter().for_each(|id| field("Superseded by", link(id)));
            ruling.code.iter().for_each(|code| field("Code commit", escaped(abbreviate(code))));
        }
    }
}

/// One line of text that can become no tag, link, image or block. Emphasis and code still work.
pub fn escaped(text: &str) -> String {
    use pulldown_cmark::{Event, Parser};
    let spans = Parser::new(text).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_)));
    let mut code = spans.map(|(_, span)| span).peekable();
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        code.next_if(|span| span.end <= at);
        let in_code = code.peek().is_some_and(|span| span.contains(&at));
        if !in_code && ("\\<[`".contains(character) || (at == 0 && "#>~=+-".contains(character))) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

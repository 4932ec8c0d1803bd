//! An answer as it is printed.

use super::excerpt::{self, RecalledExcerpt};
use crate::format::text;
use crate::page::{Page, Style, when};

const INDENT: &str = "  ";

/// Prints a remark on how well they fit, if there is one, and then the excerpts.
pub fn print(page: &mut Page, remark: Option<&str>, excerpts: &[RecalledExcerpt]) {
    if let Some(remark) = remark {
        page.line(remark);
    }
    for (place, excerpt) in excerpts.iter().enumerate() {
        if place > 0 || remark.is_some() {
            page.end_line();
        }
        for (style, piece) in heading(excerpt) {
            page.styled(style, piece);
        }
        page.end_line();
        body(excerpt).iter().for_each(|line| page.line(line));
        page.command(Style::Dim, footing(excerpt));
    }
}

/// How many characters an excerpt takes, with the blank line before it.
pub(super) fn length(excerpt: &RecalledExcerpt) -> usize {
    let heading = heading(excerpt).map(|(_, piece)| piece).concat();
    let lines = [vec![String::new(), heading], body(excerpt), vec![footing(excerpt)]].concat();
    lines.iter().map(|line| line.chars().count() + 1).sum()
}

/// The day of an excerpt, in the reader's time zone.
pub(super) fn day(excerpt: &RecalledExcerpt) -> String {
    when::minute(excerpt.time).split(' ').next().unwrap_or_default().to_owned()
}

/// Each caveat in brackets, after a space.
pub(super) fn caveats(excerpt: &RecalledExcerpt) -> String {
    excerpt.caveats.iter().map(|caveat| format!(" [{caveat}]")).collect()
}

fn heading(excerpt: &RecalledExcerpt) -> [(Style, String); 3] {
    let mut facts = vec![day(excerpt), excerpt.person.clone()];
    facts.extend(excerpt.branch.iter().map(|branch| format!("on {}", excerpt::short(branch))));
    facts.retain(|fact| !fact.is_empty());
    [
        (Style::Id, format!("{} {}", excerpt.kind, excerpt.name)),
        (Style::Dim, format!(", {}", facts.join(", "))),
        (Style::Warning, caveats(excerpt)),
    ]
}

fn body(excerpt: &RecalledExcerpt) -> Vec<String> {
    text::untagged(&excerpt.text).lines().map(|line| format!("{INDENT}{line}")).collect()
}

fn footing(excerpt: &RecalledExcerpt) -> String {
    format!("{INDENT}$ {}", excerpt.more)
}

//! A commit, as `log` and `show` tell it.

use unicode_width::UnicodeWidthStr;

use super::request::Told;
use crate::audit::{FilePatch, LogItem};
use crate::format::{Kind, text};
use crate::page::when::minute;
use crate::page::{Page, Style, fit, who};

/// The author's name is padded to `width`.
pub fn print(page: &mut Page, told: &Told, width: usize) {
    let LogItem { commit, time, author, person, action } = &told.entry;
    let (time, gap) = (minute(*time), " ".repeat(width.saturating_sub(author.width())));
    page.styled(Style::Id, commit.short()).text(" ").styled(Style::Dim, &time).text(" ");
    page.styled(Style::Agent, author).text(&gap).text("  ");
    let kind = match (action.kind, &action.session) {
        (Kind::Other, _) => String::new(),
        (_, Some(id)) => format!("{}: ", who::session(id)),
        (kind, None) => format!("{kind}: "),
    };
    let used = 27 + width + kind.len();
    let room = page.width().filter(|_| told.patches.is_none()).map(|all| all.saturating_sub(used).max(20));
    let summary = text::one_line(told.title.as_ref().unwrap_or(&action.summary));
    page.styled(if action.kind == Kind::Decision { Style::Heading } else { Style::Dim }, kind);
    page.line(fit(&summary, room.unwrap_or(usize::MAX)));

    let Some(patches) = &told.patches else { return };
    action.body.lines().for_each(|line| page.line(format!("    {line}").trim_end()));
    page.styled(Style::Dim, format!("    by {person}")).end_line();
    if let Some(code) = &action.code {
        page.styled(Style::Dim, format!("    on code {}", text::abbreviate(code))).end_line();
    }
    for FilePatch { path, change, hunks } in patches {
        page.styled(Style::Heading, format!("{change} {path}")).end_line();
        for line in hunks.lines() {
            let style = match line.as_bytes().first() {
                Some(b'+') => Style::Added,
                Some(b'-') => Style::Removed,
                Some(b'@') => Style::Dim,
                _ => Style::Plain,
            };
            page.styled(style, line).end_line();
        }
    }
    page.end_line();
}

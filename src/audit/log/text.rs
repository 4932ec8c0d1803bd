//! A commit, as `log` and `show` tell it.

use unicode_width::UnicodeWidthStr;

use super::request::Told;
use crate::audit::lines::text::labelled;
use crate::audit::{FilePatch, LogItem};
use crate::format::journal::{Line, Owner};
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
    let room = page.width().filter(|_| told.patches.is_none()).map(|all| all.saturating_sub(used).max(12));
    let summary = text::one_line(told.title.as_ref().unwrap_or(&action.summary));
    page.hang().styled(if action.kind == Kind::Decision { Style::Heading } else { Style::Dim }, kind);
    page.line(fit(&summary, room.unwrap_or(usize::MAX)));

    let Some(patches) = &told.patches else { return };
    action.body.lines().for_each(|line| page.line(format!("    {line}").trim_end()));
    page.styled(Style::Dim, format!("    by {person}")).end_line();
    if let Some(code) = &action.code {
        page.styled(Style::Dim, format!("    on code {}", text::abbreviate(code))).end_line();
    }
    for FilePatch { path, change, hunks } in patches {
        page.styled(Style::Heading, format!("{change} {path}")).end_line();
        let is_journal = Owner::of_page(path).is_some();
        for line in hunks.lines() {
            let style = match line.as_bytes().first() {
                Some(b'+') => Style::Added,
                Some(b'-') => Style::Removed,
                Some(b'@') => Style::Dim,
                _ => Style::Plain,
            };
            let (sign, rest) = line.split_at_checked(1).unwrap_or(("", line));
            match Line::parse(rest).filter(|step| is_journal && step.text.contains('\n')) {
                // A step's text gets its line breaks back.
                Some(step) => page.styled(
                    style,
                    format!("{sign}- {}", labelled(&step).replace('\n', &format!("\n{sign}    "))),
                ),
                None => page.styled(style, line),
            }
            .end_line();
        }
    }
    page.end_line();
}

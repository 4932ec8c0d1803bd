//! How running text and lists are laid out.

use unicode_width::UnicodeWidthStr;

use super::{Page, Style};
use crate::format::ZonePath;

/// Prints `label` and then `text`, which a terminal gets wrapped and aligned after the label.
pub fn hanging(page: &mut Page, (style, label): (Style, &str), text: &str) {
    let indent = label.width();
    let room = page.width().map_or(usize::MAX, |width| width.saturating_sub(indent).max(20));
    page.styled(style, label);
    let mut used = 0;
    for word in text.split_whitespace() {
        if used > 0 && used + 1 + word.width() > room {
            page.end_line();
            page.text(" ".repeat(indent));
            used = 0;
        }
        page.text(if used > 0 { " " } else { "" }).text(word);
        used += usize::from(used > 0) + word.width();
    }
    page.end_line();
}

/// Names a few changed files, or counts many.
pub fn changed(page: &mut Page, verb: &str, files: &[ZonePath], otherwise: &str) {
    match files.len() {
        0 => page.line(otherwise),
        1..=10 => files.iter().for_each(|file| page.line(format!("{verb} {file}"))),
        many => page.line(format!("{verb} {many} files")),
    }
}

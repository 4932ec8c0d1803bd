//! How running text and lists are laid out.

use super::{Page, Style};
use crate::format::{ZonePath, text};

/// Prints `label` and then `words` as one line, which a terminal gets wrapped and aligned after the label.
pub fn hanging(page: &mut Page, (style, label): (Style, &str), words: &str) {
    page.styled(style, label).hang().line(text::one_line(words));
}

/// Names a few changed files, or counts many.
pub fn changed(page: &mut Page, verb: &str, files: &[ZonePath], otherwise: &str) {
    match files.len() {
        0 => page.line(otherwise),
        1..=10 => files.iter().for_each(|file| page.line(format!("{verb} {file}"))),
        many => page.line(format!("{verb} {many} files")),
    }
}

//! How these commands lay out times and running text.

use chrono::Local;
use unicode_width::UnicodeWidthStr;

use crate::cli::{Page, Style};
use crate::model::Time;

/// `2027-02-03 09:15`, in the reader's time zone.
pub fn minute(time: Time) -> String {
    time.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string()
}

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

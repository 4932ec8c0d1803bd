//! Lists of tasks and promises, and tables: item by item.

use super::keyed::merge_blocks;
use super::lines::{self, Additions};
use super::sides::{Clash, Sides};
use crate::format::lists::tasks::{DROPPED, HANDED_OFF};
use crate::format::{markdown, text, time};

/// Merges by line where that suffices, which follows a reordering, and otherwise by item.
pub fn merge(sides: Sides<&str>, clash: &mut Clash) -> String {
    let mut by_line = Clash::default();
    let merged = lines::merge(sides, Additions::Clash, &mut by_line);
    if by_line.happened() { by_item(sides, clash) } else { merged }
}

/// An item is a line with the indented and blank lines after it.
pub fn by_item(sides: Sides<&str>, clash: &mut Clash) -> String {
    let opens = |line: &str| !line.starts_with(char::is_whitespace);
    merge_blocks(sides, opens, identity, |item| {
        if same_outcome(item.winner, item.other) {
            item.winner.to_owned()
        } else if item.winner.starts_with('|') {
            row(item, clash)
        } else {
            lines::merge(item, Additions::KeepBoth, clash)
        }
    })
}

/// Merges a table row cell by cell.
fn row(sides: Sides<&str>, clash: &mut Clash) -> String {
    let width = sides.winner.split('|').count();
    let cells =
        sides.try_map(|row| Some(row.split('|').collect::<Vec<_>>()).filter(|cells| cells.len() == width));
    let Some(cells) = cells else {
        return clash.decide(sides).to_owned();
    };
    let merged = (0..width).map(|at| match cells.as_ref().map(|cells| cells[at]) {
        cell if cell.base.is_none() && cell.winner.trim().is_empty() => cell.other,
        cell if cell.base.is_none() && cell.other.trim().is_empty() => cell.winner,
        cell => earlier(cell).unwrap_or_else(|| clash.decide(cell)),
    });
    merged.collect::<Vec<_>>().join("|")
}

/// Where both sides noted the time of one event, such as an acknowledgement, the first counts.
fn earlier(cell: Sides<&str>) -> Option<&str> {
    let times = cell.try_map(|cell| time::parse_utc(cell.trim())).filter(|times| times.base.is_none())?;
    Some(if times.other < times.winner { cell.other } else { cell.winner })
}

/// What stays the same while an item is ticked, closed, dropped or handed off.
fn identity(item: &str) -> String {
    let line = item.lines().next().unwrap_or_default();
    if let Some(cells) = line.strip_prefix('|') {
        // A row is known by the folder that it names, or else by its first cell.
        let mut cells = cells.split('|').map(markdown::bare);
        let name = cells.clone().find(|cell| cell.ends_with('/')).or(cells.next());
        return format!("|{}", text::fold(name.unwrap_or_default()));
    }
    let (_, text) = state_and_text(line);
    let mark = [HANDED_OFF, DROPPED].into_iter().filter_map(|mark| text.find(mark)).min();
    text[..mark.unwrap_or(text.len())].trim().to_owned()
}

/// Whether two versions differ only in the day on which both reached the same state.
fn same_outcome(first: &str, second: &str) -> bool {
    let undated = |item| {
        let (state, text) = state_and_text(item);
        (state.to_lowercase().replace(|c: char| c.is_ascii_digit(), ""), text)
    };
    undated(first) == undated(second)
}

/// Splits `- [state] text`, whatever its bullet or number.
fn state_and_text(item: &str) -> (&str, &str) {
    item.find('[')
        .filter(|&at| markdown::after_bullet(&item[..=at]) == Some("["))
        .and_then(|at| item[at + 1..].split_once(']'))
        .unwrap_or(("", item))
}

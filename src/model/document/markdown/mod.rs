//! The little Markdown that lists, tables and documents share, read line by line as models type it.

mod editor;

pub use self::editor::Editor;

use crate::model::text;

const COMMENT_END: &str = "-->";

/// A list item: `- [x] text`, `* text` or `1. text`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Item<'a> {
    pub nested: bool,
    /// `None` when the item has no check box.
    pub checked: Option<bool>,
    pub text: &'a str,
}

pub fn item(line: &str) -> Option<Item<'_>> {
    let trimmed = line.trim_start();
    let nested = line.len() - trimmed.len() > 1 || line.starts_with('\t');
    let after_bullet = after_bullet(trimmed);
    let rest = after_bullet.unwrap_or(trimmed).trim();
    let (checked, text) = match check_box(rest) {
        Some((checked, text)) => (Some(checked), text),
        None if after_bullet.is_some() => (None, rest),
        None => return None,
    };
    Some(Item { nested, checked, text })
}

fn after_bullet(line: &str) -> Option<&str> {
    let rest = line.strip_prefix('–').or_else(|| text::after_marker(line))?;
    rest.starts_with(|c: char| c.is_whitespace() || c == '[').then_some(rest)
}

fn check_box(text: &str) -> Option<(bool, &str)> {
    let (mark, rest) = text.strip_prefix('[')?.split_once(']')?;
    match mark.trim() {
        "" => Some((false, rest.trim())),
        // `[x](url)` is a link.
        "x" | "X" | "✓" | "✔" | "✅" if !rest.starts_with('(') => Some((true, rest.trim())),
        _ => None,
    }
}

/// The line of a check-box item, with its box ticked or cleared.
pub fn with_check(line: &str, checked: bool) -> String {
    let mark = if checked { 'x' } else { ' ' };
    let around = line.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?.1)));
    around.map_or_else(|| line.to_owned(), |(before, after)| format!("{before}[{mark}]{after}"))
}

/// The depth and title of a `## heading`.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim();
    let title = line.trim_start_matches('#');
    let depth = line.len() - title.len();
    ((1..=6).contains(&depth) && title.starts_with(char::is_whitespace)).then(|| (depth, title.trim()))
}

/// The numbered lines (from 0) that are neither in a code fence nor in an HTML comment.
/// One that is never closed hides nothing, or all that is appended to the file would vanish.
pub fn prose(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut lines = text.lines().enumerate();
    let mut never_closed = Vec::new();
    std::iter::from_fn(move || {
        loop {
            let (index, line) = lines.next()?;
            let Some(closer) = closer(line) else { return Some((index, line)) };
            if never_closed.contains(&closer) || (closer == COMMENT_END && closes(line, closer)) {
                continue;
            }
            let mut ahead = lines.clone();
            match ahead.any(|(_, line)| closes(line, closer)) {
                true => lines = ahead,
                false => never_closed.push(closer),
            }
        }
    })
}

/// What ends the fence or the comment that this line opens.
fn closer(line: &str) -> Option<&'static str> {
    match line.trim_start() {
        line if line.starts_with("<!--") => Some(COMMENT_END),
        line if line.strip_prefix("```").is_some_and(|rest| !rest.contains("```")) => Some("```"),
        line => line.starts_with("~~~").then_some("~~~"),
    }
}

fn closes(line: &str, closer: &str) -> bool {
    if closer == COMMENT_END { line.contains(closer) } else { line.trim_start().starts_with(closer) }
}

/// The label and value of `- **Label**: value`, however it is emphasised. The label is lower case.
pub fn labelled(line: &str) -> Option<(String, &str)> {
    let text = item(line).map_or(line.trim(), |item| item.text);
    let (label, value) = text.split_once([':', '：'])?;
    let still_bold = label.matches("**").count() == 1;
    let value = if still_bold { value.trim_start().trim_start_matches('*') } else { value };
    let label = bare(label);
    (!label.is_empty() && label.len() <= 40).then(|| (label.to_lowercase(), value.trim()))
}

/// A word without the emphasis, quotes or backticks around it.
pub fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "*`\"'“”‘’".contains(c))
}

/// The cells of a table row.
pub fn cells(line: &str) -> Option<Vec<String>> {
    let mut cells = Vec::new();
    let mut cell = String::new();
    let mut chars = line.trim().strip_prefix('|')?.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next_if_eq(&'|').is_some() => cell.push('|'),
            '|' => cells.push(std::mem::take(&mut cell).trim().to_owned()),
            c => cell.push(c),
        }
    }
    if !cell.trim().is_empty() {
        cells.push(cell.trim().to_owned());
    }
    Some(cells)
}

/// Whether these cells are the `|---|---|` under a table's header, or a blank row.
pub fn is_rule(cells: &[String]) -> bool {
    cells.iter().all(|cell| cell.chars().all(|c| matches!(c, '-' | ':' | ' ')))
}

pub fn row<S: AsRef<str>>(cells: &[S]) -> String {
    let cells: Vec<String> =
        cells.iter().map(|cell| text::one_line(cell.as_ref()).replace('|', "\\|")).collect();
    format!("| {} |", cells.join(" | "))
}

pub fn bullets(lines: &[String]) -> String {
    lines.iter().map(|line| format!("- {line}\n")).collect()
}

/// Text as a block quote, so that no line of it can pass for a heading, a row or a label.
pub fn quote(text: &str) -> String {
    text.trim().lines().map(|line| format!("{}\n", format!("> {line}").trim_end())).collect()
}

pub fn unquote(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('>')?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// Whether the text only says that there is nothing: `None`, `(暂无)`, `_n/a_`.
pub fn says_nothing(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    ["", "none", "none yet", "nothing", "nothing yet", "n/a", "empty", "无", "暂无", "없음"]
        .contains(&word.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn check_boxes_are_read_with_any_bullet() {
        for line in ["- [ ] a", "* [] a", "1. [ ] a", "-[ ] a", "[ ] a", "\t+\t[ ]\ta "] {
            assert_eq!(item(line).map(|item| (item.checked, item.text)), Some((Some(false), "a")), "{line}");
        }
        assert_eq!(item("- [x](link)").unwrap().checked, None);
        assert_eq!(item("**bold** text"), None);
    }

    #[test]
    fn prose_skips_fences_and_comments() {
        let text = "a\n```\nb\n```\n<!-- c\nd -->\n<!-- e -->\nf";
        assert_eq!(prose(text).collect::<Vec<_>>(), [(0, "a"), (7, "f")]);
    }

    #[test]
    fn a_fence_or_a_comment_left_open_hides_nothing() {
        assert_eq!(prose("```\na\n<!-- b\n~~~\nc\n~~~\nd").collect::<Vec<_>>(), [(1, "a"), (6, "d")]);
    }

    #[test]
    fn a_cell_may_hold_a_bar() {
        assert_eq!(cells(&row(&["a | b", "", "c"])).unwrap(), ["a | b", "", "c"]);
    }
}

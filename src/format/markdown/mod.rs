//! The little Markdown that lists, tables and documents share, read line by line as models type it.

mod editor;
mod nothing;
mod scan;

pub use self::editor::LineEditor;
pub use self::nothing::{is_no_news, says_nothing};
pub use self::scan::{LineKind, ScannedLine, fence, prose, scan, unfenced};
use super::text;

/// A list item: `- [x] text`, `* text` or `1. text`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListItem<'a> {
    pub nested: bool,
    /// `None` when the item has no check box.
    pub checked: Option<bool>,
    pub text: &'a str,
}

pub fn item(line: &str) -> Option<ListItem<'_>> {
    let trimmed = line.trim_start();
    let nested = line.len() - trimmed.len() > 1 || line.starts_with('\t');
    let after_bullet = after_bullet(trimmed);
    let rest = after_bullet.unwrap_or(trimmed).trim_end();
    let (checked, text) = match check_box(rest) {
        Some((checked, text)) => (Some(checked), text),
        None if after_bullet.is_some() => (None, rest),
        None => return None,
    };
    Some(ListItem { nested, checked, text })
}

/// What follows the list marker (`-`, `*`, `+`, `•`, `–` or `1.`) that a line starts with.
pub fn after_bullet(line: &str) -> Option<&str> {
    let rest = match line.trim_start_matches(|c: char| c.is_ascii_digit()) {
        after_digits if after_digits.len() < line.len() => after_digits.strip_prefix(['.', ')']),
        _ => line.strip_prefix(['-', '*', '+', '•', '–']),
    };
    rest.filter(|rest| rest.starts_with(|c: char| c.is_whitespace() || c == '[')).map(str::trim)
}

/// The list items and paragraphs of some Markdown, each on one line. Code goes with what introduces it.
pub fn items(markdown: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut open = false;
    for ScannedLine { text, part, .. } in
        scan(markdown).filter(|line| matches!(line.part, LineKind::Prose | LineKind::Code))
    {
        let bullet = if part == LineKind::Prose { after_bullet(text) } else { None };
        match (bullet, items.last_mut()) {
            _ if text.trim().is_empty() => {}
            (None, Some(item)) if open || part == LineKind::Code => item.extend([" ", text]),
            (item, _) => items.push(item.unwrap_or(text).to_owned()),
        }
        open = !text.trim().is_empty();
    }
    items.iter().map(|item| text::one_line(item)).collect()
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
    fn a_cell_may_hold_a_bar() {
        assert_eq!(cells(&row(&["a | b", "", "c"])).unwrap(), ["a | b", "", "c"]);
    }
}

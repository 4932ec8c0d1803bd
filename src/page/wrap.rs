//! Where a line that is too long for the terminal is broken.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::format::prose;

/// The bytes of each row. Those after the first have `indent` columns less.
pub fn rows(line: &str, width: usize, indent: usize) -> Vec<Range<usize>> {
    let (mut rows, commands) = (Vec::new(), commands(line, width.saturating_sub(indent)));
    let (mut start, mut room) = (0, width);
    loop {
        let end = end_of_row(line, start, room, &commands);
        rows.push(start..start + line[start..end].trim_end().len());
        (start, room) = (line.len() - line[end..].trim_start().len(), width.saturating_sub(indent));
        if start == line.len() {
            return rows;
        }
    }
}

/// A row ends at the last break that fits. A word that is longer than a row is cut, but a command
/// is left for the terminal to fold, so that it can still be copied.
fn end_of_row(line: &str, start: usize, room: usize, commands: &[Range<usize>]) -> usize {
    let (mut used, mut last_break, mut previous) = (0, None, None);
    let mut has_text = false;
    for (at, character) in line[start..].char_indices().map(|(offset, it)| (start + offset, it)) {
        used += character.width().unwrap_or(0);
        if has_text && character != ' ' {
            let is_in_command = commands.iter().any(|command| command.start < at && at < command.end);
            if !is_in_command && previous.is_some_and(|previous| may_break(previous, &line[at..])) {
                last_break = Some(at);
            }
            match last_break {
                Some(last_break) if used > room => return last_break,
                None if used > room && !is_in_command => return at,
                _ => {}
            }
        }
        has_text |= character != ' ';
        previous = Some(character);
    }
    line.len()
}

/// No row may begin like an item, a heading or a quotation, for a reader's sake and for Markdown's.
fn may_break(previous: char, rest: &str) -> bool {
    let word = rest.split(' ').next().unwrap_or_default();
    let is_number =
        word.trim_start_matches(|c: char| c.is_ascii_digit()).len() == 1 && word.ends_with(['.', ')']);
    let is_marker = is_number || word.chars().all(|c| "-+*#>=".contains(c));
    (previous == ' ' && !is_marker) || rest.starts_with(prose::is_unspaced)
}

/// Each command in backticks, with the punctuation that follows it: any of atwz's, and git's that fit a row.
fn commands(line: &str, room: usize) -> Vec<Range<usize>> {
    let command = |(start, _): (usize, &str)| {
        let closed = start + 1 + line[start + 1..].find('`')?;
        Some(start..line[closed..].find(' ').map_or(line.len(), |length| closed + length))
    };
    let of_git = line.match_indices("`git ").filter_map(command).filter(|command| command.len() <= room);
    line.match_indices("`atwz ").filter_map(command).chain(of_git).collect()
}

#[cfg(test)]
mod tests {
    fn wrapped(line: &str, width: usize) -> Vec<&str> {
        super::rows(line, width, 0).into_iter().map(|row| &line[row]).collect()
    }

    #[test]
    fn lines_break_between_words_and_characters_but_not_in_a_command() {
        assert_eq!(wrapped("  one two - three", 10), ["  one", "two -", "three"]);
        assert_eq!(wrapped("abcdefghijkl", 10), ["abcdefghij", "kl"]);
        assert_eq!(wrapped("让退款接口支持幂等。", 10), ["让退款接口", "支持幂等。"]);
        assert_eq!(wrapped("run `atwz sync origin`, then go", 10), ["run", "`atwz sync origin`,", "then go"]);
    }
}

//! `notes.md`: reusable knowledge, by topic.

use std::ops::Range;

use crate::format::markdown::{self, LineEditor};
use crate::format::text;

pub const FILE: &str = "notes.md";

/// The topic whose notes are in every brief.
pub const PINNED: &str = "Pinned";

/// The notes of that topic, each on one line and with the lines of the file that it takes.
pub fn pinned(file: &str) -> Vec<(Range<usize>, String)> {
    let mut notes: Vec<(Range<usize>, String)> = Vec::new();
    let mut topic_start: Option<usize> = None;
    for (index, line) in markdown::scan(file).enumerate() {
        let heading =
            if !line.is_code() && line.text.starts_with('#') { markdown::heading(line.text) } else { None };
        let bullet = if line.text.starts_with(' ') { None } else { markdown::after_bullet(line.text) };
        // The topic may be there twice, and a note must not take in what lies between.
        let open = notes.last_mut().filter(|(lines, _)| bullet.is_none() && Some(lines.start) > topic_start);
        match (heading, open) {
            (Some((_, title)), _) => topic_start = title.eq_ignore_ascii_case(PINNED).then_some(index),
            _ if topic_start.is_none() || line.text.trim().is_empty() => {}
            (_, Some((lines, note))) => {
                (lines.end, *note) = (index + 1, format!("{note} {}", line.text.trim()))
            }
            (_, None) => notes.push((index..index + 1, bullet.unwrap_or(line.text).trim().to_owned())),
        }
    }
    notes
}

/// The file without the first pinned note that reads as `note`.
pub fn unpin(bytes: &[u8], note: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    if let Some((lines, _)) = pinned(&text::decode(bytes)).into_iter().find(|(_, pinned)| pinned == note) {
        lines.rev().for_each(|index| editor.remove(index));
    }
    editor.finish()
}

/// Adds a note at the end of its topic, which is started if the file has none of that name.
pub fn add(bytes: &[u8], topic: &str, note: &str) -> Vec<u8> {
    let text = text::decode(bytes);
    let bullet = format!("- {}", note.trim().lines().collect::<Vec<_>>().join("\n  "));
    let unindented = markdown::prose(&text).filter(|(_, line)| line.starts_with('#'));
    let mut headings = unindented.filter_map(|(index, line)| Some((index, markdown::heading(line)?)));
    let wanted = topic.to_lowercase();
    let mut editor = LineEditor::new(bytes);
    match headings.find(|(_, (_, title))| title.to_lowercase() == wanted) {
        Some((start, _)) => {
            let end = headings.next().map_or(usize::MAX, |(index, _)| index);
            let filled = text.lines().enumerate().take(end).filter(|(_, line)| !line.trim().is_empty());
            editor.insert(filled.last().map_or(start, |(index, _)| index) + 1, &bullet);
        }
        None => editor.push_block(&format!("## {topic}\n\n{bullet}")),
    }
    editor.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pinned_note_ends_with_its_section() {
        let notes = pinned("## Pinned\n- a\n  b\n## Tax\n- c\n## Pinned\nd\n");
        assert_eq!(notes, [(1..3, "a b".to_owned()), (6..7, "d".to_owned())]);
    }

    #[test]
    fn a_note_joins_its_topic() {
        let notes = add(b"# Notes\n\n## Tax\n- a\n\n## Cache\n- b\n", "tax", "c\nd");
        assert_eq!(
            add(&notes, "New", "e"),
            b"# Notes\n\n## Tax\n- a\n- c\n  d\n\n## Cache\n- b\n\n## New\n\n- e\n"
        );
    }
}

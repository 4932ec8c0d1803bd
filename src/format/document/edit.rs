//! Changes to a stored document. Each touches only the lines it concerns.

use super::checklist::{self, ChecklistRow};
use super::front_matter::{self, FrontMatter};
use super::{ADDRESS_KEYS, DocumentStatus};
use crate::format::markdown::LineEditor;
use crate::format::text;

pub fn set_status(bytes: &[u8], status: DocumentStatus) -> Vec<u8> {
    set_field(bytes, "status", status.as_str())
}

/// Sets `from`, `to` or `cc`.
pub fn set_names(bytes: &[u8], key: &str, names: &[String]) -> Vec<u8> {
    set_field(bytes, key, &front_matter::list(names))
}

fn set_field(bytes: &[u8], key: &str, value: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    let text = text::decode(bytes);
    match FrontMatter::find(&text, &ADDRESS_KEYS) {
        None => editor.insert(0, &format!("---\n{key}: {value}\n---\n")),
        Some(front) if front.field(key).is_none() => {
            // Right above a field that marks the block and level with it, the new one is read wherever that is.
            let anchor = ADDRESS_KEYS.iter().find_map(|key| front.field(key)).map_or(0, |field| field.line);
            let line = text.lines().nth(anchor).unwrap_or_default();
            let indent = &line[..line.len() - line.trim_start().len()];
            editor.insert(anchor, &format!("{indent}{key}: {value}"));
        }
        Some(front) => {
            let fields: Vec<_> = front.fields_named(key).collect();
            for field in fields.into_iter().rev() {
                (1..field.lines).for_each(|_| editor.remove(field.line + 1));
                editor.change(field.line, |line| front_matter::with_value(line, value));
            }
            return keep_in_force(editor.finish(), front.start());
        }
    }
    editor.finish()
}

/// Front matter that shrinks can draw a block that the body quotes up to where that one is read instead.
/// Blank lines on top push it back down, until the block at line `start` is the one read.
fn keep_in_force(mut bytes: Vec<u8>, mut start: usize) -> Vec<u8> {
    while FrontMatter::find(&text::decode(&bytes), &ADDRESS_KEYS).is_some_and(|read| read.start() > start) {
        let mut editor = LineEditor::new(&bytes);
        editor.insert(0, "\n");
        (bytes, start) = (editor.finish(), start + 1);
    }
    bytes
}

/// Rewrites the checklist row at `row.line`, from its box on.
pub fn set_row(bytes: &[u8], row: &ChecklistRow) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    editor.change(row.line, |old| row.render_after(old.split('[').next().unwrap_or_default()));
    editor.finish()
}

/// Adds a row to the checklist, starting one if the document has none.
pub fn add_row(bytes: &[u8], row: &ChecklistRow) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    match checklist::rows(&text::decode(bytes)).last() {
        Some(last) => editor.insert(last.line + 1, &row.render()),
        None => editor.push_block(&format!("{}\n\n{}", checklist::HEADING, row.render())),
    }
    editor.finish()
}

pub fn remove_row(bytes: &[u8], row: &ChecklistRow) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    editor.remove(row.line);
    editor.finish()
}

/// Adds a paragraph at the end, such as a recipient's result.
pub fn append(bytes: &[u8], paragraph: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    editor.push_block(paragraph);
    editor.finish()
}

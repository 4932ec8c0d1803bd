//! Tasks: the unchecked items of `TODO.md` and `ACTIVE_JOBS.md`.

use std::fmt::Display;

use serde::Serialize;

use crate::format::markdown::{self, LineEditor};
use crate::format::text;

pub const TODO: &str = "TODO.md";
pub const ACTIVE: &str = "ACTIVE_JOBS.md";
/// The files that hold tasks, the more pressing first.
pub const FILES: [&str; 2] = [ACTIVE, TODO];
/// Where a teammate logs finished work.
pub const COMPLETED: &str = "completed.md";
/// Where a lead or a solo agent does.
pub const COMPLETED_JOBS: &str = "COMPLETED_JOBS.md";

/// Starts the mark at the end of a task that was given away.
pub const HANDED_OFF: &str = "[HANDED OFF";
/// And of one that was given up.
pub const DROPPED: &str = "[DROPPED:";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Task {
    /// Derived from the text.
    pub id: String,
    pub text: String,
    /// Counted from 0.
    #[serde(skip)]
    pub line: usize,
}

fn id(task: &str) -> String {
    text::short_id(&["task", &super::wording(task)])
}

/// Bounds the memory that a list takes. Later tasks come into view as earlier ones are closed.
pub const MOST_OPEN: usize = 10_000;

/// The first tasks of a file, as many as a list shows.
pub fn open(text: &str) -> Vec<Task> {
    all_open(text).take(MOST_OPEN).collect()
}

/// The tasks of a file that are neither ticked nor handed off.
pub fn all_open(text: &str) -> impl Iterator<Item = Task> {
    markdown::prose(text)
        .filter(|(_, content)| !content.starts_with("- [x] "))
        .filter_map(|(line, content)| Some((line, markdown::item(content)?)))
        .filter(|(_, item)| item.checked == Some(false))
        .filter(|(_, item)| !markdown::says_nothing(item.text) && !item.text.contains(HANDED_OFF))
        .map(|(line, item)| Task { id: id(item.text), text: item.text.to_owned(), line })
}

pub fn add(bytes: &[u8], tasks: impl IntoIterator<Item = impl Display>) -> Vec<u8> {
    append(bytes, tasks.into_iter().map(|task| format!("- [ ] {task}")))
}

pub fn tick(bytes: &[u8], task: &Task) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    editor.change(task.line, |line| markdown::with_check(line, true));
    editor.finish()
}

/// Marks the giver's lines, which stay where they are.
pub fn hand_off<'t>(
    bytes: &[u8],
    tasks: impl IntoIterator<Item = &'t Task>,
    taker: &str,
    at: &str,
    document: &str,
) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    for task in tasks {
        editor.change(task.line, |line| {
            format!("{} {HANDED_OFF} → {taker} at {at}, see {document}]", line.trim_end())
        });
    }
    editor.finish()
}

/// Gives back the tasks that were handed off in a document.
pub fn take_back(bytes: &[u8], file_name: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    for (index, line) in text::verbatim(bytes).lines().enumerate() {
        if let Some((task, _)) = line.split_once(HANDED_OFF).filter(|(_, mark)| mark.contains(file_name)) {
            editor.change(index, |_| task.trim_end().to_owned());
        }
    }
    editor.finish()
}

/// Closes tasks that will not be done.
pub fn cancel<'t>(bytes: &[u8], tasks: impl IntoIterator<Item = &'t Task>, why: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    for task in tasks {
        editor.change(task.line, |line| {
            format!("{} {DROPPED} {why}]", markdown::with_check(line, true).trim_end())
        });
    }
    editor.finish()
}

/// Appends items, in place of a last line that says that the list is empty.
pub fn append(bytes: &[u8], items: impl IntoIterator<Item = String>) -> Vec<u8> {
    let items = items.into_iter().collect::<Vec<_>>().join("\n");
    if items.is_empty() {
        return bytes.to_vec();
    }
    let text = text::decode(bytes);
    let mut editor = LineEditor::new(bytes);
    match text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).last() {
        Some((index, line)) if line.contains(char::is_alphabetic) && markdown::says_nothing(line) => {
            editor.remove(index);
            editor.insert(index, &items);
        }
        Some((_, line)) if markdown::item(line).is_none() && !line.starts_with([' ', '\t']) => {
            editor.push_block(&items)
        }
        _ => editor.push(&items),
    }
    editor.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unchecked_items_that_are_still_ours_are_tasks() {
        let text = "# TODO\n- [ ] a | ticket\n- [x] b\n- c\n```\n- [ ] d\n```\n- [ ] e [HANDED OFF → Shop at 2027]\n  * [ ] f\n";
        assert_eq!(open(text).iter().map(|task| task.text.as_str()).collect::<Vec<_>>(), ["a | ticket", "f"]);
    }

    #[test]
    fn the_first_task_replaces_the_word_for_empty() {
        assert_eq!(add("# TODO\n\n(暂无)\n".as_bytes(), ["a"]), b"# TODO\n\n- [ ] a\n");
        assert_eq!(add(b"None\r\n", ["a", "b"]), b"- [ ] a\r\n- [ ] b\r\n");
    }
}

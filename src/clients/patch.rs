//! Edits as the clients describe them: in the format of the `apply_patch` tool, or as unified diffs.

use crate::recorder::client::Activity;

const ADD: &str = "*** Add File:";
const UPDATE: &str = "*** Update File:";
const DELETE: &str = "*** Delete File:";
const MOVE: &str = "*** Move to:";

/// A change to one file. The two texts are the parts of it that a patch shows.
#[derive(Debug, Default, PartialEq)]
pub struct FileEdit {
    pub path: String,
    pub moved_to: Option<String>,
    pub before: String,
    pub after: String,
}

impl FileEdit {
    pub fn new(path: &str, before: &str, after: &str) -> Self {
        Self { path: path.into(), moved_to: None, before: before.into(), after: after.into() }
    }

    pub fn of_diff(path: &str, moved_to: Option<&str>, diff: &str) -> Self {
        let mut edit = Self { moved_to: moved_to.map(String::from), ..Self::new(path, "", "") };
        // The `---` and `+++` before the first hunk name the file.
        let has_hunks = diff.lines().any(|line| line.starts_with("@@"));
        for line in diff.lines().skip_while(|line| has_hunks && !line.starts_with("@@")) {
            edit.add_line(line);
        }
        edit
    }

    fn add_line(&mut self, line: &str) {
        if let Some(text) = line.strip_prefix(['-', ' ']) {
            self.before.extend([text, "\n"]);
        }
        if let Some(text) = line.strip_prefix(['+', ' ']) {
            self.after.extend([text, "\n"]);
        }
    }
}

/// Every path that a patch may write to, the targets of moves too.
///
/// The guard relies on this, so it takes a marker however it is spaced, as the laxest client does.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| {
        [ADD, UPDATE, DELETE, MOVE].iter().find_map(|marker| line.trim().strip_prefix(marker)).map(str::trim)
    })
}

pub fn edits(patch: &str) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    let mut is_updating = false;
    for line in patch.lines() {
        // In an update, a line that starts with a space is one of the file's own.
        let marked = if is_updating { line } else { line.trim_start() };
        if let Some(path) = [ADD, UPDATE, DELETE].iter().find_map(|marker| marked.strip_prefix(marker)) {
            is_updating = marked.starts_with(UPDATE);
            edits.push(FileEdit::new(path.trim(), "", ""));
        } else if let Some(edit) = edits.last_mut() {
            match marked.strip_prefix(MOVE) {
                Some(target) => edit.moved_to = Some(target.trim().into()),
                None => edit.add_line(line),
            }
        }
    }
    edits
}

/// The edits of the call `id` as calls of their own, each ended by `end` if that is known.
///
/// The ends come after all the starts, so a start has the same place in the list before and after its end.
pub fn activities(id: &str, edits: &[FileEdit], end: impl Fn(&str) -> Option<Activity>) -> Vec<Activity> {
    let mut files: Vec<(&str, &str, &str)> = Vec::new();
    for edit in edits {
        if edit.moved_to.is_some() {
            files.push((&edit.path, "", ""));
        }
        files.push((edit.moved_to.as_ref().unwrap_or(&edit.path), &edit.before, &edit.after));
    }
    let ids: Vec<String> = (0..files.len()).map(|index| format!("{id} file {index}")).collect();
    let starts =
        ids.iter().zip(files).map(|(id, (path, before, after))| Activity::edit(id, path, before, after));
    starts.chain(ids.iter().filter_map(|id| end(id))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_each_file_however_its_markers_are_spaced() {
        let patch = "*** Begin Patch\r\n  *** Add File:a\r\n+one\r\n*** Update File: b \n*** Move to:  c\n@@\n keep\n-old\n+new\n\
                     *** Delete File: d\n*** End Patch";
        assert_eq!(Vec::from_iter(paths(patch)), ["a", "b", "c", "d"]);
        let moved =
            FileEdit { moved_to: Some("c".into()), ..FileEdit::new("b", "keep\nold\n", "keep\nnew\n") };
        assert_eq!(edits(patch), [FileEdit::new("a", "", "one\n"), moved, FileEdit::new("d", "", "")]);
    }
}

//! Edits to single lines of a file that leave every other byte as it was.

use crate::format::text;

const BOM: &[u8] = b"\xef\xbb\xbf";

/// A file as lines, numbered from 0 like the lines of [`text::decode`].
pub struct LineEditor {
    bom: bool,
    /// Each line with its own ending.
    lines: Vec<Vec<u8>>,
    ending: &'static [u8],
}

impl LineEditor {
    pub fn new(bytes: &[u8]) -> Self {
        // UTF-16 and bare carriage returns cannot be split on `\n`: such a file is rewritten clean.
        let bare_return = bytes.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
        let bytes = if bare_return || text::is_utf16(bytes) {
            &text::restored(&text::verbatim(bytes))
        } else {
            bytes
        };
        let content = bytes.strip_prefix(BOM).unwrap_or(bytes);
        let lines: Vec<Vec<u8>> =
            content.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
        let windows = lines.first().is_some_and(|line| line.ends_with(b"\r\n"));
        Self { bom: content.len() < bytes.len(), lines, ending: if windows { b"\r\n" } else { b"\n" } }
    }

    /// Replaces a line with what `change` makes of it.
    pub fn change(&mut self, index: usize, change: impl FnOnce(&str) -> String) {
        if let Some(line) = self.lines.get_mut(index) {
            let length = line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
            let changed = change(&text::verbatim(&line[..length]));
            line.splice(..length, text::restored(&changed));
        }
    }

    /// Inserts one or more lines before the line at `index`, or at the end.
    pub fn insert(&mut self, index: usize, text: &str) {
        let index = index.min(self.lines.len());
        if let Some(previous) = self.lines[..index].last_mut()
            && !previous.ends_with(b"\n")
        {
            previous.extend(self.ending);
        }
        let ending = self.ending;
        self.lines.splice(index..index, text.lines().map(|line| [line.as_bytes(), ending].concat()));
    }

    /// Adds one or more lines below the line at `index`. Every line keeps its number.
    pub fn add_below(&mut self, index: usize, text: &str) {
        if let Some(line) = self.lines.get_mut(index) {
            line.extend(if line.ends_with(b"\n") { b"" } else { self.ending });
            line.extend(text.lines().flat_map(|added| [added.as_bytes(), self.ending].concat()));
        }
    }

    pub fn push(&mut self, text: &str) {
        self.insert(self.lines.len(), text);
    }

    /// Appends text after a blank line.
    pub fn push_block(&mut self, text: &str) {
        if self.lines.last().is_some_and(|line| !line.trim_ascii().is_empty()) {
            self.push("\n");
        }
        self.push(text);
    }

    pub fn remove(&mut self, index: usize) {
        if index < self.lines.len() {
            self.lines.remove(index);
        }
    }

    pub fn finish(self) -> Vec<u8> {
        [if self.bom { BOM } else { b"" }, &self.lines.concat()].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untouched_bytes_survive() {
        let mut editor = LineEditor::new(b"\xef\xbb\xbfa\r\ncaf\xe9\nc");
        editor.change(0, |line| format!("{line}!"));
        editor.push("d");
        assert_eq!(editor.finish(), b"\xef\xbb\xbfa!\r\ncaf\xe9\nc\r\nd\r\n");
    }
}

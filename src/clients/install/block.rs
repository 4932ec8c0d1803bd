//! A block of ours between two marker lines, in a file that belongs to someone else.
//!
//! It works on bytes, and removing a block exactly undoes adding it, whatever the file's line
//! endings and whether or not it ends in one.

use std::ops::Range;

use anyhow::Result;
use memchr::memmem;

use crate::error::ErrorKind;

pub struct MarkedBlock {
    start: &'static str,
    end: &'static str,
}

impl MarkedBlock {
    pub const COMMENT: Self = Self::between("# atwz:start", "# atwz:end");

    pub const fn between(start: &'static str, end: &'static str) -> Self {
        Self { start, end }
    }

    /// From the first marker's first byte to the second's last.
    pub fn find(&self, text: &[u8], file: &str) -> Result<Option<Range<usize>>> {
        let lines_of = |marker: &str| -> Vec<usize> {
            let is_whole_line = |&at: &usize| {
                matches!(text[..at], [] | [.., b'\n'] | [0xef, 0xbb, 0xbf])
                    && matches!(text[at + marker.len()..], [] | [b'\r' | b'\n' | b' ', ..])
            };
            memmem::find_iter(text, marker).filter(is_whole_line).collect()
        };
        match (&lines_of(self.start)[..], &lines_of(self.end)[..]) {
            ([], []) => Ok(None),
            (&[start], &[end]) if start < end => Ok(Some(start..end + self.end.len())),
            ([.., stray], _) | (_, [.., stray]) => {
                let line = 1 + text[..*stray].iter().filter(|&&byte| byte == b'\n').count();
                Err(ErrorKind::Invalid.refuse(
                    format!("{file}:{line}: cannot tell where atwz's block begins and ends"),
                    format!("leave one `{}` and one `{}` line, or neither", self.start, self.end),
                ))
            }
        }
    }

    /// The lines between the markers, without their line endings.
    pub fn lines(&self, text: &[u8], file: &str) -> Result<Vec<Vec<u8>>> {
        let Some(block) = self.find(text, file)? else { return Ok(Vec::new()) };
        let mut lines: Vec<Vec<u8>> = split_lines(&text[block]).skip(1).map(<[u8]>::to_vec).collect();
        lines.pop();
        Ok(lines)
    }

    /// The text with the block holding `body`, in its old place or else at the end.
    pub fn set(&self, text: &[u8], body: impl AsRef<[u8]>, file: &str) -> Result<Vec<u8>> {
        if text.contains(&0) {
            return Err(ErrorKind::Invalid.refuse(
                format!("{file} is not UTF-8 text"),
                "save it as UTF-8, then run the command again",
            ));
        }
        let newline = newline(text).as_bytes();
        let lines = [self.start.as_bytes()]
            .into_iter()
            .chain(split_lines(body.as_ref()))
            .chain([self.end.as_bytes()]);
        let block = &Vec::from_iter(lines).join(newline)[..];
        Ok(match self.find(text, file)? {
            Some(old) => [&text[..old.start], block, &text[old.end..]].concat(),
            None if text.is_empty() => [block, newline].concat(),
            None if text.ends_with(b"\n") => [text, newline, block, newline].concat(),
            None => [text, newline, newline, block].concat(),
        })
    }

    /// The text without the block, or `None` if it has none.
    pub fn remove(&self, text: &[u8], file: &str) -> Result<Option<Vec<u8>>> {
        let Some(block) = self.find(text, file)? else { return Ok(None) };
        let newline = newline(text).as_bytes();
        let (mut before, after) = (&text[..block.start], &text[block.end..]);
        if before.ends_with(&[b"\n", newline].concat()) {
            before = &before[..before.len() - newline.len()];
        }
        Ok(Some(match after.strip_prefix(newline) {
            Some(after) => [before, after].concat(),
            None if after.is_empty() => before.strip_suffix(newline).unwrap_or(before).to_vec(),
            None => [before, after].concat(),
        }))
    }
}

fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

fn newline(text: &[u8]) -> &'static str {
    if memmem::find(text, b"\r\n").is_some() { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_a_block_gives_back_the_same_bytes() {
        for text in ["", "a", "a\n", "a\n\n", "\n", "a\r\n", "a\r\nb", "a\r\nb\n", "\u{feff}a\n"] {
            let with = MarkedBlock::COMMENT.set(text.as_bytes(), "one\ntwo", "f").unwrap();
            assert_eq!(MarkedBlock::COMMENT.set(&with, "one\ntwo", "f").unwrap(), with, "{text:?}");
            assert_eq!(
                MarkedBlock::COMMENT.remove(&with, "f").unwrap().unwrap(),
                text.as_bytes(),
                "{text:?}"
            );
        }
    }
}

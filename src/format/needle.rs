//! A text that is to be forgotten, in all the shapes that atwz gives a text when it stores one:
//! on one line, quoted, escaped, cut short, or as the name of a document.

use std::ops::Range;

use anyhow::Result;
use memchr::memmem::{self, Finder};

use super::TextHash;
use super::document::file_name;
use crate::error::ErrorKind;

/// Takes the text's place. A bare word is safe in a name, in YAML, in JSON and in a table.
pub const STAND_IN: &str = "FORGOTTEN";

/// A shorter text is found all over, and a shorter start of one tells nothing.
const SHORTEST: usize = 4;
const SHORTEST_START: usize = 6;

const CUT: &str = "…";

/// What may stand between two words: white space, escaped or not, and the marks of a quotation.
const GAPS: [&str; 9] = [" ", "\t", "\n", "\r", "⏎", "\\n", "\\r", "\\t", ">"];

pub struct Needle {
    words: Vec<String>,
    anchor: Finder<'static>,
    slug: String,
}

impl Needle {
    pub fn new(text: &str) -> Result<Self> {
        let words = text.split(|c: char| c.is_ascii_whitespace() || c == '⏎').filter(|word| !word.is_empty());
        let words: Vec<String> = words.map(String::from).collect();
        if words.concat().chars().count() < SHORTEST || STAND_IN.contains(&words.join(" ")) {
            return Err(ErrorKind::Invalid.refuse(
                "the text is too short to be told from others",
                format!(
                    "give at least {SHORTEST} characters on standard input, with some of what surrounds them"
                ),
            ));
        }
        let first = words[0].as_bytes();
        let plain = first.iter().take(SHORTEST_START).take_while(|byte| !byte.is_ascii_punctuation()).count();
        let anchor = Finder::new(&first[..plain.max(1)]).into_owned();
        let has_slug = text.chars().filter(|c| c.is_alphanumeric()).count() >= SHORTEST;
        Ok(Self { words, anchor, slug: if has_slug { file_name::slug(text) } else { String::new() } })
    }

    /// The hash by which the text is known again, under a new salt.
    pub fn hash(&self) -> TextHash {
        TextHash::new(&self.words.join(" "), fastrand::u64(..))
    }

    /// `content` without the text, and how often it held it. `None` if it did not.
    pub fn scrub(&self, content: &[u8]) -> Option<(Vec<u8>, usize)> {
        if let Some((encoding, _)) =
            encoding_rs::Encoding::for_bom(content).filter(|(found, _)| *found != encoding_rs::UTF_8)
        {
            return self.scrub(encoding.decode(content).0.as_bytes());
        }
        let mut hits: Vec<Range<usize>> = self.in_names(content).collect();
        let mut from = 0;
        while let Some(start) = self.anchor.find(&content[from..]).map(|at| from + at) {
            let length = self.length_at(&content[start..]);
            hits.extend(length.map(|length| start..start + length));
            from = start + length.unwrap_or(1);
        }
        if hits.is_empty() {
            return None;
        }
        hits.sort_by_key(|hit| hit.start);
        let (mut clean, mut done) = (Vec::with_capacity(content.len()), 0);
        for hit in &hits {
            if hit.start >= done {
                clean.extend(&content[done..hit.start]);
                clean.extend(STAND_IN.as_bytes());
            }
            done = done.max(hit.end);
        }
        clean.extend(&content[done..]);
        Some((clean, hits.len()))
    }

    /// How much of the start of `content` is the text, or the text up to where it was cut.
    fn length_at(&self, content: &[u8]) -> Option<usize> {
        let mut rest = content;
        let taken = |rest: &[u8]| content.len() - rest.len();
        let if_cut = |rest: &[u8]| {
            (rest.starts_with(CUT.as_bytes()) && taken(rest) >= SHORTEST_START).then(|| taken(rest))
        };
        for (number, word) in self.words.iter().enumerate() {
            let before = rest.len();
            while number > 0
                && (rest.len() == before || !rest.starts_with(word.as_bytes()))
                && let Some(after) = GAPS.iter().find_map(|gap| rest.strip_prefix(gap.as_bytes()))
            {
                rest = after;
            }
            if number > 0 && rest.len() == before {
                return if_cut(rest);
            }
            for (at, byte) in word.bytes().enumerate() {
                // Quoting doubles a `'` or a `\`, so two stand for one unless the text has two itself.
                let is_single = word.as_bytes().get(at + 1) != Some(&byte);
                rest = match rest {
                    [b'\'' | b'\\', next, after @ ..] if rest[0] == byte && *next == byte && is_single => {
                        after
                    }
                    [first, after @ ..] if *first == byte => after,
                    [b'\\', next, after @ ..] if *next == byte => after,
                    _ => return if_cut(rest),
                };
            }
        }
        Some(taken(rest))
    }

    /// The text where it is part of a document's name, which ends in `_DESCRIPTION_RANDOM.md`.
    fn in_names<'a>(&'a self, content: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let slug = self.slug.as_bytes();
        memmem::find_iter(content, ".md").filter(move |_| !slug.is_empty()).filter_map(move |dot| {
            let end = dot.checked_sub(7).filter(|&end| content[end] == b'_')?;
            let length = content[..end].iter().rev().take(200).position(|&byte| byte == b'_')?;
            let (start, description) = (end - length, &content[end - length..end]);
            if let Some(at) = memmem::find(description, slug) {
                return Some(start + at..start + at + slug.len());
            }
            let is_full =
                str::from_utf8(description).ok()?.chars().count() + 1 >= file_name::MOST_DESCRIPTION_CHARS;
            let at = (0..=length.checked_sub(SHORTEST_START)?)
                .find(|&at| is_full && slug.starts_with(&description[at..]))?;
            Some(start + at..end)
        })
    }
}

/// The texts that were forgotten between two versions of something, if that is all that differs.
pub fn forgotten_between<'a>(old: &'a str, new: &str) -> Vec<&'a str> {
    let align = || {
        let parts: Vec<&str> = new.split(STAND_IN).collect();
        let [first, middle @ .., last] = &parts[..] else { return None };
        let mut rest = old.strip_prefix(first)?.strip_suffix(last)?;
        let mut texts = Vec::new();
        for part in middle {
            let skipped = rest.chars().next()?.len_utf8();
            let at = skipped + rest[skipped..].find(part)?;
            texts.push((&rest[..at], *part));
            rest = &rest[at + part.len()..];
        }
        texts.push((rest, *last));
        Some(texts)
    };
    // What stands before a cut is only the start of a text.
    let whole =
        align().into_iter().flatten().filter(|(text, after)| !after.starts_with(CUT) && *text != STAND_IN);
    whole.map(|(text, _)| text).collect()
}

/// `content` without any of the texts, and how often it held them. `None` if it held none.
pub fn scrub(needles: &[Needle], content: &[u8]) -> Option<(Vec<u8>, usize)> {
    needles.iter().fold(None, |so_far, needle| {
        let (before, count) = so_far.as_ref().map_or((content, 0), |(clean, count)| (clean, *count));
        needle.scrub(before).map(|(clean, more)| (clean, count + more)).or(so_far)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(text: &str, content: &str) -> String {
        let clean = Needle::new(text).unwrap().scrub(content.as_bytes());
        clean.map_or(content.into(), |(clean, _)| String::from_utf8(clean).unwrap())
    }

    #[test]
    fn a_text_is_found_in_each_shape_that_it_is_stored_in() {
        for (text, content, clean) in [
            ("hunter2\n", "a hunter2, hunter2.", "a FORGOTTEN, FORGOTTEN."),
            ("red\nfox", "red ⏎ fox|red\r\n> fox|red\\nfox|redfox", "FORGOTTEN|FORGOTTEN|FORGOTTEN|redfox"),
            (r#"it's "a|b\c""#, r#"it''s \"a\|b\\c\"!"#, "FORGOTTEN!"),
            ("correct horse", "use correct ho… or cor…", "use FORGOTTEN… or cor…"),
            (
                "Blue Heron",
                "a_TASK_20270203_0900_on-blue-heron_x1y2z3.md blue-heron",
                "a_TASK_20270203_0900_on-FORGOTTEN_x1y2z3.md blue-heron",
            ),
            (
                "Blue Heron Project",
                "_0900_a-very-long-subject-that-names-blue-hero_x1y2z3.md",
                "_0900_a-very-long-subject-that-names-FORGOTTEN_x1y2z3.md",
            ),
            ("密码是芝麻", "他说密码是芝麻。", "他说FORGOTTEN。"),
        ] {
            assert_eq!(scrubbed(text, content), clean);
        }
    }

    #[test]
    fn what_was_forgotten_can_be_told_from_the_two_versions() {
        assert_eq!(forgotten_between("a one b two\nc", "a FORGOTTEN b FORGOTTEN\nc"), ["one", "two"]);
        assert_eq!(forgotten_between("a sta… b", "a FORGOTTEN… b"), [""; 0]);
        assert_eq!(forgotten_between("other", "a FORGOTTEN"), [""; 0]);
    }
}

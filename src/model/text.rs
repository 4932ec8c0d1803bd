//! Text as it arrives from files and models, made safe to compare, shorten and show.

use std::borrow::Cow;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

/// Windows-1252 differs from Latin-1 in the bytes 0x80 to 0x9f.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Reads a file however it was saved: UTF-8, UTF-16 or Windows-1252, with any line ends.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| with_windows_bytes(rest).into(), Cow::Borrowed)
        }
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Why [`decode`] would garble these bytes, if it would.
pub fn illegible(bytes: &[u8]) -> Option<&'static str> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return decode(bytes).contains(['\0', '\u{fffd}']).then_some("it is not text");
    }
    if bytes.contains(&0) {
        return Some("it is not text");
    }
    // Western text has an accent here and there. Legacy Chinese and Korean come in long runs.
    let runs = || bytes.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    (str::from_utf8(bytes).is_err() && runs()).then_some("it is not UTF-8")
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    String::from_utf16_lossy(&units)
}

fn with_windows_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            text.push(WINDOWS_1252.chars().nth(usize::from(byte - 0x80)).unwrap_or(char::from(byte)));
        }
    }
    text
}

/// The text without anything that a terminal would obey. Newlines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if is_plain_ascii(text) || !text.contains(obeyed) {
        return text.into();
    }
    let shown = |c: char| match c {
        '\r' => None,
        '\x1b' => Some('␛'),
        _ if obeyed(c) => Some('\u{fffd}'),
        _ => Some(c),
    };
    text.chars().filter_map(shown).collect()
}

/// Most text is so, and with no early exit the check runs on many bytes at a time.
fn is_plain_ascii(text: &str) -> bool {
    text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

/// Printable text on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    if is_plain_ascii(text) && !text.contains("  ") {
        return text.trim().to_owned();
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, &printable(word)]);
    }
    line
}

/// At most `limit` characters, ending in `…` if any were left out. Redact before cutting.
pub fn cut(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The form in which two names are equal if a case-insensitive file system would confuse them.
pub fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// Twelve hex digits that every machine derives alike from the same parts.
pub fn short_id(parts: &[&str]) -> String {
    short_digest(parts.join("\0").as_bytes())
}

pub fn short_digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first seven characters of an id, as lists show it.
pub fn abbreviate(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What follows a list marker (`-`, `*`, `+`, `•` or `1.`), if the line starts with one.
pub fn list_item(line: &str) -> Option<&str> {
    after_marker(line).filter(|rest| rest.starts_with(char::is_whitespace)).map(str::trim)
}

/// The same, with or without a space after the marker.
pub fn after_marker(line: &str) -> Option<&str> {
    match line.trim_start_matches(|c: char| c.is_ascii_digit()) {
        after_digits if after_digits.len() < line.len() => after_digits.strip_prefix(['.', ')']),
        _ => line.strip_prefix(['-', '*', '+', '•']),
    }
}

/// The list items and paragraphs of some Markdown, each on one line.
pub fn items(markdown: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut open = false;
    for line in markdown.lines() {
        match (list_item(line), items.last_mut()) {
            _ if line.trim().is_empty() => {}
            (None, Some(item)) if open => item.extend([" ", line]),
            (item, _) => items.push(item.unwrap_or(line).to_owned()),
        }
        open = !line.trim().is_empty();
    }
    items.iter().map(|item| one_line(item)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_way_of_saving_a_file_reads_alike() {
        let wide: Vec<u8> = "\u{feff}café —\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&wide[..], "\u{feff}café —\r".as_bytes(), b"caf\xe9 \x97\r\n"] {
            assert_eq!(decode(bytes), "café —\n");
            assert_eq!(illegible(bytes), None);
        }
    }

    #[test]
    fn legacy_korean_is_not_misread_as_western_text() {
        assert_eq!(illegible(b"## \xb8\xf1\xc7\xa5\n"), Some("it is not UTF-8"));
    }

    #[test]
    fn escape_sequences_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\u{9b}\x07\n"), "a␛[2J\u{fffd}\u{fffd}\n");
    }
}

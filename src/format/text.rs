//! Text as it arrives from files and models, made safe to compare, shorten and show.

use std::borrow::Cow;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::error::refuse;

/// [`verbatim`] gives a byte that does not decode as this character plus its value.
const STRAY_BYTES: u32 = 0x10_ff00;

/// Reads a file as its byte-order mark says, else as UTF-8, with any line ends.
/// What does not decode reads as U+FFFD, and [`illegible`] says why.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Whether the bytes are something other than text, in any encoding.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0) && decode(bytes).contains('\0')
}

/// Why [`decode`] would garble these bytes, if it would.
pub fn illegible(bytes: &[u8]) -> Option<String> {
    let (_, encoding, garbled) = UTF_8.decode(bytes);
    if is_binary(bytes) {
        return Some("it is not text".into());
    }
    garbled.then(|| match str::from_utf8(bytes) {
        Err(fault) if encoding == UTF_8 && fault.error_len().is_some() => {
            format!("line {} is not UTF-8", bytes[..fault.valid_up_to()].split(|&byte| byte == b'\n').count())
        }
        _ => format!("its {} is cut short in the middle of a character", encoding.name()),
    })
}

/// [`decode`] for text that will be written back: [`restored`] gives back the bytes that do not decode.
pub fn verbatim(bytes: &[u8]) -> Cow<'_, str> {
    if is_utf16(bytes) || str::from_utf8(bytes).is_ok() {
        return decode(bytes);
    }
    let stray = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
    let chunks = bytes.utf8_chunks();
    let text: String = chunks
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(stray)))
        .collect();
    decode(text.as_bytes()).into_owned().into()
}

pub fn restored(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match u32::from(c).checked_sub(STRAY_BYTES) {
            Some(byte @ 0x80..) => bytes.push(byte as u8),
            _ => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// Such a file cannot be edited or appended to as bytes.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// The text without anything that a terminal would obey. Newlines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{10ff80}'..)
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

/// [`one_line`], for input that must not be blank. `what` names the input in the refusal.
pub fn required(text: &str, what: &str, hint: &str) -> Result<String> {
    let line = one_line(text);
    if line.is_empty() { Err(refuse(format!("{what} is empty"), hint)) } else { Ok(line) }
}

/// At most `limit` characters, ending in `…` if any were left out. Redact before cutting.
pub fn cut(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// [`cut`], with the middle left out. What a long text asks for or concludes is as often at its end.
pub fn ends(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit / 4) {
        Some((at, _)) if text.chars().nth(limit).is_some() => {
            format!("{} {}", cut(&text[..at], limit - limit / 4 - 2), &text[at..])
        }
        _ => text.to_owned(),
    }
}

/// The text with `‹` in any tag such as `<teammate-message>`, by which clients mark their own words to a model.
pub fn untagged(text: &str) -> String {
    let is_tag = |rest: &str| {
        let name =
            rest.strip_prefix('/').unwrap_or(rest).trim_start_matches(|c: char| c.is_ascii_alphabetic());
        name.len() + 1 < rest.len()
            && name.strip_prefix('-').is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    text.char_indices().map(|(at, c)| if c == '<' && is_tag(&text[at + 1..]) { '‹' } else { c }).collect()
}

/// The first few items, and how many more there are.
pub fn some_of<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let named = items.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if items.len() > most { format!("{named} and {} more", items.len() - most) } else { named }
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
    let number = Sha256::digest(bytes)[..6].iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    format!("{number:012x}")
}

/// The first seven characters of an id, as lists show it.
pub fn abbreviate(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_way_of_saving_a_file_reads_alike() {
        let wide: Vec<u8> = "\u{feff}café —\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&wide[..], "\u{feff}café —\r".as_bytes()] {
            assert_eq!(decode(bytes), "café —\n");
            assert_eq!(illegible(bytes), None);
        }
    }

    #[test]
    fn legacy_korean_is_not_misread_as_western_text() {
        assert_eq!(illegible(b"## \xb8\xf1\xc7\xa5\n"), Some("line 1 is not UTF-8".into()));
    }

    #[test]
    fn escape_sequences_are_shown_and_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\u{9b}\x07\n"), "a␛[2J\u{fffd}\u{fffd}\n");
    }
}

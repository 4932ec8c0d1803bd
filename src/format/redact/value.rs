//! Where the value of an assignment begins and ends, in a shell line, JSON, YAML or prose.
//!
//! A span never takes in a quote, a bracket or half an escape of the text around it, so that
//! replacing it leaves a structured file valid.

use std::ops::Range;

use super::run_end;

/// A value is judged by this much of it, which keeps the scan linear.
const SAMPLE: usize = 256;

pub struct Value {
    pub span: Range<usize>,
    pub quoted: bool,
}

impl Value {
    /// The span, to its real end if the sample cut it short.
    pub fn whole(self, text: &[u8]) -> Range<usize> {
        let was_cut = !self.quoted && self.span.len() > SAMPLE / 2;
        if was_cut { self.span.start..bare_end(text, self.span.start) } else { self.span }
    }
}

pub fn at(text: &[u8], start: usize) -> Value {
    let text = &text[..text.len().min(start + SAMPLE)];
    let quote_at = run_end(text, start, |byte| byte == b'\\');
    let (quote, open) = match text[quote_at..] {
        // YAML doubles a single quote to escape it.
        [b'\'', b'\'', next, ..] if next.is_ascii_alphanumeric() => (b'\'', quote_at + 2),
        [quote @ (b'"' | b'\'' | b'`'), ..] => (quote, quote_at + 1),
        _ => {
            return Value { span: start..bare_end(text, start), quoted: false };
        }
    };
    // What looks like an opening quote may close the string that the key was in.
    if text.get(open).is_none_or(|byte| b",:]} \t\r\n".contains(byte)) {
        return Value { span: open..open, quoted: false };
    }
    match quoted_end(text, open, quote, quote_at - start) {
        // Markdown's backticks hold code as often as they hold a literal.
        Some(end) => Value { span: open..end, quoted: quote != b'`' },
        None => Value { span: open..bare_end(text, open), quoted: false },
    }
}

/// `depth` is the number of backslashes before the opening quote: one inside a JSON string.
fn quoted_end(text: &[u8], open: usize, quote: u8, depth: usize) -> Option<usize> {
    let mut backslashes = 0;
    for (at, &byte) in text.iter().enumerate().skip(open) {
        let escaped = quote == b'"' && backslashes % (2 * depth + 2) == 2 * depth + 1;
        if byte == quote && !escaped {
            return Some(at - backslashes);
        }
        let ends_outer_string = b"\"'".contains(&byte)
            && backslashes % 2 == 0
            && text.get(at + 1).is_none_or(|next| b",:]} \r\n".contains(next));
        if byte == b'\n' || ends_outer_string {
            return None;
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    None
}

fn bare_end(text: &[u8], start: usize) -> usize {
    let mut end = start;
    while let Some(&byte) = text.get(end) {
        let hangul = hangul_length(&text[end..]);
        if hangul > 0 && is_part_of_value(text, start, end..end + hangul) {
            end += hangul;
            continue;
        }
        // Chinese and Japanese prose follows a value with no space; it begins with a byte from 0xE0.
        let stops = byte <= b' ' || byte >= 0xe0 || b"\"'`\\".contains(&byte);
        if stops || ends_field(&text[end..]) {
            break;
        }
        end += 1;
    }
    if text[end..].starts_with("…".as_bytes()) {
        return end + "…".len();
    }
    let value = &text[start..end];
    if value.ends_with(b"...") {
        return end;
    }
    end - value.iter().rev().take_while(|byte| b".,;:)]}>|".contains(byte)).count()
}

/// The length of the Korean syllables that a text begins with.
pub fn hangul_length(text: &[u8]) -> usize {
    let is_syllable = |bytes: &&[u8; 3]| ([0xea, 0xb0, 0x80]..=[0xed, 0x9e, 0xa3]).contains(*bytes);
    text.as_chunks().0.iter().take_while(is_syllable).count() * 3
}

/// Korean has spaces, so its syllables may be a password's. At the end of another word they are a particle.
fn is_part_of_value(text: &[u8], value_start: usize, syllables: Range<usize>) -> bool {
    let goes_on = |next: &u8| next.is_ascii_alphanumeric() || b"@#$%^&*_".contains(next);
    syllables.start == value_start
        || text[syllables.end..].iter().find(|next| !b"!?".contains(next)).is_some_and(goes_on)
}

/// Whether the next field of a query, a connection string or a flow collection begins here.
fn ends_field(rest: &[u8]) -> bool {
    match rest {
        [b']' | b'}', b',' | b']' | b'}', ..] | [b'&', b'&', ..] | [b'<', b'/', ..] => true,
        [b',', b'[' | b'{', ..] => true,
        [b'&' | b';' | b',', field @ ..] => {
            let name = run_end(field, 0, |byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
            name > 0 && matches!(field.get(name), Some(b'=' | b':'))
        }
        _ => false,
    }
}

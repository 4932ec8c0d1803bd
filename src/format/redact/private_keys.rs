//! The body of a PEM, OpenSSH or PGP private key, however it is indented, quoted or cut short.

use memchr::memmem;

use super::{MARKER, Secret, run_end, shape};

/// Room for the headers (`Proc-Type`, `DEK-Info`, `Version`) that may precede the body.
const LONGEST_GAP: usize = 200;

/// Key material is wrapped at 64 or 70 columns; only its last line is shorter than this.
const FULL_LINE: usize = 40;

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut scanned = 0;
    for label in memmem::find_iter(text, b"PRIVATE KEY") {
        let before = &text[label.saturating_sub(24)..label];
        if label >= scanned && memmem::find(before, b"BEGIN ").is_some() {
            let start = run_end(text, label, |byte| byte.is_ascii_uppercase() || byte == b' ');
            if text[start..].starts_with(b"----") {
                scanned = body(text, run_end(text, start, |byte| byte == b'-'), secrets);
            }
        }
    }
}

/// Reports the key material that follows `start`, and returns where it ends.
fn body(text: &[u8], start: usize, secrets: &mut Vec<Secret>) -> usize {
    let (mut at, mut material_end, mut after_full_line) = (start, start, false);
    while at < text.len() && at - material_end < LONGEST_GAP && !text[at..].starts_with(b"----") {
        let end = base64_end(text, at);
        if end == at {
            at += if text[at] == b'\\' { escape_length(&text[at..]) } else { 1 };
            continue;
        }
        let (run, rest) = (&text[at..end], &text[end..]);
        let adjoins = only_separates_lines(&text[material_end..at]);
        let closes = rest[separator_length(rest)..].starts_with(b"-----END");
        let ends_line = matches!(rest, [] | [b'\n' | b'\r' | b'\\' | b'"' | b'\'', ..]);
        let is_material = (run.len() >= FULL_LINE && shape::is_random(run))
            || (after_full_line && (closes || run.ends_with(b"=")))
            || (adjoins && (closes || shape::is_random(run) || (ends_line && run.len() >= 16)));
        if is_material && run != MARKER {
            match secrets.last_mut() {
                Some(last) if adjoins && last.span.end == material_end => last.span.end = end,
                _ => secrets.push(Secret { span: at..end, rule: "private-key" }),
            }
            (material_end, after_full_line) = (end, run.len() >= FULL_LINE);
        }
        at = end;
    }
    material_end
}

/// Some JSON writers escape the slash, which base64 uses.
fn base64_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = run_end(text, at, |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        if !text[at..].starts_with(b"\\/") {
            return at;
        }
        at += 2;
    }
}

/// The length of an escape such as `\n`, which has more backslashes in JSON within JSON.
fn escape_length(text: &[u8]) -> usize {
    let backslashes = run_end(text, 0, |byte| byte == b'\\');
    backslashes + usize::from(matches!(text.get(backslashes), Some(b'n' | b'r' | b't')))
}

/// How much of `text` is line breaks, real or escaped, indentation and Markdown's quote marks.
fn separator_length(text: &[u8]) -> usize {
    let mut at = 0;
    loop {
        match text.get(at) {
            Some(b' ' | b'\t' | b'\r' | b'\n' | b'>') => at += 1,
            Some(b'\\') => at += escape_length(&text[at..]),
            _ => return at,
        }
    }
}

fn only_separates_lines(gap: &[u8]) -> bool {
    separator_length(gap) == gap.len()
}

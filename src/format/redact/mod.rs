//! Finds credentials in text and replaces each with the word `REDACTED`.
//!
//! This runs on every write of a short-lived process, where compiling even one regular expression
//! would cost more than the scan. So each rule is a table or a small linear scanner with little set-up,
//! and only a user who adds patterns pays for compiling them.

mod arguments;
mod assignments;
mod mentions;
mod names;
mod own;
mod private_keys;
mod random;
mod shape;
#[cfg(test)]
mod tests;
mod tokens;
mod tools;
mod urls;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use self::own::OwnRules;
use super::TextHash;

/// Letters only, so that it is valid wherever the secret was: in JSON, YAML, a URL or a shell line.
const MARKER: &[u8] = b"REDACTED";

/// Removing one secret can expose another, so passes repeat. The bound keeps the time linear.
const MAX_PASSES: usize = 8;

/// Redacts everything that looks like a credential, and obeys the user's own rules.
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    own: OwnRules,
}

/// Content that held secrets, without them.
#[derive(Debug, PartialEq)]
pub struct Redacted {
    pub content: Vec<u8>,
    /// The rules that matched, each once, in order of first appearance.
    pub rules: Vec<&'static str>,
}

struct Secret {
    span: Range<usize>,
    rule: &'static str,
}

impl Redactor {
    pub fn new(own: OwnRules) -> Self {
        Self { own }
    }

    /// `None` when the content holds no secret.
    pub fn redact(&self, content: &[u8]) -> Option<Redacted> {
        match content {
            [0xff, 0xfe, ..] => self.redact_utf16(content, u16::from_le_bytes, u16::to_le_bytes),
            [0xfe, 0xff, ..] => self.redact_utf16(content, u16::from_be_bytes, u16::to_be_bytes),
            _ => None,
        }
        .or_else(|| self.redact_bytes(content))
    }

    /// The same for a string. Call it before cutting text short: half a token matches no rule.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.redact_bytes(text.as_bytes()) {
            Some(redacted) => String::from_utf8_lossy(&redacted.content).into_owned().into(),
            None => text.into(),
        }
    }

    fn redact_bytes(&self, content: &[u8]) -> Option<Redacted> {
        let mut rules = Vec::new();
        let mut content = self.pass(content, &mut rules)?;
        for _ in 1..MAX_PASSES {
            match self.pass(&content, &mut rules) {
                Some(next) => content = next,
                None => break,
            }
        }
        Some(Redacted { content, rules })
    }

    /// Windows PowerShell writes UTF-16 when output is redirected to a file.
    fn redact_utf16(
        &self,
        content: &[u8],
        decode: fn([u8; 2]) -> u16,
        encode: fn(u16) -> [u8; 2],
    ) -> Option<Redacted> {
        let units: Vec<u16> = content.as_chunks().0.iter().copied().map(decode).collect();
        let redacted = self.redact_bytes(String::from_utf16_lossy(&units).as_bytes())?;
        let text = String::from_utf8_lossy(&redacted.content);
        Some(Redacted { content: text.encode_utf16().flat_map(encode).collect(), rules: redacted.rules })
    }

    fn pass(&self, text: &[u8], rules: &mut Vec<&'static str>) -> Option<Vec<u8>> {
        let mut secrets = Vec::new();
        private_keys::find(text, &mut secrets);
        tokens::find(text, &mut secrets);
        urls::find(text, &mut secrets);
        arguments::find(text, &mut secrets);
        assignments::find(text, &mut secrets);
        mentions::find(text, &mut secrets);
        let known = secrets.len();
        random::find(text, &mut secrets);
        // The other rules know better where a secret starts and ends.
        let random = secrets.split_off(known);
        let mut spans: Vec<Range<usize>> = secrets.iter().map(|secret| secret.span.clone()).collect();
        spans.sort_by_key(|span| span.start);
        let is_new = |it: &Secret| {
            spans[..spans.partition_point(|span| span.start < it.span.end)]
                .last()
                .is_none_or(|span| span.end <= it.span.start)
        };
        secrets.extend(random.into_iter().filter(is_new));
        self.own.find(text, |span| secrets.push(Secret { span, rule: "your-pattern" }));
        let forgotten = TextHash::find_all(&self.own.forgotten, text);
        secrets.extend(forgotten.into_iter().map(|span| Secret { span, rule: "forgotten-text" }));
        secrets.retain(|secret| !self.allows(&text[secret.span.clone()]));
        if secrets.is_empty() {
            return None;
        }
        // The sort is stable, so of two rules that match at one place the more specific is named.
        secrets.sort_by_key(|secret| secret.span.start);

        let mut clean = Vec::with_capacity(text.len());
        let mut copied = 0;
        for Secret { span, rule } in secrets {
            if span.start >= copied {
                clean.extend_from_slice(&text[copied..span.start]);
                clean.extend_from_slice(MARKER);
                if !rules.contains(&rule) {
                    rules.push(rule);
                }
            }
            copied = copied.max(span.end);
        }
        clean.extend_from_slice(&text[copied..]);
        Some(clean)
    }

    fn allows(&self, value: &[u8]) -> bool {
        value == MARKER || self.own.allows(value)
    }
}

/// Where the run of bytes that begins at `start` and satisfies `belongs` ends.
fn run_end(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// Where the run of at most `limit` bytes that ends at `end` and satisfies `belongs` begins.
fn run_start(text: &[u8], end: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let run = text[..end].iter().rev().take(limit);
    end - run.take_while(|&&byte| belongs(byte)).count()
}

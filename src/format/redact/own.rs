//! The patterns and exceptions that a user adds.

use std::ops::Range;

use anyhow::Result;
use regex_lite::Regex;

use crate::error::ErrorKind;
use crate::format::TextHash;

#[derive(Debug, Clone, Default)]
pub struct OwnRules {
    patterns: Vec<Regex>,
    allowed_values: Vec<String>,
    allowed_patterns: Vec<Regex>,
    pub(super) forgotten: Vec<TextHash>,
}

impl OwnRules {
    /// A regular expression on each line. Its first group, if it has one, is the secret.
    pub const PATTERNS: &str = "secret-patterns";
    /// A value on each line, or a regular expression between slashes that matches whole values.
    pub const EXCEPTIONS: &str = "allowed-secrets";

    /// Adds the third file.
    pub fn keeping_out(self, forgotten: &str) -> Self {
        Self { forgotten: forgotten.lines().filter_map(TextHash::parse).collect(), ..self }
    }

    /// Reads the two files. Blank lines and `# comments` are skipped.
    pub fn parse(patterns: &str, exceptions: &str) -> Result<Self> {
        let mut rules = Self::default();
        for (number, line) in lines(patterns) {
            rules.patterns.push(compile(between_slashes(line).unwrap_or(line), Self::PATTERNS, number)?);
        }
        for (number, line) in lines(exceptions) {
            rules.allowed_values.push(line.to_owned());
            // A value may begin and end with a slash too, so one that is no pattern is no error.
            let whole = between_slashes(line).map(|pattern| format!("^(?:{pattern})$"));
            rules.allowed_patterns.extend(whole.and_then(|it| compile(&it, Self::EXCEPTIONS, number).ok()));
        }
        Ok(rules)
    }

    pub(super) fn find(&self, text: &[u8], mut found: impl FnMut(Range<usize>)) {
        for pattern in &self.patterns {
            let mut offset = 0;
            for chunk in text.utf8_chunks() {
                for groups in pattern.captures_iter(chunk.valid()) {
                    if let Some(secret) = groups.get(1).or(groups.get(0)).filter(|it| !it.is_empty()) {
                        found(offset + secret.start()..offset + secret.end());
                    }
                }
                offset += chunk.valid().len() + chunk.invalid().len();
            }
        }
    }

    pub(super) fn allows(&self, value: &[u8]) -> bool {
        self.allowed_values.iter().any(|allowed| allowed.as_bytes() == value)
            || str::from_utf8(value)
                .is_ok_and(|value| self.allowed_patterns.iter().any(|it| it.is_match(value)))
    }
}

fn lines(file: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_rule = |line: &str| !matches!(line, "" | "#") && !line.starts_with("# ");
    (1..).zip(file.lines().map(str::trim)).filter(move |(_, line)| is_rule(line))
}

fn between_slashes(line: &str) -> Option<&str> {
    line.strip_prefix('/')?.strip_suffix('/')
}

fn compile(pattern: &str, file: &str, line: usize) -> Result<Regex> {
    Regex::new(pattern).map_err(|fault| {
        ErrorKind::Invalid.refuse(
            format!("{file}, line {line}, is no regular expression: {fault}"),
            "mend or remove that line; until then nothing is stored, lest a secret slip through",
        )
    })
}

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
            let meant = undecorated(line);
            rules.patterns.push(compile(&meant, Self::PATTERNS, number)?);
            // What was taken for decoration may be part of the pattern, and a secret must be found either way.
            if meant != line {
                rules.patterns.extend(Regex::new(line));
            }
        }
        for (number, line) in lines(exceptions) {
            rules.allowed_values.extend([line, without_comment(line)].map(str::to_owned));
            // A value may begin and end with a slash too, so one that is no pattern is no error.
            let whole = between_slashes(without_comment(line)).map(|pattern| format!("^(?:{pattern})$"));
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

/// A pattern without what people put around one: a comment, a list's bullet, quotes, slashes with
/// flags, and anchors, with which it would match only a text that is nothing but the secret.
fn undecorated(line: &str) -> String {
    let mut pattern = without_comment(line);
    pattern = pattern.strip_prefix("- ").unwrap_or(pattern).trim_start();
    let unquoted = |quote: char| pattern.strip_prefix(quote)?.strip_suffix(quote);
    pattern = ['"', '\'', '`'].into_iter().find_map(unquoted).unwrap_or(pattern);
    let mut flags = "";
    if let Some((inside, after)) = pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'))
        && after.chars().all(|flag| "gimsu".contains(flag))
    {
        pattern = inside;
        flags = if after.contains('i') { "(?i)" } else { "" };
    }
    let (start, pattern) = pattern.strip_prefix('^').map_or(("", pattern), |rest| (r"(?m:^|\b)", rest));
    match pattern.strip_suffix('$').filter(|rest| !rest.ends_with('\\')) {
        Some(pattern) => format!(r"{flags}{start}{pattern}(?m:$|\b)"),
        None => format!("{flags}{start}{pattern}"),
    }
}

fn without_comment(line: &str) -> &str {
    let comment = [" #", "\t#"].into_iter().filter_map(|start| line.find(start)).min();
    // Within brackets, `#` is a character that the pattern matches.
    let is_outside_brackets =
        |at: &usize| line[..*at].matches('[').count() <= line[..*at].matches(']').count();
    comment.filter(is_outside_brackets).map_or(line, |at| line[..at].trim_end())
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

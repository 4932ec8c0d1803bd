//! Finding the logs that a user pasted between their own words, and cutting them to their point.

use std::collections::{HashMap, HashSet};

use super::cues;
use crate::format::markdown;

/// A first word that so many lines share, such as `Compiling` or `at`, is a program's.
const SHARED_START: usize = 6;
const MOST_ERRORS: usize = 3;
/// In characters: lines that begin alike this far, but for their numbers, say the same.
const SAME_START: usize = 60;

/// For each line, whether it looks like a program's output.
pub fn output_lines(lines: &[&str]) -> Vec<bool> {
    let first_word = |line| str::split(line, ' ').next().unwrap_or_default();
    let mut starts: HashMap<&str, usize> = HashMap::new();
    for &line in lines {
        *starts.entry(first_word(line)).or_default() += 1;
    }
    let is_output = |line| {
        let is_sentence = str::ends_with(line, ['.', '?', '。', '？']) && !line.ends_with("...");
        let is_prose = is_sentence || markdown::after_bullet(line).is_some();
        !is_prose && (starts[first_word(line)] >= SHARED_START || is_mostly_symbols(line))
    };
    lines.iter().copied().map(is_output).collect()
}

/// Whether more than a fifth of the line, apart from its `code`, is digits and punctuation.
fn is_mostly_symbols(line: &str) -> bool {
    let outside_code = || line.split('`').step_by(2).flat_map(str::chars);
    let is_symbol = |c: &char| c.is_ascii_digit() || (c.is_ascii_punctuation() && !",'".contains(*c));
    5 * outside_code().filter(is_symbol).count() > outside_code().count()
}

/// The first few lines that name different errors; or else the first line and the last.
pub fn point<'a>(log: &[&'a str]) -> Vec<&'a str> {
    let shape =
        |line: &str| line.chars().filter(|c| !c.is_ascii_digit()).take(SAME_START).collect::<String>();
    let mut errors: Vec<(usize, &str)> =
        log.iter().copied().enumerate().filter(|(_, line)| cues::names_an_error(line)).collect();
    // Warnings are often many, and come before the error.
    errors.sort_by_cached_key(|(_, line)| line.to_lowercase().contains("warn"));
    let mut seen = HashSet::new();
    errors.retain(|(_, line)| seen.insert(shape(line)));
    errors.truncate(MOST_ERRORS);
    errors.sort_unstable();
    if errors.is_empty() {
        return log.first().into_iter().chain(log.last()).copied().collect();
    }
    errors.into_iter().map(|(_, line)| line).collect()
}

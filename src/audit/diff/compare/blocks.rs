//! Cuts Markdown into the units that a reader compares: a bullet, a paragraph, a line of code.

use std::collections::HashSet;

use crate::audit::terms;
use crate::format::{markdown, text};

/// The lengths at which people and editors wrap prose.
const WRAPPED: std::ops::RangeInclusive<usize> = 45..=120;

/// The blocks of `text`, each with its own line breaks.
pub fn split(text: &str) -> Vec<String> {
    let mut blocks: Vec<String> = Vec::new();
    let mut previous = "";
    for (line, fenced) in markdown::scan(text).map(|line| (line.text.trim_end(), line.is_code())) {
        match blocks.last_mut() {
            _ if line.is_empty() => {}
            Some(block) if !fenced && !is_indented_code(block) && continues(previous, line) => {
                block.push('\n');
                block.push_str(line);
            }
            _ => blocks.push(line.to_owned()),
        }
        previous = if fenced { "" } else { line };
    }
    blocks
}

fn continues(previous: &str, line: &str) -> bool {
    if previous.is_empty() || markdown::after_bullet(line.trim_start()).is_some() {
        return false;
    }
    line.starts_with([' ', '\t'])
        || (WRAPPED.contains(&previous.chars().count()) && !is_laid_out(previous) && !is_laid_out(line))
}

fn is_indented_code(block: &str) -> bool {
    (block.starts_with("    ") || block.starts_with('\t'))
        && markdown::after_bullet(block.trim_start()).is_none()
}

/// A heading, a table's row or aligned columns: its line break is meant.
fn is_laid_out(line: &str) -> bool {
    ["|", "# ", "##"].iter().any(|start| line.starts_with(start)) || line.trim().contains("   ")
}

/// A block without its bullet or number.
fn without_marker(block: &str) -> &str {
    let block = block.trim_start();
    markdown::after_bullet(block).unwrap_or(block)
}

pub fn indentation(block: &str) -> &str {
    &block[..block.len() - block.trim_start().len()]
}

/// What a block says and how deep it stands, on one line: the same however it is wrapped or numbered.
pub fn wording(block: &str) -> String {
    format!("{}{}", indentation(block), text::one_line(without_marker(block)))
}

/// The distinct terms of a text, for telling whether two texts are about the same thing.
pub struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let mut vocabulary = HashSet::new();
        terms::each(text, |term, _| {
            vocabulary.insert(term.to_owned());
        });
        Self(vocabulary)
    }

    /// From 0, with no term in common, to 1, with all.
    pub fn likeness(&self, other: &Self) -> f32 {
        let shared = self.0.intersection(&other.0).count();
        2.0 * shared as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

//! Cuts Markdown into the units that a reader compares: a bullet, a paragraph, a line of code.

use std::cell::OnceCell;

use crate::audit::terms;
use crate::format::markdown::{self, LineKind};
use crate::format::text;

/// The lengths at which people and editors wrap prose.
const WRAPPED: std::ops::RangeInclusive<usize> = 45..=120;

pub struct TextBlock {
    /// With its own line breaks.
    pub text: String,
    /// `Prose`, `Code` or `Fence`.
    pub part: LineKind,
    /// What it says and how deep it stands, on one line: the same however it is wrapped or numbered.
    pub wording: String,
    /// Its distinct terms, in order.
    terms: OnceCell<Vec<String>>,
}

impl TextBlock {
    fn new(text: String, part: LineKind) -> Self {
        // In code, a leading `-` or `+` is no bullet.
        let words = text.trim_start();
        let is_prose = part == LineKind::Prose;
        let words = if is_prose { markdown::after_bullet(words).unwrap_or(words) } else { words };
        let wording = format!("{}{}", indentation(&text), text::one_line(words));
        Self { text, part, wording, terms: OnceCell::new() }
    }

    /// From 0, with no term in common, to 1, with all. Code is nothing like prose.
    pub fn likeness(&self, other: &Self) -> f32 {
        if self.part != other.part {
            return 0.0;
        }
        let (own, others) = (self.terms(), other.terms());
        let shared = own.iter().filter(|term| others.binary_search(term).is_ok()).count();
        2.0 * shared as f32 / (own.len() + others.len()).max(1) as f32
    }

    fn terms(&self) -> &[String] {
        self.terms.get_or_init(|| {
            let mut found = Vec::new();
            terms::each(&self.text, |term, _| found.push(term.to_owned()));
            found.sort_unstable();
            found.dedup();
            found
        })
    }
}

pub fn split(text: &str) -> Vec<TextBlock> {
    let mut blocks: Vec<(String, LineKind)> = Vec::new();
    let mut previous = "";
    for scanned in markdown::scan(text) {
        let (line, fenced) = (scanned.text.trim_end(), scanned.is_code());
        match blocks.last_mut() {
            _ if line.is_empty() => {}
            Some((block, _)) if !fenced && !is_indented_code(block) && continues(previous, line) => {
                block.push('\n');
                block.push_str(line);
            }
            _ => blocks.push((line.to_owned(), if fenced { scanned.part } else { LineKind::Prose })),
        }
        previous = if fenced { "" } else { line };
    }
    blocks.into_iter().map(|(text, part)| TextBlock::new(text, part)).collect()
}

fn continues(previous: &str, line: &str) -> bool {
    let words = line.trim_start();
    if previous.is_empty() || markdown::after_bullet(words).is_some() || words.starts_with('|') {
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

pub fn indentation(block: &str) -> &str {
    &block[..block.len() - block.trim_start().len()]
}

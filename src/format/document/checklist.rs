//! The completion checklist that ends a document with several recipients.

use serde::Serialize;

use super::{MOST_ADDRESSES, front_matter};
use crate::format::markdown;

pub const HEADING: &str = "## Completion Checklist";

/// One recipient's row: `- [ ] shop-api: (pending)`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChecklistRow {
    /// Counted from 0.
    #[serde(skip)]
    pub line: usize,
    pub name: String,
    pub done: bool,
    pub note: String,
}

impl ChecklistRow {
    pub fn pending(name: &str) -> Self {
        Self { line: 0, name: name.to_owned(), done: false, note: "(pending)".to_owned() }
    }

    /// The same row, as it was before its recipient began.
    pub fn cleared(&self) -> Self {
        Self { line: self.line, ..Self::pending(&self.name) }
    }

    pub fn is_started(&self) -> bool {
        self.done || self.note.trim_start_matches('(').to_lowercase().starts_with("started")
    }

    pub fn render(&self) -> String {
        self.render_after("- ")
    }

    pub fn render_after(&self, bullet: &str) -> String {
        format!("{bullet}[{}] {}: {}", if self.done { 'x' } else { ' ' }, self.name, self.note)
    }
}

/// The rows under the last checklist heading: the body may quote another document's.
pub fn rows(text: &str) -> Vec<ChecklistRow> {
    let mut rows = Vec::new();
    let mut inside = false;
    for (index, line) in markdown::prose(text) {
        if is_heading(line) {
            inside = true;
            rows.clear();
        } else if markdown::heading(line).is_some() {
            inside = false;
        } else if inside && rows.len() < MOST_ADDRESSES {
            rows.extend(row(index, line));
        }
    }
    rows
}

fn is_heading(line: &str) -> bool {
    let title = line.trim_start().trim_start_matches(['#', '*']).trim_start();
    title.get(..20).is_some_and(|start| start.eq_ignore_ascii_case("completion checklist"))
}

fn row(index: usize, line: &str) -> Option<ChecklistRow> {
    let item = markdown::item(line)?;
    let separators = [":", "：", " — ", " – ", " - ", " ("];
    let end =
        separators.iter().filter_map(|separator| item.text.find(separator)).min().unwrap_or(item.text.len());
    let (name, note) = item.text.split_at(end);
    Some(ChecklistRow {
        line: index,
        name: front_matter::name(name).to_owned(),
        done: item.checked?,
        note: note.trim_start_matches([':', '：', '—', '–', '-', '*', ' ', '\t']).to_owned(),
    })
}

//! Documents: the status and each checklist row go to whichever side got further.

use chrono::{Offset, Utc};

use super::lines::{self, Additions};
use super::sides::{Clash, Sides};
use crate::format::document::checklist::{self, ChecklistRow};
use crate::format::document::{DocumentFile, DocumentStatus, edit};
use crate::format::text;

/// Writes what the sides agree on into all three versions, so that the merge by line sees no change there.
pub fn merge(sides: Sides<&str>, additions: Additions, clash: &mut Clash) -> String {
    let documents = sides.map(parse);
    let status = further_status(documents.as_ref().map(|document| document.status), clash);
    let rows = further_rows(documents.as_ref().map(|document| document.checklist.as_slice()), clash);
    let aligned = sides.map(|text| with_status(&with_rows(text, &rows), status));
    let merged = lines::merge(aligned.as_ref().map(String::as_str), additions, clash);

    // The last recipient to tick its row resolves the document, and here neither knew that it was last.
    let finished_by_merge =
        !documents.winner.is_finished() && !documents.other.is_finished() && parse(&merged).is_finished();
    if finished_by_merge { with_status(&merged, DocumentStatus::Resolved) } else { merged }
}

fn further_status(sides: Sides<DocumentStatus>, clash: &mut Clash) -> DocumentStatus {
    if sides.winner.is_closed() && sides.other.is_closed() {
        return clash.decide(sides);
    }
    sides.undisputed().unwrap_or(sides.winner.max(sides.other))
}

/// The merged form of each row that both sides have.
fn further_rows(sides: Sides<&[ChecklistRow]>, clash: &mut Clash) -> Vec<ChecklistRow> {
    let mut merged = Vec::new();
    for ChecklistRow { name, .. } in sides.winner {
        let row = sides.try_map(|rows| {
            Some(ChecklistRow { line: 0, ..rows.iter().find(|row| row.name == *name)?.clone() })
        });
        let Some(row) = row else { continue };
        let row = row.as_ref();
        let progress = row.map(|row| (row.done, row.is_started()));
        let further = match row.undisputed() {
            Some(row) => row,
            None if progress.other > progress.winner => row.other,
            None if progress.other.0 => clash.decide(row),
            None => row.winner,
        };
        merged.push(further.clone());
    }
    merged
}

fn with_status(text: &str, status: DocumentStatus) -> String {
    if parse(text).status == status {
        return text.to_owned();
    }
    text::verbatim(&edit::set_status(text.as_bytes(), status)).into_owned()
}

fn with_rows(text: &str, rows: &[ChecklistRow]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for old in checklist::rows(text) {
        let new = rows
            .iter()
            .find(|row| row.name == old.name)
            .map(|row| ChecklistRow { line: old.line, ..row.clone() });
        if let Some(new) = new.filter(|new| *new != old) {
            bytes = edit::set_row(&bytes, &new);
        }
    }
    text::verbatim(&bytes).into_owned()
}

fn parse(text: &str) -> DocumentFile {
    DocumentFile::parse("", text.as_bytes(), Utc.fix())
}

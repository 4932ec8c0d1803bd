//! Lists what installing or uninstalling changed.

use anyhow::Result;

use super::{Context, output};
use crate::clients::install::FileChange;
use crate::format::text;
use crate::page::Style;
use crate::setup::install::Changed;

/// The folders whose files are counted, not listed, and what each file is.
const COUNTED: [(&str, &str); 2] = [(".claude/skills/", "skill"), (".claude/agents/", "subagent")];

pub fn print(context: &Context, changed: &Changed, unchanged: &str, done: &str) -> Result<()> {
    if !context.is_json() {
        changed.notes.iter().for_each(|note| output::note(note));
    }
    context.print(changed, |page| {
        page.table(&[Style::Dim, Style::Plain, Style::Dim], &rows(&changed.changes));
        page.line(match changed.dry_run {
            _ if changed.changes.is_empty() => unchanged,
            true => "This was a dry run: nothing was changed.",
            false => done,
        });
    })
}

/// A whole set of new or removed skills takes one row. A few, or any that is overwritten, are named.
fn rows(changes: &[FileChange]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for change in changes {
        let counted = COUNTED.iter().find(|(folder, _)| change.path.starts_with(folder));
        let group = counted.filter(|_| change.change != "updated").map(|&(folder, noun)| {
            let alike = |other: &&FileChange| other.change == change.change && other.path.starts_with(folder);
            (folder, noun, changes.iter().filter(alike).count())
        });
        let row = match group {
            Some((folder, noun, count)) if count > 3 => {
                [change.change, folder, &text::count(count, noun)].map(String::from)
            }
            _ => [change.change, &change.path, &change.summary].map(String::from),
        };
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    rows.into_iter().map(Vec::from).collect()
}

//! Printing how a checkpoint changed.

use super::{BlockDiff, DiffKind, SectionDiff};
use crate::page::layout::hanging;
use crate::page::{Page, Style};

/// A longer run of unchanged blocks is only counted.
const MOST_UNCHANGED: usize = 2;

pub fn print(page: &mut Page, sections: &[SectionDiff]) {
    let (same, changed): (Vec<_>, Vec<_>) =
        sections.iter().partition(|section| section.change == DiffKind::Same);
    if changed.is_empty() {
        return page.line("The checkpoint did not change.");
    }
    for section in changed {
        page.end_line();
        page.styled(Style::Heading, &section.heading).line(match section.change {
            DiffKind::Added => " (new)",
            DiffKind::Removed => " (removed)",
            _ => "",
        });
        for run in section.blocks.chunk_by(|one, next| one.change == next.change) {
            if run[0].change == DiffKind::Same && run.len() > MOST_UNCHANGED {
                page.styled(Style::Dim, format!("  ({} unchanged)", run.len())).end_line();
            } else {
                run.iter().for_each(|block| print_block(page, block));
            }
        }
    }
    if !same.is_empty() {
        let headings: Vec<&str> = same.iter().map(|section| section.heading.as_str()).collect();
        page.end_line();
        hanging(page, (Style::Dim, "Unchanged: "), &headings.join(", "));
    }
}

/// A sign in the margin tells what became of each line. Without colour, words are marked as by `wdiff`.
fn print_block(page: &mut Page, block: &BlockDiff) {
    let (sign, margin) = match block.change {
        DiffKind::Same => ("  ", Style::Dim),
        DiffKind::Added => ("+ ", Style::Added),
        DiffKind::Removed => ("- ", Style::Removed),
        DiffKind::Edited => ("~ ", Style::Warning),
    };
    page.styled(margin, sign);
    for (index, span) in block.spans.iter().enumerate() {
        let (style, marks) = match (block.change, span.change) {
            (DiffKind::Edited, DiffKind::Added) => (Style::AddedWord, ["{+", "+}"]),
            (DiffKind::Edited, DiffKind::Removed) => (Style::RemovedWord, ["[-", "-]"]),
            (DiffKind::Edited, _) => (Style::Plain, ["", ""]),
            _ => (margin, ["", ""]),
        };
        let [open, close] = if page.has_colour() { ["", ""] } else { marks };
        // A dash in the margin and a dash for a bullet would read alike.
        let text = match span.text.split_once("- ") {
            Some((indent, rest)) if index == 0 && indent.trim().is_empty() => format!("{indent}• {rest}"),
            _ => span.as_indentation().unwrap_or_else(|| span.text.clone()),
        };
        let words = text.trim_start();
        let text = format!("{}{open}{words}{close}", &text[..text.len() - words.len()]);
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                page.end_line();
                page.styled(margin, sign);
            }
            let words = line.trim_start();
            page.text(&line[..line.len() - words.len()]);
            if index == 0 || number > 0 {
                page.hang();
            }
            page.styled(style, words);
        }
    }
    page.end_line();
}

//! Two checkpoints side by side, as `atwz diff` compares them.
//!
//! A comparison is a list of pieces of HTML, which make it when they are joined. Each block of a checkpoint
//! is a piece that stands alone, so a page holds it once, in however many comparisons it has a part.

use std::collections::HashMap;
use std::ops::Range;

use maud::{Markup, PreEscaped, html};

use super::markdown::{self, inline};
use crate::audit::diff::compare::{BlockDiff, DiffKind, SectionDiff};
use crate::format::markdown::{LineKind, after_bullet, cells, is_rule};
use crate::format::text;

/// Deeper items are shown at this depth.
const DEEPEST: usize = 8;
/// The indentation that makes code of a line outside any list.
const CODE_INDENT: usize = 4;

/// Each distinct piece once, known by its number.
#[derive(Default)]
pub struct Pieces {
    pub list: Vec<String>,
    numbers: HashMap<String, usize>,
    rendered: HashMap<SideBlock, usize>,
}

/// A block as one side has it.
#[derive(PartialEq, Eq, Hash)]
struct SideBlock {
    shape: Shape,
    /// Only code keeps its indentation here.
    text: String,
    /// The bytes of the text that the other side lacks.
    changed: Vec<Range<usize>>,
    /// Its indentation in signs, if that changed.
    indentation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    /// An item or a paragraph, inside so many items.
    Prose(usize),
    Code,
    TableHead,
    TableRow,
}

impl Pieces {
    /// The sections that changed. Each has a row for each run of blocks that stayed, that were
    /// reworded, or that were replaced.
    pub fn comparison(&mut self, sections: &[SectionDiff]) -> Vec<usize> {
        let is_replaced = |block: &BlockDiff| matches!(block.change, DiffKind::Added | DiffKind::Removed);
        let is_run = |one: &BlockDiff, next: &BlockDiff| {
            one.change == next.change || (is_replaced(one) && is_replaced(next))
        };
        let mut pieces = Vec::new();
        for section in sections.iter().filter(|section| section.change != DiffKind::Same) {
            pieces.push(self.number(&html! { h4 { (inline(&section.heading)) " " } }.0));
            let mut sides =
                [DiffKind::Removed, DiffKind::Added].map(|own| side(&section.blocks, own).into_iter());
            for run in section.blocks.chunk_by(is_run) {
                let cells = sides.each_mut().map(|side| {
                    Vec::from_iter(side.take(run.len()).flatten().map(|block| self.block(block)))
                });
                if cells.iter().any(|cell| !cell.is_empty()) {
                    pieces.extend(self.row(cells, run[0].change == DiffKind::Same));
                }
            }
        }
        pieces
    }

    pub fn joined(&self, pieces: &[usize]) -> Markup {
        PreEscaped(pieces.iter().map(|&number| self.list[number].as_str()).collect())
    }

    fn row(&mut self, cells: [Vec<usize>; 2], is_same: bool) -> Vec<usize> {
        let mut row =
            vec![self.number(if is_same { r#"<div class="pair same">"# } else { r#"<div class="pair">"# })];
        for (cell, tag) in cells.into_iter().zip(["del", "ins"]) {
            let tag = if is_same || cell.is_empty() { "div" } else { tag };
            row.push(self.number(&format!("<{tag}>")));
            row.extend(cell);
            row.push(self.number(&format!("</{tag}>")));
        }
        row.push(self.number("</div>"));
        row
    }

    fn block(&mut self, block: SideBlock) -> usize {
        if let Some(&number) = self.rendered.get(&block) {
            return number;
        }
        let number = self.number(&block.render().0);
        self.rendered.insert(block, number);
        number
    }

    fn number(&mut self, piece: &str) -> usize {
        if !self.numbers.contains_key(piece) {
            self.numbers.insert(piece.to_owned(), self.list.len());
            self.list.push(piece.to_owned());
        }
        self.numbers[piece]
    }
}

/// For each block, what the side that has the `own` changes shows of it.
fn side(blocks: &[BlockDiff], own: DiffKind) -> Vec<Option<SideBlock>> {
    let mut shown: Vec<Option<SideBlock>> = Vec::new();
    // The indentation of each item that the next block may lie in.
    let mut items: Vec<usize> = Vec::new();
    for block in blocks {
        if ![DiffKind::Same, DiffKind::Edited, own].contains(&block.change) {
            shown.push(None);
            continue;
        }
        let spans = || block.spans.iter().filter(|span| [DiffKind::Same, own].contains(&span.change));
        let typed: String = spans().map(|span| span.text.replace('\t', "    ")).collect();
        let (words, indent) = (typed.trim_start(), typed.len() - typed.trim_start().len());
        let is_item = after_bullet(words).is_some();
        let shape =
            if block.part != LineKind::Prose || (items.is_empty() && indent >= CODE_INDENT && !is_item) {
                Shape::Code
            } else if words.starts_with('|') {
                Shape::TableRow
            } else {
                items.retain(|&outer| outer < indent);
                let depth = items.len().min(DEEPEST);
                items.extend(is_item.then_some(indent));
                Shape::Prose(depth)
            };
        let is_table_rule =
            shape == Shape::TableRow && words.contains('-') && cells(words).is_some_and(|it| is_rule(&it));
        if is_table_rule
            && let Some(head) =
                shown.iter_mut().flatten().next_back().filter(|it| it.shape == Shape::TableRow)
        {
            head.shape = Shape::TableHead;
        }
        // A fence or a table's rule only frames other blocks, so it is of interest only if it was reworded.
        shown.push(match block.change {
            DiffKind::Edited if is_table_rule => Some(SideBlock::new(block, own, Shape::Code)),
            DiffKind::Edited => Some(SideBlock::new(block, own, shape)),
            _ if is_table_rule || block.part == LineKind::Fence => None,
            _ => Some(SideBlock::new(block, own, shape)),
        });
    }
    shown
}

impl SideBlock {
    fn new(block: &BlockDiff, own: DiffKind, shape: Shape) -> Self {
        let mut shown = Self { shape, text: String::new(), changed: Vec::new(), indentation: None };
        for span in block.spans.iter().filter(|span| [DiffKind::Same, own].contains(&span.change)) {
            let (start, words) = (shown.text.len(), text::printable(&span.text));
            if start == 0
                && let Some(signs) = span.as_indentation()
            {
                shown.indentation = Some(signs);
                continue;
            }
            shown.text.push_str(if start == 0 && shape != Shape::Code { words.trim_start() } else { &words });
            if block.change == DiffKind::Edited && span.change == own {
                shown.changed.push(start..shown.text.len());
            }
        }
        shown
    }

    fn render(&self) -> Markup {
        let signs = html! { @if let Some(signs) = &self.indentation { mark { (signs) } } };
        let as_typed = || markdown::marked(&self.text, 0..self.text.len(), &self.changed);
        let rendered = match self.shape {
            Shape::Code => return html! { div.block.prose { pre { code { (signs) (as_typed()) "\n" } } } },
            Shape::Prose(_) => markdown::highlighted(&self.text, &self.changed),
            Shape::TableHead | Shape::TableRow => self.table(),
        };
        // What changed may be a mark of Markdown, which leaves no trace once it is rendered.
        let hides_change = !self.changed.is_empty() && !rendered.0.contains("<mark>");
        let mut content = if hides_change {
            html! { p { (as_typed()) } }
        } else {
            rendered
        };
        if let Shape::Prose(depth) = self.shape {
            content = (0..depth).fold(content, |inner, _| html! { ul { li.outer { (inner) } } });
        }
        html! { div.block.headless[self.shape == Shape::TableRow] { (signs) div.prose { (content) } } }
    }

    /// A table of this one row.
    fn table(&self) -> Markup {
        let columns = cells(&self.text).map_or(1, |cells| cells.len().max(1));
        let rule = format!("|{}\n", "-|".repeat(columns));
        if self.shape == Shape::TableHead {
            return markdown::highlighted(&format!("{}\n{rule}", self.text), &self.changed);
        }
        let head = format!("|{}\n{rule}", " |".repeat(columns));
        let changed = self.changed.iter().map(|bytes| bytes.start + head.len()..bytes.end + head.len());
        markdown::highlighted(&format!("{head}{}\n", self.text), &Vec::from_iter(changed))
    }
}

//! Moves each run of changed lines, where repeated lines let it, to the place git would give it.

use std::ops::Range;

use super::run_end;

/// The furthest that a run is moved for the sake of its looks.
const MOST_SLIDE: usize = 100;
const MOST_BLANKS: usize = 20;
const MOST_INDENT: i32 = 200;

struct Run<'a, Line> {
    lines: &'a [Line],
    changed: &'a mut [bool],
    span: Range<usize>,
    /// The number of unchanged lines above, which says what the run faces on the other side.
    gap: usize,
}

/// A run joins its neighbours if it can, then faces a change on the other side if it can, and
/// otherwise goes where blank lines and indentation suggest a boundary.
pub fn settle<Line: AsRef<[u8]>>(lines: &[Line], changed: &mut [bool], other: &[bool]) {
    let faces_change: Vec<bool> = other.split(|&changed| !changed).map(|run| !run.is_empty()).collect();
    let mut run = Run { lines, span: 0..run_end(changed, 0), changed, gap: 0 };
    loop {
        if !run.span.is_empty() {
            run.settle(&faces_change);
        }
        let next = run.span.end + 1;
        if next > lines.len() {
            return;
        }
        run.span = next..run_end(run.changed, next);
        run.gap += 1;
    }
}

impl<Line: AsRef<[u8]>> Run<'_, Line> {
    fn settle(&mut self, faces_change: &[bool]) {
        let room = loop {
            let length = self.span.len();
            while self.up() {}
            let highest = self.gap;
            while self.down() {}
            if self.span.len() == length {
                break self.gap - highest;
            }
        };
        let facing = (0..=room).find(|lift| faces_change[self.gap - lift]);
        for _ in 0..facing.unwrap_or_else(|| self.best_lift(room)) {
            self.up();
        }
    }

    fn best_lift(&self, room: usize) -> usize {
        let cost = |lift: usize| {
            let (top, bottom) =
                (cut(self.lines, self.span.start - lift), cut(self.lines, self.span.end - lift));
            (top.0 + bottom.0, top.1 + bottom.1)
        };
        let lifts = (0..=room.min(self.span.len() + 1).min(MOST_SLIDE)).rev().map(|lift| (lift, cost(lift)));
        let best = lifts.reduce(|best, next| {
            let ((best_indent, best_penalty), (indent, penalty)) = (best.1, next.1);
            if 60 * (indent - best_indent).signum() + penalty <= best_penalty { next } else { best }
        });
        best.map_or(0, |(lift, _)| lift)
    }

    fn up(&mut self) -> bool {
        let Range { start, end } = self.span;
        let can = start > 0 && self.lines[start - 1].as_ref() == self.lines[end - 1].as_ref();
        if can {
            self.changed.swap(start - 1, end - 1);
            let joined = self.changed[..start].iter().rev().take_while(|&&changed| changed).count();
            self.span = start - joined..end - 1;
            self.gap -= 1;
        }
        can
    }

    fn down(&mut self) -> bool {
        let Range { start, end } = self.span;
        let can = end < self.lines.len() && self.lines[start].as_ref() == self.lines[end].as_ref();
        if can {
            self.changed.swap(start, end);
            self.span = start + 1..run_end(self.changed, end);
            self.gap += 1;
        }
        can
    }
}

/// The indentation at a cut above line `at`, and how badly the cut reads, by git's weights.
fn cut<Line: AsRef<[u8]>>(lines: &[Line], at: usize) -> (i32, i32) {
    let (blanks_above, above) = nearest_text(lines[..at].iter().rev());
    let (blanks_further, further) = nearest_text(lines.iter().skip(at + 1));
    let own = lines.get(at).and_then(|line| indentation(line.as_ref()));
    let blanks_below = if own.is_none() { 1 + blanks_further } else { 0 };
    let is_spaced = blanks_above + blanks_below > 0;
    let indent = own.or(further);
    let step = match indent.zip(above) {
        Some((indent, above)) if indent > above && is_spaced => 10,
        Some((indent, above)) if indent > above => -4,
        Some((indent, above)) if indent < above && is_spaced => 17,
        Some((indent, above)) if indent < above => 23 + i32::from(further > Some(indent)),
        _ => 0,
    };
    let edges = i32::from(at == 0) + 21 * i32::from(at == lines.len());
    (indent.unwrap_or(-1), edges - 30 * blanks_above - 24 * blanks_below + step)
}

/// How many blank lines come first, and the indentation of the line after them.
fn nearest_text<'a, Line: AsRef<[u8]> + 'a>(lines: impl Iterator<Item = &'a Line>) -> (i32, Option<i32>) {
    let mut blanks = 0;
    for line in lines.take(MOST_BLANKS) {
        match indentation(line.as_ref()) {
            None => blanks += 1,
            found => return (blanks, found),
        }
    }
    (blanks, (blanks == MOST_BLANKS as i32).then_some(0))
}

/// `None` for a blank line.
fn indentation(line: &[u8]) -> Option<i32> {
    let mut columns = 0;
    for byte in line {
        match byte {
            b' ' => columns += 1,
            b'\t' => columns += 8 - columns % 8,
            b'\r' | b'\n' => {}
            _ => return Some(columns),
        }
        if columns >= MOST_INDENT {
            return Some(MOST_INDENT);
        }
    }
    None
}

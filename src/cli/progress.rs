//! Word on long work: a running percentage on a terminal, a few lines elsewhere.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use super::output;
use crate::caller::IndexProgress;

/// Fewer commits than this are dealt with before anyone wonders.
pub const MANY_COMMITS: usize = 3_000;

pub fn reporter() -> impl Fn(IndexProgress) {
    let meter = meter("indexing", "commits", MANY_COMMITS);
    move |progress| match progress {
        IndexProgress::Waiting => output::note("waiting for another atwz to index the history"),
        IndexProgress::Indexing { done, total } => meter(done, total),
    }
}

/// Takes how many things are done, and of how many. It says nothing of fewer than `least`.
pub fn meter(verb: &'static str, things: &'static str, least: usize) -> impl Fn(usize, usize) {
    let shown = Cell::new(None::<usize>);
    move |done, total| {
        let percent = done * 100 / total.max(1);
        let before = shown.replace(Some(percent));
        if total < least || before == Some(percent) {
            return;
        }
        let line = format!("{verb} {total} {things}: {percent}%");
        if io::stderr().is_terminal() {
            let line = if done == total { " ".repeat(line.len()) } else { line };
            let _ = write!(io::stderr(), "{line}\r");
        } else if before.is_none_or(|before| before / 25 != percent / 25) && done < total {
            output::note(&line);
        }
    }
}

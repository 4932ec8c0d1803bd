//! Word on a long build of the index: a running percentage on a terminal, a few lines elsewhere.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use super::output;
use crate::audit::Progress;

/// Fewer commits than this are indexed before anyone wonders.
const LONG_BUILD: usize = 3_000;

pub fn reporter() -> impl Fn(Progress) {
    let shown = Cell::new(None);
    move |progress| match progress {
        Progress::Waiting => output::note("waiting for another atwz to index the history"),
        Progress::Indexing { total, .. } if total < LONG_BUILD => {}
        Progress::Indexing { done, total } => {
            let percent = done * 100 / total;
            if shown.replace(Some(percent)) == Some(percent) {
                return;
            }
            let line = format!("indexing {total} commits: {percent}%");
            if io::stderr().is_terminal() {
                let line = if done == total { " ".repeat(line.len()) } else { line };
                let _ = write!(io::stderr(), "{line}\r");
            } else if percent % 25 == 0 && done < total {
                output::note(&line);
            }
        }
    }
}

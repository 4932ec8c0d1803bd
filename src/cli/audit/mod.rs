//! Commands that question the past.

mod blame;
mod diff;
mod digest;
mod layout;
mod ledger;
mod log;
mod search;
mod show;
mod target;
mod why;

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Context, output};
use crate::audit::{Filter, History, Progress};
use crate::model::Kind;
use crate::model::time::Edge;
use crate::zone::Zone;

/// Fewer commits than this are indexed before anyone wonders.
const LONG_BUILD: usize = 3_000;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Log(log::Args),
    Diff(diff::Args),
    Blame(blame::Args),
    Show(show::Args),
    Search(search::Args),
    Why(why::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Log(args) => log::run(args, context),
            Self::Diff(args) => diff::run(args, context),
            Self::Blame(args) => blame::run(args, context),
            Self::Show(args) => show::run(args, context),
            Self::Search(args) => search::run(args, context),
            Self::Why(args) => why::run(args, context),
        }
    }
}

// The options that `log` and `search` share.
#[derive(clap::Args)]
struct Narrowing {
    /// Only these kinds of commit
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds(), ignore_case = true)]
    kind: Vec<Kind>,
    /// From this date or time on, or after this commit
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Up to this date, time or commit
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let words = PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.as_str()));
    words.map(|word| Kind::parse(&word).unwrap_or(Kind::Other))
}

impl Narrowing {
    fn filter(self, context: &Context) -> Result<Filter> {
        Ok(Filter {
            kinds: self.kind,
            since: self.since.map(|when| context.when(&when, Edge::Start)).transpose()?,
            until: self.until.map(|when| context.when(&when, Edge::End)).transpose()?,
            ..Filter::default()
        })
    }
}

/// The zone's history, with word on standard error if getting it ready takes long.
pub fn history(zone: &Zone) -> Result<History<'_>> {
    History::open(zone, progress())
}

/// Reports on a long build of the index: a running percentage on a terminal, a few lines elsewhere.
fn progress() -> impl Fn(Progress) {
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

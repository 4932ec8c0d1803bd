//! `atwz recall`: answer a question from the past.

use anyhow::Result;

use crate::cli::{Context, progress};
use crate::recall::request::{self, RecallRequest};

/// Answer a question from past sessions, decisions and documents
///
/// It quotes the passages that fit best, each with where it comes from and the command that shows more.
/// Not every word has to match. `atwz search` finds exact words.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz recall 'why did we drop the timeout for dead sessions?'
  make 2>&1 | atwz recall -")]
pub struct Args {
    /// A question in plain words, or an error. `-` reads it from standard input
    #[arg(value_name = "QUESTION", required = true)]
    words: Vec<String>,
    /// The most characters to print
    #[arg(long, value_name = "N", default_value_t = request::BUDGET)]
    budget: usize,
    /// Only what was said from this date or time on
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
}

pub fn run(Args { words, budget, since }: Args, context: &Context) -> Result<()> {
    let request = RecallRequest { question: context.words(words.join(" "))?, budget, since };
    let found = request::recall(context, &request, &progress::meter("indexing", "sessions and commits", 1))?;
    context.page(&found, |page| found.print(page))
}

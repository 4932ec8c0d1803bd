//! `atwz why`: from code to the requests and decisions behind it.

use anyhow::Result;

use crate::audit::why::{request, text};
use crate::cli::Context;

/// Show the requests and decisions behind a file, line or commit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz why src/refund.rs
  atwz why src/refund.rs:42
  atwz why HEAD~2
  atwz why main..HEAD | gh pr create --title Refunds --body-file -")]
pub struct Args {
    /// A file or folder, which need not exist any more; FILE:LINE; a commit; or A..B, which prints Markdown
    #[arg(value_name = "FILE|COMMIT|A..B")]
    subject: String,
    /// For a file, at most N of each list
    #[arg(short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let why = request::why(context, &args.subject, args.limit)?;
    context.page(&why, |page| text::print(page, &why))
}

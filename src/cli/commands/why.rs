//! `atwz why`: from a file of code to the decisions behind it.

use anyhow::Result;

use crate::cli::Context;
use crate::{ops, view};

/// Show the decisions, tasks and handoffs behind a file of code
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz why src/refund.rs")]
pub struct Args {
    /// A file or folder of the project. It need not exist any more
    file: String,
    /// At most N
    #[arg(short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let why = ops::why::why(context, &args.file, args.limit)?;
    context.page(&why, |page| view::why::print(page, &why))
}

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::ops::lists;

/// Add something worth keeping to your notes.md
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz note \"The tests need Redis on 6380\" --topic Testing --as shop-api"
)]
pub struct Args {
    /// The note (default: --file, else standard input)
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// The heading to file it under
    #[arg(long, default_value = "General")]
    topic: String,
    /// Read the note from this file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let note = context.words_or_text(args.text, args.file.as_deref())?;
    let path = lists::note(context, &args.topic, &note)?;
    context.print(&json!({ "path": path }), |page| page.line(format!("noted in {path}")))
}

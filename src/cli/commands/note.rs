use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::format::lists::notes::PINNED;
use crate::zone::workstation::notes;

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
    /// Keep it in each of your briefs; with no agent acting, in everybody's
    #[arg(long, conflicts_with = "topic")]
    pin: bool,
    /// Pin it for all your own sessions and agents, in your private record
    #[arg(long, requires = "pin")]
    mine: bool,
    /// Instead, remove the pinned note that has these words
    #[arg(long, conflicts_with_all = ["topic", "pin"])]
    unpin: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let note = context.words_or_text(args.text, args.file.as_deref())?;
    if args.unpin {
        let note = notes::unpin(&*context.zone()?, &note)?;
        return context.print(&json!({ "unpinned": note }), |page| page.line(format!("unpinned: {note}")));
    }
    if args.mine {
        notes::pin_privately(&*context.zone()?, &note)?;
        return context.print(&json!({ "path": null }), |page| page.line("pinned in your private record"));
    }
    let (topic, done) = if args.pin { (PINNED, "pinned") } else { (args.topic.as_str(), "noted") };
    let path = notes::note(&*context.zone()?, topic, &note)?;
    context.print(&json!({ "path": path }), |page| page.line(format!("{done} in {path}")))
}

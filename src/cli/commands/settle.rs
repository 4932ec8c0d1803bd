use anyhow::Result;

use crate::cli::Context;
use crate::merge::conflicts::Side;
use crate::sync::requests;

/// Close a conflict that a merge left
///
/// To combine the two sides, edit the file and keep `current`. Both stay in history.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz settle billing/working-context.md --keep other")]
pub struct Args {
    /// The file, or one of its losing versions under .conflicts/
    path: String,
    /// Which side stands
    #[arg(long, value_enum)]
    keep: Keep,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Keep {
    /// The file as it is now
    Current,
    /// The side that lost, with any edits made since
    Other,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let side = match args.keep {
        Keep::Current => Side::Current,
        Keep::Other => Side::Other,
    };
    let saved = requests::settle(context, &args.path, side)?;
    context.print(&saved, |page| page.line(format!("Settled {}", saved.value.path)))
}

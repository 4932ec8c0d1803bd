use anyhow::Result;

use crate::cli::Context;
use crate::cli::open_work::OpenWorkArgs;
use crate::teams;

/// Take a teammate off the team
///
/// If it has open documents, promises or tasks, they are listed, and you must reassign or drop them.
/// Its folder and its history stay, and its name can be used again.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz team remove shop-ui --why \"The pages are done\" --reassign shop-api"
)]
pub struct Args {
    /// The teammate
    name: String,
    /// The reason; `-` reads standard input
    #[arg(long, alias = "reason", value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    #[command(flatten)]
    open_work: OpenWorkArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let why = context.optional_words(args.why)?.unwrap_or_default();
    let departure = teams::remove(context, &args.name, &why, args.open_work.policy().as_ref())?;
    context.print(&departure, |page| {
        page.line(format!("{} has left", departure.name));
        teams::text::departure(page, &departure);
    })
}

use anyhow::Result;

use crate::cli::Context;
use crate::teams;

/// Put a teammate to sleep
///
/// It keeps its work and its place on the roster, and `reactivate` passes it over unless it is named.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team bench shop-ui --why \"Waiting for the design\"")]
pub struct Args {
    /// The teammate
    name: String,
    /// The reason; `-` reads standard input
    #[arg(long, alias = "reason", value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let member = teams::bench(context, &args.name, context.optional_words(args.why)?.as_deref())?;
    context.print(&member, |page| {
        page.line(format!(
            "{} is benched; wake it with `atwz reactivate {}`",
            member.agent,
            member.agent.address()
        ));
    })
}

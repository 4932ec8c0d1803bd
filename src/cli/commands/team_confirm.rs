use anyhow::Result;

use crate::cli::Context;
use crate::format::text;
use crate::teams;

/// Give your word that a teammate is back
///
/// Run it only after a message from that teammate. With the hooks installed there is no need: they
/// record the message itself. A teammate is counted once per session or reactivation.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team confirm shop-api")]
pub struct Args {
    /// The teammate
    name: String,
    /// Record that it did not come back
    #[arg(long)]
    failed: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let member = teams::confirm(context, &args.name, !args.failed)?;
    context.print(&member, |page| {
        let agent = &member.agent;
        page.line(if args.failed {
            format!("{agent} failed to come back; try again with `atwz reactivate {}`", agent.address())
        } else {
            format!("{agent} is back (revived {})", text::count(member.revived_count as usize, "time"))
        });
    })
}

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::cli::exchange::{self, Sending, Switch};
use crate::sync::requests;

/// Pull, merge and push, so that this machine and the remote agree
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz sync\n  atwz sync --auto on")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before)
    remote: Option<String>,
    /// Instead, choose whether this machine syncs by itself, within seconds of each turn and write
    #[arg(long, value_enum, conflicts_with_all = ["remote", "no_verify", "republish"])]
    auto: Option<Switch>,
    #[command(flatten)]
    sending: Sending,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Some(switch) = args.auto else {
        let outcome = requests::sync(context, &args.sending.to(args.remote))?;
        return exchange::print(context, &outcome, "Already up to date with");
    };
    let remote = requests::set_automatic(
        context,
        switch == Switch::On,
        exchange::transfer_options(),
        &exchange::passphrases(),
    )?;
    context.print(&json!({ "auto": remote.is_some() }), |page| match &remote {
        Some(remote) => page.line(format!(
            "This machine syncs with {remote} in the background, within seconds of each turn and write"
        )),
        None => page.line("This machine syncs only when asked"),
    })
}

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::cli::exchange;
use crate::cli::exchange::Sending;
use crate::clients::claude;
use crate::sync;

/// Pull, merge and push, so that this machine and the remote agree
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz sync\n  atwz sync --auto on")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before)
    remote: Option<String>,
    /// Instead, choose whether this machine syncs as each Claude Code session starts and ends
    #[arg(long, value_enum, conflicts_with_all = ["remote", "no_verify", "republish"])]
    auto: Option<Switch>,
    #[command(flatten)]
    sending: Sending,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if let Some(switch) = args.auto {
        return choose(switch == Switch::On, context);
    }
    exchange::receive(context, |zone| {
        let exchange = args.sending.exchange(zone, args.remote.as_deref(), context)?;
        claude::recover(zone);
        exchange.sync()
    })
}

fn choose(on: bool, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let remote = on.then(|| sync::remote_to_push(zone.store(), None, context.dir())).transpose()?;
    sync::set_automatic(zone.store(), on)?;
    context.print(&json!({ "auto": on }), |page| match remote {
        Some(remote) => {
            page.line(format!("Sessions on this machine sync with {} as they start and end", remote.label()))
        }
        None => page.line("This machine syncs only when asked"),
    })
}

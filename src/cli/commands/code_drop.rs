use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::code::drop;
use crate::format::text::count;

/// Delete snapshots for good, here and on the remote
///
/// Your other machines delete them when they next send or fetch snapshots.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code drop 3f2a9c1\n  atwz code drop old-laptop-329f60")]
pub struct Args {
    /// A snapshot's id; or a place from `atwz code list`, or the clone before its slash, for all of theirs
    #[arg(value_name = "ID|PLACE|CLONE", required_unless_present = "plain")]
    names: Vec<String>,
    /// Take your unsealed snapshots, which release 0.2 pushed, off the remotes, and keep them here
    #[arg(long)]
    plain: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (options, passphrases) = (exchange::transfer_options(), exchange::passphrases());
    let dropped = drop::drop_snapshots(context, &args.names, args.plain, options, &passphrases)?;
    context.print(&dropped, |page| {
        if !args.names.is_empty() {
            page.line(format!("Dropped {}", count(dropped.snapshots.len(), "snapshot")));
        }
        if dropped.comes_back {
            page.line("The next turn takes another of whatever work is still here.");
        }
        if args.plain {
            page.line(format!("Took {} off the remotes", count(dropped.plain, "plain snapshot")));
        }
    })
}

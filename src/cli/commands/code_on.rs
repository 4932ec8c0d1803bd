use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::code::requests;

/// Take snapshots of all unpushed work at the end of every turn
///
/// They hold each branch's unpushed commits, the stash, and each worktree's staged, modified and
/// untracked files. Ignored files stay out, and so does a file over 10 MB. Your HEAD, index, stash and
/// branches never change. They leave only sealed, with the passphrase of your record.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code on origin")]
pub struct Args {
    /// Push them to this remote, URL or path (default: they stay on this machine)
    remote: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let setting = requests::turn_on(
        context,
        args.remote.as_deref(),
        exchange::transfer_options(),
        &exchange::passphrases(),
    )?;
    context.print(&setting, |page| match &setting.remote {
        Some(remote) if setting.sent => page.line(format!(
            "Your unpushed code is on {remote}, sealed, and each turn's follows. Only your passphrase opens it."
        )),
        Some(remote) => page.line(format!("Each turn's code is now kept on this machine, but has not reached {remote}.")),
        None => page.line("Each turn's code is now kept on this machine. To survive it, name a remote: `atwz code on origin`."),
    })
}

use anyhow::Result;

use crate::cli::Context;
use crate::ops::code;

/// Take a snapshot of each worktree at the end of every turn
///
/// It holds unpushed commits, and staged, modified and untracked files. Ignored files stay out, and
/// so does a file that holds a secret or is over 10 MB. Your HEAD, index, stash and branches never
/// change. Everyone who can read REMOTE can read the snapshots, though its web pages may not list them.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code on origin")]
pub struct Args {
    /// Push them to this remote, URL or path (default: they stay on this machine)
    remote: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let setting = code::turn_on(context, args.remote.as_deref())?;
    context.print(&setting, |page| match &setting.remote {
        Some(remote) => page.line(format!(
            "Each turn's code now goes to {remote}, under refs/atwz/code/.\n\
             Everyone who can read {remote} can read your unpushed commits and uncommitted files."
        )),
        None => page.line("Each turn's code is now kept on this machine. To survive it, name a remote: `atwz code on origin`."),
    })
}

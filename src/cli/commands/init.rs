use anyhow::Result;

use crate::cli::Context;
use crate::format::{ZONE_DIR, text};
use crate::page::Style;
use crate::setup::{self, Ready};
use crate::zone::Started;

/// Start a zone here, or adopt an existing _agent_team_work_zone
///
/// The zone lives on its own branch, and your code, HEAD and index stay as they are. Outside a git
/// repository it gets a private one, .atwz/. Running this again changes nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz init")]
pub struct Args {}

pub fn run(Args {}: Args, context: &Context) -> Result<()> {
    let ready = setup::init(context)?;
    context.print(&ready, |page| {
        let Ready { branch, is_private, started, .. } = &ready;
        let home = if *is_private { "in .atwz/".into() } else { format!("on branch {branch}") };
        match *started {
            Started { created: false, .. } => page.line(format!("The zone is ready in {ZONE_DIR}/, {home}.")),
            Started { adopted: 0, past_commits: 0, .. } => {
                page.line(format!("Started a zone in {ZONE_DIR}/, {home}."));
                page.line("Next: `atwz install` for Claude Code, or `atwz onboard NAME --role TEXT`.");
            }
            Started { adopted, past_commits, .. } => {
                let past = if past_commits > 0 {
                    format!(" and {}", text::count(past_commits, "past commit"))
                } else {
                    String::new()
                };
                page.line(format!("Adopted {ZONE_DIR}/ {home}: {}{past}.", text::count(adopted, "file")));
            }
        }
        if let Some(command) = &started.untrack {
            page.line("Your code branch still tracks it, so atwz leaves its files alone. Untrack it:");
            page.command(Style::Plain, format!("  {command}"));
        }
    })
}

//! `atwz blame`: who wrote each line, and when.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use crate::audit::show;
use crate::cli::Context;
use crate::page::Style;
use crate::page::when::minute;

/// Show who wrote each line of a checkpoint or a file, and when
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz blame shop-api
  atwz blame shop_team/notes.md --at 2027-02-03")]
pub struct Args {
    /// An agent, for its checkpoint, or a file in the zone
    #[arg(value_name = "AGENT|PATH")]
    subject: String,
    /// The file as it was at this date, time or commit
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let lines = show::blame(context, &args.subject, args.at.as_deref())?;
    context.page(&lines, |page| {
        let width = lines.iter().map(|line| line.agent.width()).max().unwrap_or(0);
        for line in &lines {
            page.styled(Style::Id, line.commit.short()).text(" ").styled(Style::Dim, minute(line.time));
            page.text(" ").styled(Style::Agent, &line.agent);
            if !line.text.trim().is_empty() {
                page.text(" ".repeat(width - line.agent.width() + 2)).hang();
            }
            page.line(line.text.trim_end());
        }
    })
}

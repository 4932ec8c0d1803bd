use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::cli::open_work::OpenWorkArgs;
use crate::teams;

/// End a team, and keep its history
///
/// Every teammate leaves, and `status` and a bare `reactivate` no longer offer the team. If anybody in it has
/// open documents, promises or tasks, they are listed, and you must reassign or drop them.
/// `atwz reactivate TEAM` brings its lead back.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team disband shop --why \"Shipped\" --drop")]
pub struct Args {
    /// The team
    team: String,
    /// The reason; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    #[command(flatten)]
    open_work: OpenWorkArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let why = context.optional_words(args.why)?.unwrap_or_default();
    let (team, departures) = teams::disband(context, &args.team, &why, args.open_work.policy().as_ref())?;
    context.print(&json!({ "team": team, "departures": departures }), |page| {
        page.line(format!("{team} is disbanded; `atwz log {team}` has its history"));
        departures.iter().for_each(|departure| teams::text::departure(page, departure));
    })
}

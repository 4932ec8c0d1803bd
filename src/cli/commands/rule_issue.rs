use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::documents::{self, rules};

/// Issue a rule to a team (the lead or the user)
///
/// Each member finds it in its inbox and its brief until it acknowledges it, even one who joins later.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz rule issue \"Never push to main\" --as shop")]
pub struct Args {
    /// The rule (default: --file, else standard input)
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// A short title (default: its first words)
    #[arg(long)]
    title: Option<String>,
    /// The rule that this one changes
    #[arg(long, value_name = "ID")]
    amends: Option<String>,
    /// The team (default: yours)
    #[arg(long)]
    team: Option<String>,
    /// Read the rule from this file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { text, title, amends, team, file } = args;
    let text = context.words_or_text(text, file.as_deref())?;
    let issued = rules::issue(context, team.as_deref(), &text, title.as_deref(), amends.as_deref())?;
    context.print(&issued, |page| {
        page.line(format!("issued {}{}", issued.rule.id, documents::text::awaiting(&issued)))
    })
}

use anyhow::Result;

use crate::cli::Context;
use crate::format::decision::DecisionContent;
use crate::zone::workstation;

/// Record a decision and its reason
///
/// It stands until it is superseded or retracted, whatever later checkpoints say. With no TEXT, standard
/// input holds the decision on its first line and, unless --why is given, the reason below.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz decide \"Key refunds by order id\" --why \"Retries reuse it\" --as shop-api")]
pub struct Args {
    /// What was decided
    #[arg(allow_hyphen_values = true)]
    #[arg(requires = "why")]
    text: Option<String>,
    /// The reason, or - for standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// An option that was turned down; may be repeated
    #[arg(long = "alternative", value_name = "TEXT", allow_hyphen_values = true)]
    alternatives: Vec<String>,
    /// The decision that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
    /// Instead, withdraw this decision
    #[arg(long, value_name = "ID", requires = "why", conflicts_with_all = ["text", "alternatives", "supersedes"])]
    retract: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { text, why, alternatives, supersedes, retract } = args;
    let why = context.optional_words(why)?;
    let saved = match retract {
        Some(id) => context.zone()?.retract(&id, &why.unwrap_or_default())?,
        None => {
            let text = context.words_or_text(text, None)?;
            let choice = why.map_or_else(
                || DecisionContent::of_lines(&text),
                |why| DecisionContent { text: text.clone(), reason: Some(why), ..DecisionContent::default() },
            );
            let alternatives = [choice.alternatives, alternatives].concat();
            context.zone()?.decide(DecisionContent {
                alternatives,
                supersedes: supersedes.or(choice.supersedes),
                ..choice
            })?
        }
    };
    context.print(&saved, |page| page.line(workstation::text::decision(&saved)))
}

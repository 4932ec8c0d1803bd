use anyhow::Result;

use crate::cli::{Context, Style, fit};
use crate::model::time;
use crate::ops::sessions::{self, Listed};

const SHOWN: usize = 20;
const SHORTEST_ID: usize = 8;

/// List the recorded sessions, the last at work first
///
/// `atwz brief ID` prints where one stands, and `atwz reactivate ID --launch` carries on with it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz sessions -n 5")]
pub struct Args {
    /// The most to list (default: 20, or all as JSON)
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let all = sessions::list(context)?;
    let shown =
        &all[..all.len().min(args.limit.unwrap_or(if context.is_json() { usize::MAX } else { SHOWN }))];
    let row = |Listed { card, running }: &Listed| {
        let is_unique =
            |start: &&str| all.iter().filter(|other| other.card.id.starts_with(start)).count() == 1;
        let id = (SHORTEST_ID..card.id.len())
            .filter_map(|length| card.id.get(..length))
            .find(is_unique)
            .unwrap_or(&card.id);
        let state = match &card.agent {
            Some(agent) => format!("now {agent}"),
            None if *running => "running".to_owned(),
            None if card.mid_turn => "mid-turn".to_owned(),
            None => String::new(),
        };
        let tokens =
            if card.tokens < 10_000 { card.tokens.to_string() } else { format!("{}k", card.tokens / 1_000) };
        let (age, branch) = (time::age(card.last, context.now()), card.branch.clone().unwrap_or_default());
        vec![
            id.to_owned(),
            age,
            card.client.clone(),
            branch,
            format!("{tokens} tokens"),
            state,
            fit(&card.title, 70),
        ]
    };
    context.page(&shown, |page| {
        let styles = [Style::Id, Style::Dim, Style::Dim, Style::Plain, Style::Dim, Style::Warning, Style::Plain];
        page.table(&styles, &shown.iter().map(row).collect::<Vec<_>>());
        match all.len() - shown.len() {
            0 if all.is_empty() => page.line("No sessions yet. `atwz install` has them recorded, and `atwz import --sessions` brings in past ones."),
            0 => {}
            more => page.line(format!("and {more} more; -n lists them")),
        }
    })
}

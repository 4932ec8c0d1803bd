use anyhow::Result;

use crate::audit::sessions::{self, ListedSession, SessionList};
use crate::cli::Context;
use crate::format::{SessionDir, time};
use crate::page::{Style, fit};

const SHOWN: usize = 20;
const SHORTEST_ID: usize = 8;

/// List the recorded sessions, the last at work first
///
/// Sessions that carried one task on are one row; --json has each. `atwz brief ID` prints where one stands, and `atwz reactivate ID --launch` carries on with it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz sessions -n 5")]
pub struct Args {
    /// The most to list (default: 20, or all as JSON)
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let limit = args.limit.unwrap_or(if context.is_json() { usize::MAX } else { SHOWN });
    let SessionList { sessions: shown, has_more } = sessions::list(context, limit, context.is_json())?;
    let row = |ListedSession { card, running, shared, whose, line: (id, sessions) }: &ListedSession| {
        let id = SessionDir::client_id(id);
        let is_unique = |start: &&str| {
            shown
                .iter()
                .all(|other| SessionDir::client_id(&other.line.0) == id || !other.line.0.starts_with(start))
        };
        let shortest = if SessionDir::shorten(id) == id { id.len() } else { SHORTEST_ID };
        let id = (shortest..id.len()).filter_map(|length| id.get(..length)).find(is_unique).unwrap_or(id);
        let facts = [
            whose.as_ref().map(|name| format!("{name}'s")),
            card.agent.as_ref().map(|agent| format!("now {agent}")),
            (*sessions > 1).then(|| format!("{sessions} sessions")),
            running.then(|| "running".into()).or(card.mid_turn.then(|| "mid-turn".into())),
            (*shared && whose.is_none()).then(|| "shared".into()),
        ];
        let state = Vec::from_iter(facts.into_iter().flatten()).join(", ");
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
        if has_more {
            page.line("There are more; -n lists them");
        } else if shown.is_empty() {
            page.line("No sessions yet. `atwz install` has them recorded, and `atwz import --sessions` brings in past ones.");
        }
    })
}

//! `atwz search`: find words anywhere in the zone's history.

use anyhow::Result;

use crate::audit::{Filter, Hit, Search, Subject};
use crate::cli::narrowing::Narrowing;
use crate::cli::{Context, Page, Style};
use crate::model::Place;
use crate::ops::target::Finder;
use crate::ops::when::minute;

/// Find words in all history, including overwritten checkpoints and archives
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz search idempotency key
  atwz search '\"retry budget\"' --agent shop-api --since 30d")]
pub struct Args {
    /// Words that must all occur, each also as the start of a word. "Quoted words" must be exact
    #[arg(value_name = "TEXT", required = true)]
    words: Vec<String>,
    /// Only what this agent wrote, or what is in its workstation
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    #[command(flatten)]
    narrowing: Narrowing,
    /// At most N, the best first
    #[arg(short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let search = Search::parse(&args.words.join(" "))?;
    let filter = args.narrowing.filter(context)?;
    let zone = context.zone()?;
    let history = context.history(&zone)?;
    let finder = Finder { context, zone: &zone, history: &history };
    let subject = args.agent.map(|agent| finder.agent(&agent).map(Subject::Agent)).transpose()?;
    // One more than is shown tells whether there are more.
    let filter = Filter { subject, limit: Some(args.limit.saturating_add(1)), ..filter };

    let mut hits = search.in_unsaved(&zone, &filter)?;
    hits.extend(history.search(&search, &filter)?);
    let more = hits.len() > args.limit;
    hits.truncate(args.limit);
    context.page(&hits, |page| {
        hits.iter().for_each(|hit| print(page, hit));
        if more {
            page.styled(Style::Dim, "There are more: raise -n, or narrow the search.").end_line();
        } else if hits.is_empty() {
            page.line("Nothing found.");
        }
    })
}

fn print(page: &mut Page, hit: &Hit) {
    page.styled(Style::Id, hit.commit.map_or("unsaved".to_owned(), |commit| commit.short()));
    page.text(" ").styled(Style::Dim, minute(hit.time)).text(" ").styled(Style::Agent, &hit.agent);
    // An agent's own file needs no folder, and a document is quicker to open by its id.
    let place = hit.path.as_ref().map(|path| match Place::of(path) {
        Place::Room { .. } => format!(
            "document {}",
            crate::model::text::abbreviate(&crate::model::document::id(path.file_name()))
        ),
        _ => hit.agent.agent().and_then(|agent| path.below(&agent.dir())).unwrap_or(path.as_str()).to_owned(),
    });
    page.styled(Style::Dim, format!("  {}: ", hit.kind)).line(place.as_deref().unwrap_or("commit message"));
    page.text("  ");
    let mut done = 0;
    for place in &hit.matches {
        page.text(&hit.snippet[done..place.start]).styled(Style::Heading, &hit.snippet[place.clone()]);
        done = place.end;
    }
    page.line(&hit.snippet[done..]);
}

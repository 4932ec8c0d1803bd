//! `atwz log`: the team's story, or its decisions.

use anyhow::Result;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use crate::audit::{Filter, Subject};
use crate::cli::ledger;
use crate::cli::narrowing::Narrowing;
use crate::cli::told::Told;
use crate::cli::{Context, Page};
use crate::model::Agent;
use crate::ops::target::Finder;
use crate::store::{Oid, Store};

/// Entries are aligned this many at a time, so that a long log starts printing at once.
const BATCH: usize = 200;

/// Show what the team did, newest first, or what it decided
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz log shop-api --since 3d
  atwz log --decisions --markdown > DECISIONS.md")]
pub struct Args {
    /// An agent, a team's folder (shop_team), a path in the zone or a document's id
    #[arg(value_name = "AGENT")]
    subject: Option<String>,
    /// List decisions: which stand, and which superseded which
    #[arg(long)]
    decisions: bool,
    /// Write the decisions as a Markdown document
    #[arg(long, requires = "decisions")]
    markdown: bool,
    #[command(flatten)]
    narrowing: Narrowing,
    /// At most N
    #[arg(short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show what each commit changed
    #[arg(short = 'p', conflicts_with = "decisions")]
    patch: bool,
    /// Include the recorder's journal entries
    #[arg(long, conflicts_with = "decisions")]
    all: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let filter = args.narrowing.filter(context)?;
    let zone = context.zone()?;
    let history = context.history(&zone)?;
    let finder = Finder { context, zone: &zone, history: &history };
    let subject = args.subject.map(|typed| {
        Ok::<_, anyhow::Error>(match finder.subject(&typed)? {
            Subject::Agent(Agent::Lead(team)) if team.to_string() == typed => Subject::Path(team.dir()),
            subject => subject,
        })
    });
    let subject = subject.transpose()?;
    // Whoever asks about a journal wants its entries.
    let is_journal =
        matches!(&subject, Some(Subject::Path(path)) if path.segments().any(|part| part == "journal"));
    let filter = Filter { subject, limit: args.limit, routine: args.all || is_journal, ..filter };

    if args.decisions {
        let rulings = history.decisions(&filter)?;
        return context.page(&rulings, |page| match args.markdown {
            true => ledger::markdown(page, &rulings),
            false => ledger::list(page, &rulings),
        });
    }
    let story = Story { store: zone.store(), commits: history.log(&filter)?, patch: args.patch };
    if story.commits.is_empty() && filter.limit != Some(0) && !context.is_json() {
        zone.notice("no commit matches".to_owned());
    }
    context.try_page(&story, |page| story.print(page))
}

/// Commits that are read only as they are printed: there may be a hundred thousand.
struct Story<'a> {
    store: &'a Store,
    commits: Vec<Oid>,
    patch: bool,
}

impl Story<'_> {
    fn print(&self, page: &mut Page) -> Result<()> {
        let mut width = 0;
        for batch in self.commits.chunks(if self.patch { 1 } else { BATCH }) {
            let batch: Vec<Told> = batch
                .iter()
                .map(|&commit| Told::read(self.store, commit, self.patch))
                .collect::<Result<_>>()?;
            width = batch.iter().map(|told| told.entry.author.width()).fold(width, usize::max);
            for told in &batch {
                told.print(page, width);
            }
            if page.is_closed() {
                break;
            }
        }
        Ok(())
    }
}

impl Serialize for Story<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.commits.len()))?;
        for &commit in &self.commits {
            list.serialize_element(&Told::read(self.store, commit, self.patch).map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}

//! `atwz log`: the team's story, or its decisions.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use crate::audit::log::request::{self, LogRequest};
use crate::audit::log::text;
use crate::cli::filter::FilterArgs;
use crate::cli::{Context, output};

/// Show what the team did, newest first, or what it decided
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz log shop-api --since 3d
  atwz log --decisions --markdown > DECISIONS.md")]
pub struct Args {
    /// An agent, a session, a team's folder (shop_team), a path in the zone or a document's id
    #[arg(value_name = "AGENT")]
    subject: Option<String>,
    /// List decisions: which stand, and which superseded which
    #[arg(long)]
    decisions: bool,
    /// Write the decisions as a Markdown document
    #[arg(long, requires = "decisions")]
    markdown: bool,
    #[command(flatten)]
    options: FilterArgs,
    /// At most N
    #[arg(short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show what each commit changed
    #[arg(short = 'p', conflicts_with = "decisions")]
    patch: bool,
    /// Include every journal entry
    #[arg(long, conflicts_with = "decisions")]
    all: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { subject, limit, patch, all, .. } = args;
    let request = LogRequest { subject, options: args.options.into(), limit, patch, all };
    if args.decisions {
        let decisions = request::decisions(context, request)?;
        let print = if args.markdown {
            crate::audit::decisions::text::markdown
        } else {
            crate::audit::decisions::text::list
        };
        return context.page(&decisions, |page| print(page, &decisions));
    }
    let story = request::log(context, request)?;
    context.try_page(&story, |page| {
        if story.len() == 0 && limit != Some(0) {
            output::note("no commit matches");
        }
        // Entries are aligned a batch at a time, so that a long log starts printing at once.
        let (batch_size, mut width) = (if patch { 1 } else { request::BATCH }, 0);
        for start in (0..story.len()).step_by(batch_size) {
            if page.is_closed() {
                break;
            }
            let batch = story.read(start..start + batch_size)?;
            width = batch.iter().map(|told| told.entry.author.width()).fold(width, usize::max);
            batch.iter().for_each(|commit| text::print(page, commit, width));
        }
        Ok(())
    })
}

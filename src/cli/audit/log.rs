//! `atwz log`: the team's story, or its decisions.

use anyhow::Result;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use unicode_width::UnicodeWidthStr;

use super::layout::minute;
use super::target::Finder;
use super::{Narrowing, ledger};
use crate::audit::{Entry, Filter, Patch, Subject};
use crate::cli::{Context, Page, Style, fit};
use crate::model::{Agent, Kind, text};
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
    let history = super::history(&zone)?;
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

/// A commit and, if they were asked for, its changes.
#[derive(Serialize)]
pub struct Told {
    #[serde(flatten)]
    entry: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    patches: Option<Vec<Patch>>,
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

impl Told {
    pub fn read(store: &Store, commit: Oid, patch: bool) -> Result<Self> {
        let entry = Entry::read(store, commit)?;
        Ok(Self { patches: patch.then(|| entry.patches(store)).transpose()?, entry })
    }

    /// The author's name is padded to `width`.
    pub fn print(&self, page: &mut Page, width: usize) {
        let Entry { commit, time, author, action } = &self.entry;
        let (time, gap) = (minute(*time), " ".repeat(width.saturating_sub(author.width())));
        page.styled(Style::Id, commit.short()).text(" ").styled(Style::Dim, &time).text(" ");
        page.styled(Style::Agent, author).text(&gap).text("  ");
        let kind = if action.kind == Kind::Other { String::new() } else { format!("{}: ", action.kind) };
        let used = 27 + width + kind.len();
        let room =
            page.width().filter(|_| self.patches.is_none()).map(|all| all.saturating_sub(used).max(20));
        let summary = text::one_line(&action.summary);
        page.styled(if action.kind == Kind::Decision { Style::Heading } else { Style::Dim }, kind);
        page.line(fit(&summary, room.unwrap_or(usize::MAX)));

        let Some(patches) = &self.patches else { return };
        action.body.lines().for_each(|line| page.line(format!("    {line}").trim_end()));
        if let Some(code) = &action.code {
            page.styled(Style::Dim, format!("    on code {}", text::abbreviate(code))).end_line();
        }
        for Patch { path, change, hunks } in patches {
            page.styled(Style::Heading, format!("{change} {path}")).end_line();
            for line in hunks.lines() {
                let style = match line.as_bytes().first() {
                    Some(b'+') => Style::Added,
                    Some(b'-') => Style::Removed,
                    Some(b'@') => Style::Dim,
                    _ => Style::Plain,
                };
                page.styled(style, line).end_line();
            }
        }
        page.end_line();
    }
}

//! `atwz diff`: how an agent's checkpoint changed, or the digest of what everyone did.

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use crate::audit::compare::{self, Block, Change, SectionDiff};
use crate::audit::{Filter, Ruling, Subject};
use crate::cli::digest;
use crate::cli::{Context, Page, Style};
use crate::error::refuse;
use crate::model::time::Edge;
use crate::model::{Actor, Agent, Checkpoint, Time, When, WorkFile};
use crate::ops::target::Finder;
use crate::ops::when::{label, minute};
use crate::zone::staff::AddressBook;

/// Commits are dated to the second, so this parts "up to then" from "from then on".
const TICK: TimeDelta = TimeDelta::seconds(1);
/// A longer run of unchanged blocks is only counted.
const MOST_UNCHANGED: usize = 2;

/// Compare an agent's checkpoints across days or, with no agent, sum up a period
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz diff shop-api --from 2027-02-03 --to 2027-02-07
  atwz diff --since yesterday")]
pub struct Args {
    /// Whose checkpoints to compare (by default, the last two)
    agent: Option<String>,
    /// Count changes from the start of this day or time (default with no agent: yesterday)
    #[arg(long, value_name = "WHEN", conflicts_with = "from")]
    since: Option<String>,
    /// Start from how things stood at the end of this day, time or commit
    #[arg(long, value_name = "WHEN")]
    from: Option<String>,
    /// End with this day, time or commit (default: the newest)
    #[arg(long, value_name = "WHEN")]
    to: Option<String>,
    /// At most N items in each list
    #[arg(short = 'n', value_name = "N", default_value_t = 30)]
    limit: usize,
}

#[derive(Serialize)]
struct Comparison {
    agent: Agent,
    /// When each checkpoint was saved, if there was one and it says.
    from: Option<Time>,
    to: Option<Time>,
    sections: Vec<SectionDiff>,
    decided: Vec<Ruling>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let since =
        args.since.as_deref().or((args.agent.is_none() && args.from.is_none()).then_some("yesterday"));
    let from = match (since, &args.from) {
        (Some(since), _) => Some(shifted(context.when(since, Edge::Start)?, -TICK)),
        (None, from) => from.as_ref().map(|from| context.when(from, Edge::End)).transpose()?,
    };
    let to = args.to.as_ref().map(|to| context.when(to, Edge::End)).transpose()?;
    if let (Some(from @ When::Time(start)), Some(to @ When::Time(end))) = (&from, &to)
        && start > end
    {
        return Err(refuse(
            format!("the period would start at {}, after its end at {}", label(from), label(to)),
            "give an earlier --from or --since",
        ));
    }
    let zone = context.zone()?;
    if args.from.is_some() && args.from == args.to {
        zone.notice("--from and --to are the same moment; for a whole day, use --since".into());
    }
    let history = context.history(&zone)?;
    let finder = Finder { context, zone: &zone, history: &history };
    match &args.agent {
        Some(agent) => compare(context, &finder, finder.agent(agent)?, from, to, args.limit),
        None => {
            let since = from.map(|from| shifted(from, TICK));
            sum_up(context, &finder, &Filter { since, until: to, ..Filter::default() }, args.limit)
        }
    }
}

fn shifted(when: When, by: TimeDelta) -> When {
    match when {
        When::Time(time) => When::Time(time.checked_add_signed(by).unwrap_or(time)),
        commit => commit,
    }
}

fn sum_up(context: &Context, finder: &Finder, period: &Filter, limit: usize) -> Result<()> {
    // The last blockers of a removed teammate stay in its folder, and block nobody.
    let serving = AddressBook::read(&finder.zone.snapshot()?)?.under(&Actor::User);
    let digest = finder.history.digest(period, limit, &serving)?;
    context.page(&digest, |page| {
        let start = period.since.as_ref().map(label).unwrap_or_default();
        let end = period.until.as_ref().map_or("now".to_owned(), label);
        page.styled(Style::Heading, format!("{start} → {end}")).end_line();
        digest::print(page, &digest);
    })
}

fn compare(
    context: &Context,
    finder: &Finder,
    agent: Agent,
    from: Option<When>,
    to: Option<When>,
    limit: usize,
) -> Result<()> {
    let (history, path) = (finder.history, agent.file(WorkFile::CHECKPOINT));
    if to.is_none() {
        finder.mention_unsaved(&path)?;
    }
    let from = match from {
        None => {
            history.last_versions(&path, to.as_ref())?.get(1).map(|commit| When::Commit(commit.to_string()))
        }
        given => given,
    };
    let old = from.as_ref().map(|from| history.checkpoint_at(&agent, Some(from))).transpose()?.flatten();
    let (old, new) =
        (old.unwrap_or_default(), history.checkpoint_at(&agent, to.as_ref())?.unwrap_or_default());
    let period = Filter {
        subject: Some(Subject::Agent(agent.clone())),
        since: from.map(|from| shifted(from, TICK)),
        until: to,
        ..Filter::default()
    };
    let comparison = Comparison {
        agent,
        from: Checkpoint::last_updated(&old),
        to: Checkpoint::last_updated(&new),
        sections: compare::checkpoints(&old, &new),
        decided: history.decisions(&period)?,
    };
    let side = |file: &str, saved: Option<Time>| match saved {
        Some(saved) => minute(saved),
        None if Checkpoint::parse(file).is_empty() => "no checkpoint".to_owned(),
        None => "an undated checkpoint".to_owned(),
    };
    context.page(&comparison, |page| {
        page.styled(Style::Agent, &comparison.agent).text("  ");
        page.styled(
            Style::Heading,
            format!("{} → {}", side(&old, comparison.from), side(&new, comparison.to)),
        );
        page.end_line();
        print_sections(page, &comparison.sections);
        let decided: Vec<_> = comparison.decided.iter().take(limit).map(digest::decision).collect();
        digest::section(page, "Decided in between", &decided, comparison.decided.len() > limit);
    })
}

fn print_sections(page: &mut Page, sections: &[SectionDiff]) {
    let (same, changed): (Vec<_>, Vec<_>) =
        sections.iter().partition(|section| section.change == Change::Same);
    if changed.is_empty() {
        return page.line("The checkpoint did not change.");
    }
    for section in changed {
        page.end_line();
        page.styled(Style::Heading, &section.heading).line(match section.change {
            Change::Added => " (new)",
            Change::Removed => " (removed)",
            _ => "",
        });
        for run in section.blocks.chunk_by(|one, next| one.change == next.change) {
            if run[0].change == Change::Same && run.len() > MOST_UNCHANGED {
                page.styled(Style::Dim, format!("  ({} unchanged)", run.len())).end_line();
            } else {
                run.iter().for_each(|block| print_block(page, block));
            }
        }
    }
    if !same.is_empty() {
        let headings: Vec<&str> = same.iter().map(|section| section.heading.as_str()).collect();
        page.end_line();
        crate::cli::layout::hanging(page, (Style::Dim, "Unchanged: "), &headings.join(", "));
    }
}

/// A sign in the margin tells what became of each line. Without colour, words are marked as by `wdiff`.
fn print_block(page: &mut Page, block: &Block) {
    let (sign, margin) = match block.change {
        Change::Same => ("  ", Style::Dim),
        Change::Added => ("+ ", Style::Added),
        Change::Removed => ("- ", Style::Removed),
        Change::Edited => ("~ ", Style::Warning),
    };
    page.styled(margin, sign);
    for (index, span) in block.spans.iter().enumerate() {
        let (style, marks) = match (block.change, span.change) {
            (Change::Edited, Change::Added) => (Style::AddedWord, ["{+", "+}"]),
            (Change::Edited, Change::Removed) => (Style::RemovedWord, ["[-", "-]"]),
            (Change::Edited, _) => (Style::Plain, ["", ""]),
            _ => (margin, ["", ""]),
        };
        let [open, close] = if page.has_colour() { ["", ""] } else { marks };
        // A dash in the margin and a dash for a bullet would read alike.
        let text = match span.text.split_once("- ") {
            Some((indent, rest)) if index == 0 && indent.trim().is_empty() => format!("{indent}• {rest}"),
            _ => span.text.clone(),
        };
        let words = text.trim_start();
        let text = format!("{}{open}{words}{close}", &text[..text.len() - words.len()]);
        for (number, line) in text.split('\n').enumerate() {
            if number > 0 {
                page.end_line();
                page.styled(margin, sign);
            }
            let words = line.trim_start();
            page.text(&line[..line.len() - words.len()]).styled(style, words);
        }
    }
    page.end_line();
}

use anyhow::Result;

use crate::cli::Context;
use crate::cli::exchange::{self, Sending};
use crate::format::journal::Card;
use crate::format::{SessionDir, text};
use crate::page::{MOST_LISTED, Page, Style};
use crate::sync::Preview;
use crate::sync::requests::{self, DryRun};

/// Send the branch to a remote, and your sessions and code sealed
///
/// The first push names its remote, which is remembered. All who can read that remote can read the
/// branch. Your sessions are sealed with a passphrase, which is offered at a terminal or read from
/// ATWZ_PASSPHRASE; without one they stay here. If the remote has new work too, it is merged first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz push origin --dry-run")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before)
    remote: Option<String>,
    /// List what would leave, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace the remote's history with the one that `atwz forget` made here
    #[arg(long, conflicts_with_all = ["dry_run", "republish"])]
    force: bool,
    #[command(flatten)]
    sending: Sending,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let push = args.sending.to(args.remote);
    if args.dry_run {
        let preview = requests::preview(context, &push)?;
        return context.print(&preview, |page| render(page, &preview));
    }
    let outcome = if args.force { requests::force(context, &push)? } else { requests::push(context, &push)? };
    exchange::print(context, &outcome, "Nothing to push to")
}

fn render(page: &mut Page, DryRun { preview, code }: &DryRun) {
    let Preview { remote, commits, files, unsaved, to_share, sealed } = preview;
    if commits.is_empty()
        && unsaved.is_empty()
        && to_share.is_empty()
        && sealed.is_empty()
        && code.unsent.is_empty()
    {
        return page.line(format!("Nothing to push to {remote}"));
    }
    page.line(format!("Would push {} to {remote}, in plain", text::count(commits.len(), "commit")));
    let newest = commits.iter().rev().take(MOST_LISTED);
    let rows: Vec<_> =
        newest.map(|commit| vec![format!("  {}", commit.id.short()), commit.subject.clone()]).collect();
    page.table(&[Style::Id, Style::Plain], &rows);
    page.count_unlisted(commits.len());
    for (title, paths) in [("Files", files), ("Unsaved edits, which a push commits first", unsaved)] {
        if !paths.is_empty() {
            page.styled(Style::Heading, title).end_line();
            paths.iter().take(MOST_LISTED).for_each(|path| page.line(format!("  {path}")));
            page.count_unlisted(paths.len());
        }
    }
    if !to_share.is_empty() {
        page.styled(Style::Heading, "Sessions that a push shares first, in plain").end_line();
        sessions(page, to_share);
    }
    if !sealed.is_empty() {
        page.styled(
            Style::Heading,
            format!("Sealed, so that only your passphrase opens it: {}", sealed.described()),
        )
        .end_line();
        sessions(page, &sealed.sessions);
    }
    crate::code::text::would_send(page, code);
}

fn sessions(page: &mut Page, cards: &[Card]) {
    let row = |card: &Card| vec![format!("  {}", SessionDir::shorten(&card.id)), card.title.clone()];
    page.table(&[Style::Id, Style::Plain], &cards.iter().take(MOST_LISTED).map(row).collect::<Vec<_>>());
    page.count_unlisted(cards.len());
}

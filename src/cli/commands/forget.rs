use anyhow::Result;

use crate::cli::{Context, progress};
use crate::code::text;
use crate::forget;
use crate::forget::request::{self, ForgetReport, What};
use crate::format::text::count;
use crate::page::{MOST_LISTED, Page, Style};

/// Remove a text, a file, a session or a period from all history
///
/// It shows what would go, and acts only with --yes. The branch is rewritten, and every other copy
/// that atwz made here is deleted. This cannot be undone. Then `atwz push --force` replaces the
/// remote's history, and other clones follow with `atwz pull --reset`.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["name", "text", "before"]),
    after_help = "Example:\n  atwz forget --text --yes < password.txt\n  atwz forget billing/customers.csv\n  atwz forget --before 2027-01-01"
)]
pub struct Args {
    /// A file or a folder, a document's id, or the start of a session's id
    #[arg(value_name = "PATH|ID|SESSION")]
    name: Option<String>,
    /// Forget the text on standard input, wherever it stands
    #[arg(long)]
    text: bool,
    /// Forget the history before this time, and keep the present state whole
    #[arg(long, value_name = "WHEN")]
    before: Option<String>,
    /// With --before: also forget the journal entries and sessions from before that time
    #[arg(long, requires = "before", conflicts_with_all = ["name", "text"])]
    journals: bool,
    /// Only show what would go, even with --yes
    #[arg(long)]
    dry_run: bool,
    /// Do it
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let keeps_journals = args.before.is_some() && !args.journals;
    let what = match (args.name, args.before) {
        (Some(name), _) => What::Named(name),
        (_, Some(when)) => What::Before { when, journals: args.journals },
        _ => What::Text(context.text(None)?),
    };
    let forgotten = request::forget(
        context,
        what,
        args.yes && !args.dry_run,
        &progress::meter("going through", "commits", progress::MANY_COMMITS),
    )?;
    context.print(&forgotten, |page| render(page, &forgotten, keeps_journals))
}

fn render(
    page: &mut Page,
    ForgetReport { done, loss, left, code, out_of_reach }: &ForgetReport,
    keeps_journals: bool,
) {
    let is_found = loss.commits > 0 || !loss.files.is_empty();
    if !loss.record.is_empty() {
        let verb = if *done { "Removed" } else { "Would remove" };
        page.line(format!("{verb} it from {} of your private record", count(loss.record.len(), "file")));
        loss.record.iter().take(MOST_LISTED).for_each(|path| page.line(format!("  {path}")));
    }
    text::scrubbed(page, code, *done);
    if is_found {
        let (verb, go) = if *done { ("Removed", "went") } else { ("Would remove", "would go") };
        let whole =
            if loss.dropped > 0 { format!(", of which {} {go} whole", loss.dropped) } else { String::new() };
        page.line(format!("{verb} it from {}{whole}", count(loss.commits, "commit")));
    } else {
        page.line(if loss.record.is_empty() && code.snapshots == 0 {
            "The history holds nothing of it."
        } else {
            "The branch holds nothing of it."
        });
    }
    let files = loss.files.iter().take(MOST_LISTED);
    let rows: Vec<_> =
        files.map(|file| vec![format!("  {}", file.path), count(file.versions, "version")]).collect();
    page.table(&[Style::Plain, Style::Plain], &rows);
    page.count_unlisted(loss.files.len());
    if keeps_journals {
        page.line(
            "Journals are part of the present, and stay whole; --journals takes their old entries too.",
        );
    }
    if *done {
        forget::text::remains(page, left);
    } else {
        left.files.iter().for_each(|file| page.line(format!("  in the working file {}", file.display())));
    }
    page.styled(Style::Heading, "Out of atwz's reach").end_line();
    out_of_reach.iter().for_each(|place| page.line(format!("  {place}")));
    match (*done, loss.published) {
        (false, _) => page.line("Nothing was changed. To do it, which cannot be undone, add --yes."),
        (true, true) => page.line(
            "A remote still has it: run `atwz push --force`, then `atwz pull --reset` in other clones.",
        ),
        (true, false) if loss.sealed => {
            page.line("A remote has a sealed copy of your record from before: `atwz push` replaces it.")
        }
        (true, false) => {}
    }
}

use anyhow::Result;
use serde_json::json;

use crate::cli::exchange::Switch;
use crate::cli::{Context, progress};
use crate::forget;
use crate::format::{text, time};
use crate::page::{Page, Style};
use crate::share::{self, Choice, Shared};

/// Let others read a session, or take one back
///
/// Sessions stay in your private record. This shows what others would read, and with --yes copies it to the
/// branch, so that the next push sends it in plain. A session that goes on is shared only up to now.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["name", "all", "always"]),
    after_help = "Example:\n  atwz share 5e551011\n  atwz share main..HEAD --yes\n  atwz share --revoke --all"
)]
pub struct Args {
    /// A session, or the sessions behind a range of the code's commits
    #[arg(value_name = "SESSION|A..B")]
    name: Option<String>,
    /// With the other sessions of its line of work
    #[arg(long, requires = "name")]
    line: bool,
    /// All your sessions
    #[arg(long)]
    all: bool,
    /// Do it
    #[arg(long)]
    yes: bool,
    /// Instead, take them back into the record, and out of the branch's history
    #[arg(long)]
    revoke: bool,
    /// Instead, choose whether each push shares the sessions that run from now on
    #[arg(long, value_enum, conflicts_with_all = ["revoke", "line"])]
    always: Option<Switch>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if let Some(switch) = args.always {
        let on = switch == Switch::On;
        share::set_always(context, on)?;
        return context.print(&json!({ "always": on }), |page| {
            page.line(if on { "Each push now shares, whole, every session that takes a step from now on. `atwz share --all` has the earlier ones." } else { "Sessions stay private from now on. `atwz share --revoke --all` takes back those that were shared." })
        });
    }
    let choice = args.name.map_or(Choice::All, |name| Choice::Named { name, whole_line: args.line });
    if !args.revoke {
        let shared = share::share(context, &choice, args.yes)?;
        return context.page(&shared, |page| render(page, &shared));
    }
    let revoked = share::revoke(
        context,
        &choice,
        &progress::meter("going through", "commits", progress::MANY_COMMITS),
    )?;
    context.print(&revoked, |page| {
        page.line(format!("Took {} back into your record", text::count(revoked.sessions.len(), "session")));
        forget::text::remains(page, &revoked.left);
        if revoked.published {
            page.line(
                "A remote still has them: run `atwz push --force`, then `atwz pull --reset` in other clones.",
            );
        }
    })
}

fn render(page: &mut Page, Shared { done, sessions, others_in_line }: &Shared) {
    for session in sessions {
        let card = &session.card;
        page.text("session ").styled(Style::Id, &card.id).line(format!("  {}", card.title));
        let facts = [card.person.clone(), card.branch.clone(), card.place.clone()].into_iter().flatten();
        page.styled(Style::Dim, format!("  {}", Vec::from_iter(facts).join(", "))).end_line();
        for entry in session.entries.iter().filter(|_| !done) {
            page.styled(Style::Dim, format!("  {}", time::minute(entry.at))).end_line();
            entry.lines().for_each(|line| page.line(format!("  {line}")));
        }
    }
    if *others_in_line > 0 {
        page.line(format!(
            "{} of the same work stay private; --line adds them.",
            text::count(*others_in_line, "other session")
        ));
    }
    let count = text::count(sessions.len(), "session");
    page.line(if *done {
        format!("Shared {count}. After the next push, all who can read the remote can read that.")
    } else {
        format!("Nothing was changed. To let all who can read the remote read {count}, add --yes.")
    });
}

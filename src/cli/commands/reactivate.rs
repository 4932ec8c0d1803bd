use std::ffi::OsString;

use anyhow::Result;

use crate::cli::terminal::Terminal;
use crate::cli::{Context, exchange, output};
use crate::page::Style;
use crate::reactivate::text::{others, render};
use crate::reactivate::{self, Asker, Launch, ReactivateRequest, Reactivated};

/// Carry on with a session, an agent or a team
///
/// Fetches what other machines did, collects what killed sessions left behind, and takes your unfinished work
/// in this worktree, else on this branch, else your latest. Work that is running, or another person's, must be
/// named. Inside a session, that session joins the work; for a team it prints how to spawn each teammate.
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("starts").multiple(true).args(["launch", "all"]),
    after_help = "Example:\n  atwz reactivate --launch\n  atwz reactivate refunds --launch\n  atwz reactivate --all"
)]
pub struct Args {
    /// What to bring back
    #[arg(value_name = "TEAM|AGENT|SESSION|BRANCH")]
    name: Option<String>,
    /// Start the client in that work's worktree, on its own conversation if it still has that
    #[arg(long)]
    launch: bool,
    /// Start from the brief, even where the client could resume its conversation
    #[arg(long, requires = "starts")]
    fresh: bool,
    /// Bring back every line of work that was interrupted: in tmux windows, or else as a command for each
    #[arg(long, conflicts_with_all = ["name", "take_over", "agents"])]
    all: bool,
    /// Choose among agents and teams only
    #[arg(long)]
    agents: bool,
    /// Make the work's worktree if it is missing, without asking
    #[arg(long, requires = "starts")]
    worktree: bool,
    /// Restore the code that another machine had not pushed, without asking
    #[arg(long, requires = "starts")]
    restore: bool,
    /// Go on even if an agent is still running; its old sessions are told to stop
    #[arg(long)]
    take_over: bool,
    /// The client to launch: claude, codex, gemini or opencode (default: the work's last, else claude)
    #[arg(long, requires = "starts")]
    client: Option<String>,
    /// More arguments for the client
    #[arg(last = true, requires = "starts", value_name = "CLIENT_ARGS")]
    arguments: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.all {
        return run_all(args, context);
    }
    let (client, arguments) = (args.client.as_deref(), &args.arguments[..]);
    let terminal = Terminal::if_attended(context);
    let request = ReactivateRequest {
        name: args.name.as_deref(),
        only_agents: args.agents,
        take_over: args.take_over,
        launch: args.launch.then_some(Launch {
            client,
            arguments,
            fresh: args.fresh,
            makes_worktree: args.worktree,
            restores: args.restore,
        }),
        passphrases: exchange::passphrases(),
        asker: terminal.as_ref().map(|terminal| terminal as &dyn Asker),
    };
    match reactivate::reactivate(context, &request)? {
        Reactivated::Here(comeback) => context.print(&comeback, |page| {
            render(page, &comeback);
            others(page, &comeback.others, context.now());
        }),
        Reactivated::Session(it) => context.print(&it, |page| {
            page.line(it.brief.trim_end());
            if it.offered {
                page.line(format!("\nCarry on with `atwz reactivate {} --launch`.", it.name));
            }
            others(page, &it.others, context.now());
        }),
        Reactivated::Launch(start) => {
            context.finish();
            Err(start.run(output::note))
        }
    }
}

fn run_all(args: Args, context: &Context) -> Result<()> {
    let switches = [("--fresh", args.fresh), ("--worktree", args.worktree), ("--restore", args.restore)]
        .into_iter()
        .filter(|(_, is_on)| *is_on);
    let mut flags: Vec<OsString> = switches.map(|(flag, _)| flag.into()).collect();
    flags.extend(args.client.map(|client| format!("--client={client}").into()));
    flags.extend((!args.arguments.is_empty()).then(|| "--".into()).into_iter().chain(args.arguments));
    let all = reactivate::all(context, &exchange::passphrases(), &flags)?;
    context.print(&all, |page| {
        for it in &all {
            page.command(Style::Dim, format!("# {}", it.line.described(context.now())));
            page.command(
                Style::Plain,
                if it.launched { "# is back, in a tmux window of that name" } else { &it.command },
            );
        }
        if all.is_empty() {
            page.line("No work of yours was interrupted in the last 14 days.");
        }
    })
}

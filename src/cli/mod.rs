//! The command line: parse, call, print. Each folder is one job, with one file per command.

pub mod audit;
mod care;
mod comeback;
mod context;
mod install;
mod lists;
mod output;
mod page;
#[cfg(test)]
mod reference;
mod report;
pub mod session;
mod setup;
mod share;
mod staff;
mod talk;
mod work;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::context::{Context, clock};
pub use self::page::{Page, Style, fit};

/// Durable, auditable memory for Claude Code agent teams, kept on a git branch
#[derive(Parser)]
#[command(name = "atwz", version, max_term_width = 100, after_help = "Example:\n  atwz demo")]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
struct Globals {
    /// Run as if started in DIR
    #[arg(id = "C", short = 'C', value_name = "DIR", global = true)]
    dir: Option<PathBuf>,
    /// Act as this agent (default: $ATWZ_AGENT, else the session's agent, else the user)
    // An argument of a command that had the same id would take this one's place, and its value.
    #[arg(id = "as", long = "as", value_name = "AGENT", global = true)]
    agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Staff(staff::Command),
    #[command(flatten)]
    Work(work::Command),
    #[command(flatten)]
    Lists(lists::Command),
    #[command(flatten)]
    Talk(talk::Command),
    #[command(flatten)]
    Session(session::Command),
    #[command(flatten)]
    Comeback(comeback::Command),
    #[command(flatten)]
    Audit(audit::Command),
    #[command(flatten)]
    Report(report::Command),
    #[command(flatten)]
    Share(share::Command),
    #[command(flatten)]
    Care(care::Command),
}

impl Command {
    fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Setup(command) => command.run(context),
            Self::Install(command) => command.run(context),
            Self::Staff(command) => command.run(context),
            Self::Work(command) => command.run(context),
            Self::Lists(command) => command.run(context),
            Self::Talk(command) => command.run(context),
            Self::Session(command) => command.run(context),
            Self::Comeback(command) => command.run(context),
            Self::Audit(command) => command.run(context),
            Self::Report(command) => command.run(context),
            Self::Share(command) => command.run(context),
            Self::Care(command) => command.run(context),
        }
    }
}

/// The whole grammar, for completions and for tests of what the docs and skills quote.
pub fn command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command
}

/// A command's grammar is built only when it is named, since agents wait for every start.
/// Only help and errors, which list the commands, need them all.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|_| {
        Cli::from_arg_matches(&command().get_matches()).unwrap_or_else(|error| error.exit())
    })
}

/// Runs the `atwz` program on this process's arguments.
pub fn main() -> ExitCode {
    // Hooks run on every tool call, and exit 2 would block the agent: they never meet the parser.
    let mut words = env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook") && !words.any(|word| word == "-h" || word == "--help")
    {
        return session::hook();
    }
    setup::completions::answer_shell();
    let Cli { globals, command } = parse();
    let json = globals.json;
    let outcome = Context::new(globals).and_then(|context| {
        let outcome = command.run(&context);
        context.finish();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&error, json);
            ExitCode::FAILURE
        }
    }
}

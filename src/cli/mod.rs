//! The command line: parse, call one op, print. Beside `commands/` is what several commands share.

mod commands;
mod context;
mod documents;
mod exchange;
mod filter;
mod help;
mod listing;
mod logging;
mod open_work;
mod output;
mod progress;
#[cfg(test)]
mod quoted_commands;
#[cfg(test)]
mod reference;
mod terminal;
mod welcome;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::commands::Command;
pub use self::context::Context;
use crate::caller::Caller;
use crate::{clients, os};

/// Durable, auditable memory for coding agents, kept on a git branch
#[derive(Parser)]
#[command(name = "atwz", version, max_term_width = 80)]
#[command(
    after_help = "With no command, it says where things stand.\n`atwz help COMMAND` has the details and an example."
)]
struct Cli {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: Option<Command>,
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

/// The whole grammar, for completions and for tests of what the docs and skills quote.
pub fn command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    help::grouped(command)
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
    os::prepare();
    // Hooks run on every tool call, and exit 2 would block the agent: they never meet the parser.
    let mut words = env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook") && !words.any(|word| word == "-h" || word == "--help")
    {
        return commands::hook::hook();
    }
    if env::args_os().len() == 1
        && let Some(status) = commands::hook::unannounced()
    {
        return status;
    }
    commands::completions::answer_shell();
    let Cli { globals, command } = parse();
    if !matches!(command, Some(Command::Hook(_))) {
        logging::to_stderr();
    }
    output::introduce(globals.agent.as_deref(), <Command as clap::Subcommand>::has_subcommand);
    let json = globals.json;
    let outcome = Caller::new(&globals.dir.unwrap_or_else(|| ".".into()), globals.agent, clients::ALL)
        .and_then(|caller| {
            let context = Context::new(caller.in_environment().with_progress(progress::reporter()), json);
            let outcome =
                command.map_or_else(|| welcome::run(&context), |command| commands::run(command, &context));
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

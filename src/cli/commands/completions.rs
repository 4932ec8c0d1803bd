//! Shell completion. The shell asks this program at each Tab, so it knows the agents of the moment.

use std::env;
use std::path::Path;

use anyhow::{Context as _, Result};
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::env::Shells;
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use serde_json::json;

use crate::caller::Caller;
use crate::cli::{self, Context};
use crate::{clients, teams};

/// Set by the script when it asks for completions.
const ASKING: &str = "ATWZ_COMPLETE";

/// Print the script that completes commands and names in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(atwz completions bash)")]
pub struct Args {
    #[arg(value_parser = PossibleValuesParser::new(Shells::builtins().names()))]
    shell: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (shells, mut script) = (Shells::builtins(), Vec::new());
    let shell = shells.completer(&args.shell).context("no such shell")?;
    shell.write_registration(ASKING, "atwz", "atwz", "atwz", &mut script)?;
    let script = String::from_utf8(script)?;
    context.print(&json!({ "script": script }), |page| page.line(script.trim_end()))
}

/// If a shell is asking, answers it and exits.
pub fn answer_shell() {
    if env::var_os(ASKING).is_some() {
        CompleteEnv::with_factory(|| with_names(cli::command())).var(ASKING).complete();
    }
}

fn with_names(command: Command) -> Command {
    // These make an agent, so the names that exist are just the ones that will not do.
    let names_are_new = ["onboard", "add"].contains(&command.get_name());
    let offer = |arg: Arg| {
        let value = arg
            .get_value_names()
            .and_then(<[_]>::first)
            .map_or_else(|| arg.get_id().as_str().to_uppercase(), ToString::to_string);
        let takes = |kinds: &[&str]| value.split('|').any(|kind| kinds.contains(&kind));
        let agents = takes(&["AGENT", "OLD"])
            || (takes(&["NAME"]) && !names_are_new)
            || matches!(arg.get_long(), Some("to" | "cc") if !takes(&["WHEN", "DIR"]));
        let teams = takes(&["TEAM"]) && arg.get_action().takes_values();
        if agents || teams {
            arg.add(ArgValueCandidates::new(move || names(agents, teams).unwrap_or_default()))
        } else {
            arg
        }
    };
    command.mut_args(offer).mut_subcommands(with_names)
}

fn names(agents: bool, teams: bool) -> Result<Vec<CompletionCandidate>> {
    let (all_agents, all_teams) = teams::names(&Caller::new(Path::new("."), None, clients::ALL)?)?;
    let teams = all_teams.into_iter().filter(|_| teams).map(|team| team.to_string());
    Ok(all_agents.into_iter().filter(|_| agents).chain(teams).map(CompletionCandidate::new).collect())
}

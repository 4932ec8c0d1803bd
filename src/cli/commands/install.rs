use std::env;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::listing;
use crate::clients::claude::install::{self, OnPath, Project, Scope, Survey};

/// Set Claude Code up: hooks, skills, subagents, permissions and Agent Teams
///
/// Starts a zone if there is none. Your own settings, hooks and skills stay as they are. Run it
/// again to upgrade.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz install --dry-run\n  atwz install --local")]
pub struct Args {
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Install for this clone only, in files that git does not see
    #[arg(long)]
    local: bool,
    /// Also retire the hooks and skills of the original Agent Team Work Zone
    #[arg(long)]
    switch: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let scope = if args.local { Scope::Local } else { Scope::Shared };
    // Planning first refuses a bad settings file before a zone is started.
    let project = Project::find(context.dir())?;
    let mut plan = install::install(&project, scope, args.switch)?;
    let survey = Survey::of(&project)?;
    let mut started = None;
    if !args.dry_run {
        started = Some(context.started_zone()?.1);
        let project = Project::find(context.dir())?;
        let _lock = project.lock();
        plan = install::install(&project, scope, args.switch)?;
        plan.apply(&project)?;
    }

    if survey.original_hooks && !args.switch {
        let local = if args.local { " --local" } else { "" };
        plan.notes
            .push(format!("the original's hooks still run; retire them with `atwz install --switch{local}`"));
    }
    if survey.hooks_disabled {
        plan.notes.push("the settings have \"disableAllHooks\": true, so the hooks do nothing".into());
    }
    plan.notes.extend(OnPath::find(&env::var_os("PATH").unwrap_or_default()).problem());
    if let Some(command) = started.as_ref().and_then(|started| started.untrack.as_ref()) {
        plan.notes.push(format!("your code branch still tracks the zone; untrack it: {command}"));
    }

    let next = if started.is_some_and(|started| started.created && started.adopted == 0) {
        "Next: start `claude` in the project's root and type /quickstart."
    } else {
        "Next: start `claude` in the project's root; /reactivate-team brings a team back."
    };
    listing::print(context, &plan, args.dry_run, "Already installed.", &format!("Installed. {next}"))
}

use std::io::{self, IsTerminal, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, process};

use anyhow::{Result, anyhow};
use chrono::Utc;

use crate::cli::Context;
use crate::clients::claude::errors;
use crate::clients::claude::hook::{self, Answer, Hook, Payload, Surroundings};
use crate::ops::binding::client_pid;
use crate::ops::caller::{clock, variable};
use crate::ops::pack::pack_if_due;
use crate::store::Location;
use crate::zone::Zone;

/// The status with which a hook blocks on purpose.
const BLOCK: u8 = 2;

/// Answer a Claude Code hook, whose event is on standard input
///
/// `atwz install` registers this command. It never fails: `atwz doctor` shows what went wrong.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz hook < event.json")]
pub struct Args {}

/// Reached only when a global option comes first.
pub fn run(_: Args, context: &Context) -> Result<()> {
    process::exit(respond(Some(context.dir()), None).into())
}

/// `atwz hook`, without the argument parser.
pub fn hook() -> ExitCode {
    let unknown = env::args_os().skip(2).find(|argument| argument != "--json");
    respond(None, unknown.map(|argument| argument.to_string_lossy().into_owned())).into()
}

fn respond(dir: Option<&Path>, unknown_argument: Option<String>) -> u8 {
    if io::stdin().is_terminal() {
        crate::cli::output::note("`atwz hook` is for Claude Code to call; `atwz install` sets that up");
        return 0;
    }
    let payload = Payload::read(io::stdin().lock());
    if unknown_argument.is_none() && payload.as_ref().is_ok_and(hook::is_irrelevant) {
        return 0;
    }
    let Some(location) = locate(dir, payload.as_ref().ok()).filter(Zone::is_enabled) else {
        return 0;
    };
    let now = clock().unwrap_or_else(|_| Utc::now().fixed_offset());
    if let Some(argument) = unknown_argument {
        errors::log(&location, now, "hook", &anyhow!("unknown argument {argument:?}"));
    }
    let payload = match payload {
        Ok(payload) => payload,
        Err(error) => {
            errors::log(&location, now, "hook", &error);
            return 0;
        }
    };

    let surroundings = Surroundings {
        now,
        pid: client_pid(),
        tmux_pane: variable("TMUX_PANE"),
        headless: variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry == "sdk-cli"),
    };
    let hook = Hook::new(&payload, &location, &surroundings);
    let answer = panic::catch_unwind(AssertUnwindSafe(|| hook.answer()))
        .unwrap_or_else(|_| Err(anyhow!("atwz crashed, which is a bug")))
        .unwrap_or_else(|error| {
            errors::log(&location, now, &payload.hook_event_name, &error);
            Answer::Nothing
        });
    if hook.opened_store() {
        pack_if_due(&location);
    }

    // If the client has stopped listening, nobody is left to tell.
    if let Some(json) = answer.json(&payload.hook_event_name) {
        let _ = io::stdout().write_all(format!("{json}\n").as_bytes());
    }
    if let Answer::Block(reason) = answer {
        let _ = writeln!(io::stderr(), "{reason}");
        return BLOCK;
    }
    0
}

/// The session's project comes before its current folder, which may be in a submodule or outside.
fn locate(dir: Option<&Path>, payload: Option<&Payload>) -> Option<Location> {
    let project = variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let cwd =
        payload.and_then(|payload| payload.cwd.as_deref()).filter(|cwd| project.is_none() && cwd.is_dir());
    Location::find(dir.or(project.as_deref()).or(cwd).unwrap_or(Path::new(".")))
}

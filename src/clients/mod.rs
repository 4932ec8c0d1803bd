//! One folder for each agent client. It translates, and decides nothing.

mod claude;
mod codex;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gemini;
pub mod install;
mod jsonl;
mod opencode;
mod patch;
pub mod plugin;
mod runner;
mod steps;

use anyhow::Result;

use self::install::Installer;
use crate::recorder;
use crate::recorder::client::{Client, Clients};
use crate::zone::Zone;

pub const ALL: Clients = Clients(&[&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::OpenCode]);

/// In the order of [`ALL`].
pub const INSTALLERS: [&dyn Installer; 4] =
    [&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::OpenCode];

pub fn installer(client: &dyn Client) -> &'static dyn Installer {
    INSTALLERS.into_iter().find(|installer| installer.name() == client.name()).unwrap_or(INSTALLERS[0])
}

/// Why a plain session that starts in this worktree would not be recorded, and what mends that.
pub fn why_not_recording(zone: &Zone) -> Result<Option<String>> {
    let location = zone.store().location();
    let has_hooks = || {
        let tops = [location.worktree(), location.project_root()];
        INSTALLERS.iter().any(|client| tops.iter().any(|top| client.has_hooks_in(top)))
    };
    let cause = match (Zone::is_enabled(location), Zone::records_every_session(location)) {
        (true, true) if has_hooks() => return recorder::why_off(zone),
        (true, true) => "no client has atwz's hooks here any more",
        _ if has_hooks() => "this clone has not turned recording on",
        _ => "no client has atwz's hooks here",
    };
    Ok(Some(format!("nothing is recorded, because {cause}; run `atwz install`")))
}

//! One folder for each agent client. It translates, and decides nothing.

pub mod claude;
mod codex;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gemini;
mod heard;
pub mod install;
mod opencode;
pub mod plugin;

use self::install::{Installer, Project};
use crate::session::{Client, Clients};
use crate::store::Location;

pub const ALL: Clients = Clients(&[&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::OpenCode]);

/// In the order of [`ALL`].
pub const INSTALLERS: [&dyn Installer; 4] =
    [&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::OpenCode];

pub fn installer(client: &dyn Client) -> &'static dyn Installer {
    INSTALLERS.into_iter().find(|installer| installer.name() == client.name()).unwrap_or(INSTALLERS[0])
}

/// What to do about a session that runs no hooks, in a project that is meant to have them.
pub fn why_unhooked(client: &dyn Client, location: &Location) -> Option<String> {
    if client.has_hooks_in(location.worktree()) {
        return Some(format!("start {} in the project's root", client.title()));
    }
    installer(client)
        .is_wanted(&Project::find(location.worktree()).ok()?)
        .then(|| "run `atwz install`, and start the client again".into())
}

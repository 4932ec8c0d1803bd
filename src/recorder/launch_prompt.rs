//! The prompt that `reactivate --launch` gives a client, by which a hook knows whose work the session takes up.
//!
//! It travels in the prompt since a client's hooks may run in a daemon, with another terminal's environment.

use std::fmt;

const AS_AGENT: &str = "atwz: carry on as ";
const WITH_SESSION: &str = "atwz: carry on with session ";
const ATTACHED: &str = ". Your brief is attached; if it is not, run ";

const RESUMED: &str = "atwz: carry on where you stopped in ";
const CHANGES: &str = ". What has changed since is attached.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaunchPrompt<'a> {
    Agent(&'a str),
    Session(&'a str),
    /// The client's own conversation goes on, and is that of this agent or session.
    Resumed(&'a str),
}

impl<'a> LaunchPrompt<'a> {
    pub fn read(prompt: &'a str) -> Option<Self> {
        let prompt = prompt.trim_start_matches(['"', ' ']);
        if let Some((name, _)) = prompt.strip_prefix(RESUMED).and_then(|rest| rest.split_once(CHANGES)) {
            return Some(Self::Resumed(name));
        }
        let (opening, _) = prompt.split_once(ATTACHED)?;
        opening
            .strip_prefix(AS_AGENT)
            .map(Self::Agent)
            .or(opening.strip_prefix(WITH_SESSION).map(Self::Session))
    }
}

impl fmt::Display for LaunchPrompt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(name) => {
                write!(f, "{AS_AGENT}{name}{ATTACHED}`atwz use {name}` and `atwz brief {name}`.")
            }
            Self::Resumed(name) => write!(f, "{RESUMED}{name}{CHANGES}"),
            Self::Session(id) => write!(f, "{WITH_SESSION}{id}{ATTACHED}`atwz reactivate {id}`."),
        }
    }
}

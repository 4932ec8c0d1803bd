//! The prompt that `reactivate --launch` gives a client, by which a hook knows whose work the session takes up.
//!
//! It travels in the prompt since a client's hooks may run in a daemon, with another terminal's environment.

use std::fmt;

const AS_AGENT: &str = "atwz: carry on as ";
const WITH_SESSION: &str = "atwz: carry on with session ";
const ATTACHED: &str = ". Your brief is attached; if it is not, run ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Summons<'a> {
    Agent(&'a str),
    Session(&'a str),
}

impl<'a> Summons<'a> {
    pub fn read(prompt: &'a str) -> Option<Self> {
        let (opening, _) = prompt.trim_start_matches(['"', ' ']).split_once(ATTACHED)?;
        opening
            .strip_prefix(AS_AGENT)
            .map(Self::Agent)
            .or(opening.strip_prefix(WITH_SESSION).map(Self::Session))
    }
}

impl fmt::Display for Summons<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(name) => {
                write!(f, "{AS_AGENT}{name}{ATTACHED}`atwz use {name}` and `atwz brief {name}`.")
            }
            Self::Session(id) => write!(f, "{WITH_SESSION}{id}{ATTACHED}`atwz reactivate {id}`."),
        }
    }
}

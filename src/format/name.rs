//! Names of agents and teams, which are also folder names.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::text;
use crate::error::refuse;

const LONGEST: usize = 64;

/// Words that address someone else, in a document or on the command line.
const RESERVED: [&str; 5] = ["user", "all", "tbd", "lead", "team-lead"];

/// One path segment that is safe in a shell command, a commit trailer and an address list.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Name(String);

impl Name {
    pub fn parse(name: &str) -> Result<Self> {
        match fault(name) {
            None => Ok(Self(name.to_owned())),
            Some(fault) => Err(refuse(
                format!("{name:?} cannot be a name: {fault}"),
                "use letters, digits, `-` and `_`, as in shop-api",
            )),
        }
    }

    /// The name that a folder gives its workstation, if it can be one.
    pub fn of_folder(folder: &str) -> Option<Self> {
        fault(folder).is_none().then(|| Self(folder.to_owned()))
    }

    /// The name of a person's folder: the words of their git name, or else of their email, joined by `-`.
    pub fn of_person(identity: &str) -> Self {
        let (name, email) = identity.split_once('<').unwrap_or((identity, ""));
        let slug = |words: &str| {
            let words: Vec<&str> =
                words.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
            Self::of_folder(&text::fold(&words.join("-")).chars().take(LONGEST).collect::<String>())
        };
        slug(name).or_else(|| slug(email)).unwrap_or_else(|| Self("user".into()))
    }

    /// This name with an ending that the program made, shortened if need be.
    pub(super) fn with_ending(&self, ending: &str) -> Self {
        let start: String = self.0.chars().take(LONGEST - ending.len()).collect();
        Self(format!("{}{ending}", start.trim_end_matches('.')))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `other` is this name, in any letter case.
    pub fn matches(&self, other: &str) -> bool {
        text::fold(&self.0) == text::fold(other)
    }

    /// Whether the word already means someone else, so that no new agent may take it.
    pub fn is_reserved(&self) -> bool {
        RESERVED.iter().any(|word| self.0.eq_ignore_ascii_case(word))
    }
}

fn fault(name: &str) -> Option<String> {
    let allowed = |c: char| match c {
        '-' | '_' | '.' => true,
        _ if c.is_ascii() => c.is_ascii_alphanumeric(),
        _ => c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c),
    };
    if name.is_empty() {
        Some("it is empty".into())
    } else if name.contains("..") {
        Some("it contains `..`".into())
    } else if name.contains(['/', '\\']) {
        Some("it contains a slash".into())
    } else if let Some(c) = name.chars().find(|&c| !allowed(c)) {
        Some(format!("it contains {c:?}"))
    } else if name.starts_with(['.', '-']) || name.ends_with('.') {
        Some("it starts with `.` or `-`, or ends with `.`".into())
    } else if name.chars().count() > LONGEST {
        Some(format!("it is longer than {LONGEST} characters"))
    } else {
        None
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

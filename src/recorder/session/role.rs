//! Whether a conversation is a teammate's, and how sure that is.

use serde::{Deserialize, Serialize};

/// A client starts a teammate's hooks before it writes the transcript that says who it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub enum SessionRole {
    #[default]
    Unknown,
    /// It seems to be the teammate with this name.
    Presumed(String),
    /// A lead, a solo agent or a plain session.
    Main,
    Teammate(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    teammate: Option<String>,
    confirmed: bool,
}

impl SessionRole {
    pub fn new(teammate: Option<String>, is_confirmed: bool) -> Self {
        match (teammate, is_confirmed) {
            (None, false) => Self::Unknown,
            (Some(name), false) => Self::Presumed(name),
            (None, true) => Self::Main,
            (Some(name), true) => Self::Teammate(name),
        }
    }

    pub fn teammate_name(&self) -> Option<&str> {
        match self {
            Self::Presumed(name) | Self::Teammate(name) => Some(name),
            Self::Unknown | Self::Main => None,
        }
    }

    /// Whether its transcript has shown that it is a teammate, or that it is not.
    pub fn is_confirmed(&self) -> bool {
        matches!(self, Self::Main | Self::Teammate(_))
    }
}

impl From<Stored> for SessionRole {
    fn from(stored: Stored) -> Self {
        Self::new(stored.teammate, stored.confirmed)
    }
}

impl From<SessionRole> for Stored {
    fn from(role: SessionRole) -> Self {
        Self { teammate: role.teammate_name().map(str::to_owned), confirmed: role.is_confirmed() }
    }
}

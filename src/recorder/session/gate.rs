//! What the idle gate remembers of a session.

use chrono::SubsecRound;
use serde::{Deserialize, Serialize};

use crate::format::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub work: Option<LastWork>,
    pub facts: Option<CheckpointFacts>,
    /// When the first work after the last checkpoint was done, by the clock as it is now.
    pub began: Option<Time>,
    pub asked: Option<Time>,
    pub nudge: Option<CheckpointReminder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastWork {
    pub at: Time,
    /// The checksum of the stamp that it followed, which orders it within one second.
    pub stamp: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckpointFacts {
    /// The time of the last checkpoint, and the checksum of its stamp.
    pub saved: Option<(Time, u32)>,
    /// That time or, with no checkpoint, when the agent joined.
    pub since: Time,
    pub minutes: u32,
    /// The checksums of the working copy's stamp and settings when the branch was read.
    pub files: [Option<u32>; 2],
}

/// A request for a checkpoint that a teammate has yet to answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckpointReminder {
    pub transcript_length: u64,
    pub stamp: Option<u32>,
}

impl Gate {
    /// Work that a transcript shows, which no hook may have seen.
    pub fn note_recorded_work(&mut self, at: Option<Time>) {
        if let Some(at) = at.filter(|at| self.work.is_none_or(|work| work.at < at.trunc_subsecs(0))) {
            self.work =
                Some(LastWork { at: at.trunc_subsecs(0), stamp: self.work.and_then(|work| work.stamp) });
        }
    }
}

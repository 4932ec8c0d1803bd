//! Numbering a journal's steps and turns, so that a rewind can take back all that came of a turn.

use serde::{Deserialize, Serialize};

use crate::format::journal::{Line, Verb};

/// How far back a rewind can reach.
const MOST_TURNS: usize = 200;

/// When a step was taken.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Moment {
    /// The order of its entry.
    pub order: i64,
    /// Counts the steps of the whole line of work.
    pub step: u64,
    /// The `step` that its turn began with.
    pub turn: u64,
}

/// Draws the turns as [`turns`](crate::format::journal::turns) does, but holds only the latest.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StepClock {
    step: u64,
    /// The turns that stand, each with a checksum of its session's id and whether a request began it.
    turns: Vec<(u64, u32, bool)>,
}

impl StepClock {
    /// The moment of the next step. A note that an agent wrote has no `line`.
    pub fn tick(&mut self, order: i64, session: &str, line: Option<&Line>) -> Moment {
        self.step += 1;
        let (step, session) = (self.step, crc32fast::hash(session.as_bytes()));
        let is_request = line.is_some_and(|line| line.verb == Verb::User);
        let current = self.turns.iter().rfind(|(_, known, _)| *known == session || line.is_none());
        if !is_request && let Some(&(turn, ..)) = current {
            return Moment { order, step, turn };
        }
        if self.turns.len() == MOST_TURNS {
            self.turns.remove(0);
        }
        self.turns.push((step, session, is_request));
        Moment { order, step, turn: step }
    }

    /// Takes back the session's last `requests`, and returns their turns.
    pub fn rewind(&mut self, session: &str, requests: usize) -> WithdrawnTurns {
        let session = crc32fast::hash(session.as_bytes());
        let own = self.turns.iter().rev().filter(|(_, known, is_request)| *known == session && *is_request);
        let withdrawn: Vec<u64> = own.take(requests).map(|(turn, ..)| *turn).collect();
        self.turns.retain(|(turn, ..)| !withdrawn.contains(turn));
        WithdrawnTurns(withdrawn)
    }

    /// The turn that began last, of those that stand.
    pub fn last_turn(&self) -> u64 {
        self.turns.last().map_or(0, |(turn, ..)| *turn)
    }
}

pub struct WithdrawnTurns(Vec<u64>);

impl WithdrawnTurns {
    pub fn has(&self, moment: Moment) -> bool {
        self.0.contains(&moment.turn)
    }
}

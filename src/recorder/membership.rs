//! Which line of work a session's next steps go to, and what its card must say for that.

use anyhow::Result;

use crate::format::journal::Card;
use crate::work::{LineOfWork, Work};

#[derive(Default)]
pub struct Membership {
    /// The line of the agent that the session is bound to.
    pub agent: Option<LineOfWork>,
    /// The line that it has asked to join, until its card says so.
    pub joins: Option<String>,
    /// The line that `/clear` left behind. The session goes on with it only to carry out its plan.
    pub cleared: Option<String>,
}

/// What becomes of a session's card.
pub enum Placement {
    /// It stays in its folder, with this card.
    Stays(Card),
    /// What it did so far belongs to another line, so it goes on in a new folder, with this card.
    Moves(Card),
}

impl Membership {
    /// `card` is the session's so far, or a new one if `is_new`.
    pub fn place(&self, work: &Work, mut card: Card, is_new: bool) -> Result<Placement> {
        let mut current = work.line(&card.id)?;
        let mut moves = false;
        if let Some(joined) =
            self.joins.as_deref().map(|id| work.line(id)).transpose()?.filter(|it| *it != current)
        {
            // A session that is alone in its line takes its steps along.
            let is_alone =
                card.joined().is_none() && card.becomes.is_none() && work.sessions(&current)?.len() <= 1;
            moves = !is_new && !is_alone;
            card = Card { line: Some(joined.id().into()), ..if moves { Card::default() } else { card } };
            current = joined;
        }
        if let Some(agent) = self.agent.as_ref().filter(|agent| !agent.has_id(current.id())) {
            if current.is_an_agents() || (is_new && card.line.is_none()) {
                moves = !is_new;
                card = Card { line: Some(agent.id().into()), ..if moves { Card::default() } else { card } };
            } else {
                card.becomes = Some(agent.id().into());
            }
        }
        Ok(if moves { Placement::Moves(card) } else { Placement::Stays(card) })
    }

    /// The order that the session's next entry must come after, whatever the clocks say.
    pub fn floor(&self, work: &Work) -> Result<i64> {
        let joined = self.joins.as_deref().map(|id| work.line(id)).transpose()?;
        self.agent.iter().chain(&joined).try_fold(0, |floor, line| Ok(work.last_order(line)?.max(floor)))
    }
}

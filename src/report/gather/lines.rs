//! The lines of work that were at work in the period, with as much of their conversations as a page can hold.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::Source;
use crate::audit::lines::conversation::NamedTurn;
use crate::audit::lines::recap::Recap;
use crate::format::journal::{Line, Verb};
use crate::format::{Time, text};
use crate::report::LineRow;
use crate::work::{RecordedSession, Sources};

/// The bytes of whole turns on a page, and of one line's. With more, a browser is slow to open it.
const PAGE_BYTES: usize = 3_000_000;
const LINE_BYTES: usize = 500_000;
/// The bytes of the requests that stand for the turns beyond that, and the characters of each.
const REQUEST_BYTES: usize = 1_500_000;
const LONGEST_REQUEST: usize = 300;
/// What a step costs besides its text.
const STEP_BYTES: usize = 120;

/// The bytes that a page still has.
struct Room {
    turns: usize,
    requests: usize,
}

impl Source<'_> {
    /// The last at work first, which is also who gets the room first.
    pub(super) fn lines(&self, since: Time) -> Result<Vec<LineRow>> {
        let (mut recaps, mut cut_turns, mut room) =
            (Vec::new(), Vec::new(), Room { turns: PAGE_BYTES, requests: REQUEST_BYTES });
        self.lines.each_recap(since, |mut recap| {
            cut_turns.push(room.fit(&mut recap.turns));
            recaps.push(recap);
            true
        })?;
        // The index knows who wrote a commit from the record too.
        if self.sources == Sources::All {
            self.history.add_commits(&mut recaps, since, self.end)?;
        }
        let rows = recaps.into_iter().zip(cut_turns).map(|(recap, cut)| self.row(recap, cut, since));
        let mut rows: Vec<LineRow> = rows.collect::<Result<_>>()?;
        rows.sort_by_key(|row| Reverse(row.recap.last));
        Ok(rows)
    }

    fn row(&self, mut recap: Recap, cut_turns: usize, since: Time) -> Result<LineRow> {
        let work = self.lines.work;
        let began = recap.outline.as_ref().map(|outline| outline.first.card.started);
        let began_earlier = began.filter(|began| *began < since);
        if recap.plan.is_none() && began_earlier.is_some() && !recap.line.is_an_agents() {
            recap.plan = work.digest(&recap.line)?.plan.map(|plan| plan.text);
        }
        let mut is_private = recap.outline.as_ref().is_some_and(|outline| has_private_steps(&outline.first));
        for session in BTreeSet::from_iter(recap.turns.iter().map(|it| &it.turn.session)) {
            is_private |= work.session(session)?.is_some_and(|session| has_private_steps(&session));
        }
        let agent = recap.line.agent.as_ref().map(|agent| self.names.of(agent)).transpose()?;
        let person = recap.turns.last().map(|turn| turn.person.clone()).unwrap_or_default();
        (recap.first, recap.last) = ((self.local)(recap.first), (self.local)(recap.last));
        recap.turns.iter_mut().for_each(|it| it.turn.at = (self.local)(it.turn.at));
        Ok(LineRow {
            lane: agent.or(recap.agent.clone()).unwrap_or(person),
            began_earlier: began_earlier.map(self.local),
            is_private,
            cut_turns,
            recap,
        })
    }
}

/// Whether the record has something of the session that the branch may lack.
fn has_private_steps(session: &RecordedSession) -> bool {
    let shared = session.shared.as_ref().and_then(|folder| folder.pages);
    session.private.as_ref().is_some_and(|folder| folder.pages != shared)
}

impl Room {
    /// Cuts the earliest turns until the rest fit, and says how many it cut. Each keeps the start of
    /// its request, while there is room for that.
    fn fit(&mut self, turns: &mut [NamedTurn]) -> usize {
        let size = |steps: &[Line]| steps.iter().map(|step| step.text.len() + STEP_BYTES).sum::<usize>();
        let (mut used, mut cut) = (0, turns.len());
        while cut > 0 && used + size(&turns[cut - 1].turn.lines) <= LINE_BYTES.min(self.turns) {
            cut -= 1;
            used += size(&turns[cut].turn.lines);
        }
        self.turns -= used;
        for NamedTurn { turn, .. } in turns[..cut].iter_mut().rev() {
            let request =
                turn.request().map(|it| Line::new(Verb::User, text::cut(&it.text, LONGEST_REQUEST)));
            turn.lines = Vec::from_iter(request);
            match self.requests.checked_sub(size(&turn.lines)) {
                Some(left) => self.requests = left,
                None => turn.lines.clear(),
            }
        }
        cut
    }
}

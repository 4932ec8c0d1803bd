//! A journal as a conversation: each request, with the steps that came of it.

use super::{Entry, Line, Verb};
use crate::format::Time;

/// A request of the user and all that followed it in the same session, up to the next request.
///
/// Steps that no request came before, such as a teammate's, make a turn without one.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// The time of the entry that it began in.
    pub at: Time,
    pub session: String,
    pub branch: Option<String>,
    pub lines: Vec<Line>,
    /// Whether the user rewound the conversation to before it.
    pub withdrawn: bool,
}

impl Turn {
    pub fn request(&self) -> Option<&Line> {
        self.lines.first().filter(|line| line.verb == Verb::User)
    }
}

/// The turns of these entries, in the order in which they began.
pub fn turns<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    for entry in entries {
        let mark = entry.mark();
        for line in entry.lines() {
            let mut standing =
                turns.iter_mut().rev().filter(|turn| turn.session == mark.session && !turn.withdrawn);
            if let Some(requests) = line.rewound_requests() {
                standing
                    .filter(|turn| turn.request().is_some())
                    .take(requests)
                    .for_each(|turn| turn.withdrawn = true);
            } else if line.verb != Verb::User
                && let Some(turn) = standing.next()
            {
                turn.lines.push(line);
            } else {
                let (session, branch) = (mark.session.clone(), mark.branch.clone());
                turns.push(Turn { at: entry.at, session, branch, lines: vec![line], withdrawn: false });
            }
        }
    }
    turns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewind_withdraws_the_last_requests_that_still_stand() {
        let user = |text| Line::new(Verb::User, text);
        let lines =
            [user("a"), user("b"), user("c"), Line::rewound(1), user("d"), Line::rewound(2), user("e")];
        let turns = turns([&Entry::of_lines(Time::default(), "turn ended", &lines)]);
        let standing: Vec<_> =
            turns.iter().filter(|turn| !turn.withdrawn).filter_map(Turn::request).collect();
        assert_eq!(standing, [&user("a"), &user("e")]);
    }
}

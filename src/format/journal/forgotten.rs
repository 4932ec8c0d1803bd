//! `forgotten.txt`: what no transcript and no other machine may bring back.
//!
//! The record's can name all four kinds of thing. The branch's names only sessions, and in format 2 a time.

use std::collections::BTreeSet;

use super::Entry;
use crate::format::{PathKind, SessionDir, TextHash, Time, ZonePath, text, time};

#[derive(Clone, Default, PartialEq)]
pub struct Forgotten {
    /// All that happened before this.
    pub before: Option<Time>,
    /// The digests of the ids of whole sessions.
    sessions: BTreeSet<String>,
    /// Stretches of sessions: the digest of the folder's name, and the first and the last order.
    stretches: BTreeSet<(String, i64, i64)>,
    pub texts: BTreeSet<TextHash>,
}

impl Forgotten {
    pub fn path() -> ZonePath {
        ZonePath::root().join(PathKind::FORGOTTEN)
    }

    /// The lines may come in any order, so two versions merge by being read one after the other.
    pub fn parse(file: &str) -> Self {
        let values = |key| file.lines().filter_map(move |line| line.strip_prefix(key)).map(str::trim);
        let stretch = |value: &str| {
            let mut words = value.split(' ');
            Some((words.next()?.to_owned(), words.next()?.parse().ok()?, words.next()?.parse().ok()?))
        };
        Self {
            before: values("before ").filter_map(time::parse_utc).max(),
            sessions: values("session ").map(str::to_owned).collect(),
            stretches: values("entries ").filter_map(stretch).collect(),
            texts: values("text ").filter_map(TextHash::parse).collect(),
        }
    }

    pub fn with(&self, other: &Self) -> Self {
        Self::parse(&(self.render() + &other.render()))
    }

    pub fn add_session(&mut self, id: &str) {
        self.sessions.insert(text::short_id(&[id]));
    }

    /// `id` may be that of a teammate's conversation, which goes with the session around it.
    pub fn has_session(&self, id: &str) -> bool {
        [id, SessionDir::client_id(id)].iter().any(|id| self.sessions.contains(&text::short_id(&[id])))
    }

    pub fn add_stretch(&mut self, session: &SessionDir, first: i64, last: i64) {
        self.stretches.insert((text::short_id(&[session.id()]), first, last));
    }

    /// Whether some entries of the session were forgotten by their path.
    pub fn has_stretch_of(&self, id: &str) -> bool {
        self.stretches.iter().any(|(digest, ..)| *digest == text::short_id(&[id]))
    }

    pub fn has_entry(&self, session: &SessionDir, entry: &Entry) -> bool {
        let holds_it = |(digest, first, last): &(String, i64, i64)| {
            *digest == text::short_id(&[session.id()]) && (*first..=*last).contains(&entry.order())
        };
        self.before.is_some_and(|before| entry.at < before) || self.stretches.iter().any(holds_it)
    }

    pub fn render(&self) -> String {
        let mut lines = Vec::from_iter(self.before.map(|at| format!("before {}\n", time::stamp(at))));
        lines.extend(self.sessions.iter().map(|digest| format!("session {digest}\n")));
        lines.extend(
            self.stretches.iter().map(|(digest, first, last)| format!("entries {digest} {first} {last}\n")),
        );
        lines.extend(self.texts.iter().map(|hash| format!("text {hash}\n")));
        lines.concat()
    }
}

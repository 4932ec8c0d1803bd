//! `forgotten.txt`: what the recorder must not bring back from a transcript. It holds no trace of any text.

use std::collections::BTreeSet;

use crate::model::{Place, Time, ZonePath, text, time};

#[derive(Default)]
pub struct Forgotten {
    /// No step that happened before this is recorded any more.
    pub before: Option<Time>,
    /// The digests of the ids of sessions that are not recorded any more.
    sessions: BTreeSet<String>,
}

impl Forgotten {
    pub fn path() -> ZonePath {
        ZonePath::root().join(Place::FORGOTTEN)
    }

    /// The lines may come in any order, so two versions merge by being read one after the other.
    pub fn parse(file: &str) -> Self {
        let values = |key| file.lines().filter_map(move |line| line.strip_prefix(key)).map(str::trim);
        let before = values("before ").filter_map(time::parse_utc).max();
        Self { before, sessions: values("session ").map(str::to_owned).collect() }
    }

    pub fn add_session(&mut self, id: &str) {
        self.sessions.insert(text::short_id(&[id]));
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.sessions.contains(&text::short_id(&[id]))
    }

    pub fn render(&self) -> String {
        let before = self.before.map(|at| format!("before {}\n", time::stamp(at)));
        before.into_iter().chain(self.sessions.iter().map(|digest| format!("session {digest}\n"))).collect()
    }
}

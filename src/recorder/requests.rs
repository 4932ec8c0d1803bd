//! The chain of a session's requests, from which rewinds and forks are worked out.
//!
//! Each request links to the one that stood before it. A rewind moves the end of the chain back. The chain
//! of a fork leads into that of its origin. A session's cursor holds the end, and [`SeenSteps`] the links.

use std::collections::HashSet;

use super::client::Rewind;
use super::seen::{self, Request, RequestLinks, SeenSteps, StepKey};

/// The chain as a batch of steps changes it. Nothing is stored until the batch has been dealt with.
pub struct RequestChain {
    session: String,
    /// The last request that stands.
    pub last: Option<StepKey>,
    pub new: RequestLinks,
    /// The new requests that have a row in the batch.
    drafted: HashSet<StepKey>,
    /// Where the client says that the next request goes on from.
    points: Vec<String>,
    /// The session that this one is a fork of, if no request of that session's is known.
    pub named_origin: Option<String>,
    /// Whether a rewind went back into what was inherited.
    pub has_disowned: bool,
}

impl RequestChain {
    pub fn new(session: &str, last: Option<StepKey>) -> Self {
        Self {
            session: session.into(),
            last,
            new: RequestLinks::default(),
            drafted: HashSet::new(),
            points: Vec::new(),
            named_origin: None,
            has_disowned: false,
        }
    }

    /// Adds a request of the session's own, whose step has this id.
    pub fn push(&mut self, key: StepKey, id: &str, is_drafted: bool) {
        let request = Request { session: self.session.clone(), previous: self.last, entry: None };
        self.new.requests.insert(key, request);
        self.drafted.extend(is_drafted.then_some(key));
        self.end_at(key, id);
    }

    /// Passes a request that was seen before. The session inherits another's, until it has one of its own.
    pub fn pass(&mut self, key: StepKey, id: &str, seen: &SeenSteps) {
        let is_anothers = self.get(key, seen).is_some_and(|request| request.session != self.session);
        if is_anothers && !self.has_own_request(seen) {
            self.end_at(key, id);
        }
        self.points.clear();
    }

    fn end_at(&mut self, key: StepKey, id: &str) {
        self.last = Some(key);
        for name in self.points.drain(..).chain([id.to_owned()]) {
            self.new.names.insert(name_in(&self.session, &name), key);
        }
    }

    pub fn fork_from(&mut self, origin: &str, request: Option<&str>, seen: &SeenSteps) {
        if !self.has_own_request(seen) {
            self.last = request.and_then(|id| seen.request_named(name_in(origin, id)));
            self.named_origin = self.last.is_none().then(|| origin.to_owned());
        }
    }

    /// Notes where the next request goes on from, so that a later rewind to there is known for one.
    pub fn note_points(&mut self, rewind: &Rewind) {
        if let Rewind::To(points) = rewind {
            self.points.clone_from(points);
        }
    }

    /// Takes requests off the end of the chain, and returns how many of them the session's journal has.
    pub fn rewind(&mut self, rewind: &Rewind, seen: &SeenSteps) -> usize {
        let Some(withdrawn) = self.withdrawn_by(rewind, seen) else { return 0 };
        let mut in_journal = 0;
        for (key, request) in withdrawn {
            self.last = request.previous;
            if request.session != self.session {
                self.has_disowned = true;
            } else if request.entry.is_some() || self.drafted.contains(&key) {
                in_journal += 1;
            }
        }
        in_journal
    }

    /// The last first. `None` if the rewind names no request that stands.
    fn withdrawn_by(&self, rewind: &Rewind, seen: &SeenSteps) -> Option<Vec<(StepKey, Request)>> {
        let named = |name: &String| {
            let name = name_in(&self.session, name);
            self.new.names.get(&name).copied().or_else(|| seen.request_named(name))
        };
        let (target, is_withdrawn_too) = match rewind {
            Rewind::After(None) => return Some(self.standing(seen).collect()),
            Rewind::After(Some(id)) => (named(id)?, false),
            Rewind::Before(id) => (named(id)?, true),
            Rewind::To(points) => (points.iter().find_map(named)?, true),
        };
        let later = self.standing(seen).position(|(key, _)| key == target)?;
        Some(self.standing(seen).take(later + usize::from(is_withdrawn_too)).collect())
    }

    pub fn has_own_request(&self, seen: &SeenSteps) -> bool {
        self.standing(seen).next().is_some_and(|(_, request)| request.session == self.session)
    }

    pub fn is_fork(&self, seen: &SeenSteps) -> bool {
        self.named_origin.is_some() || self.standing(seen).any(|(_, request)| request.session != self.session)
    }

    /// The folder and the order of the entry that has the last request which the session inherits.
    pub fn last_inherited(&self, seen: &SeenSteps) -> Option<(String, i64)> {
        let inherited = self.standing(seen).filter(|(_, request)| request.session != self.session);
        inherited.filter_map(|(_, request)| request.entry).next()
    }

    /// Notes the entry in which a new request was stored.
    pub fn place(&mut self, key: StepKey, folder: &str, order: i64) {
        if let Some(request) = self.new.requests.get_mut(&key) {
            request.entry = Some((folder.to_owned(), order));
        }
    }

    /// The requests that stand, the last first.
    fn standing<'a>(&'a self, seen: &'a SeenSteps) -> impl Iterator<Item = (StepKey, Request)> + 'a {
        // Reading a transcript again in another order could close a circle.
        let (mut next, mut passed) = (self.last, HashSet::new());
        std::iter::from_fn(move || {
            let key = next.filter(|key| passed.insert(*key))?;
            let request = self.get(key, seen)?;
            next = request.previous;
            Some((key, request))
        })
    }

    fn get(&self, key: StepKey, seen: &SeenSteps) -> Option<Request> {
        self.new.requests.get(&key).cloned().or_else(|| seen.request(key))
    }
}

/// A fork shares ids with its origin, and may put other requests at the same points.
fn name_in(session: &str, name: &str) -> StepKey {
    seen::key(&format!("{session} {name}"))
}

//! A session as a conversation: finding it by what was typed, and opening it at a passage.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Lines, ListedSession};
use crate::format::id::{self, Fit};
use crate::format::journal::{self, Entry, Turn, Verb};
use crate::format::{Actor, SessionDir, Time, time};
use crate::page::who;
use crate::work::{RecordedSession, Work};

/// So many steps lead up to a passage in the middle of a long turn.
const LEAD_IN: usize = 8;

#[derive(Serialize)]
pub struct Conversation {
    #[serde(flatten)]
    pub about: ListedSession,
    pub turns: Vec<NamedTurn>,
    /// How many turns before and after those are left out.
    pub earlier_turns: usize,
    pub later_turns: usize,
    /// How many steps are left out of the first turn, after its request.
    pub earlier_steps: usize,
    /// Whether a passage was asked for, which may lie in a compaction's summary.
    #[serde(skip)]
    pub is_at_passage: bool,
}

/// A turn, and the name of the person whose session it is in.
pub struct NamedTurn {
    pub person: String,
    pub turn: Turn,
}

impl Serialize for NamedTurn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Turn { at, session, branch, lines, withdrawn, .. } = &self.turn;
        let steps = lines
            .iter()
            .map(|it| json!({ "label": it.verb.to_string(), "text": it.text, "outcome": it.outcome }));
        let turn = json!({
            "time": at,
            "session": session,
            "person": self.person,
            "branch": branch,
            "withdrawn": withdrawn,
            "steps": Vec::from_iter(steps),
        });
        turn.serialize(serializer)
    }
}

pub fn named_turns(work: &Work, entries: &[Entry]) -> Result<Vec<NamedTurn>> {
    let (mut named, mut people) = (Vec::new(), HashMap::new());
    for turn in journal::turns(entries) {
        if !people.contains_key(&turn.session) {
            people.insert(turn.session.clone(), person_of(work, &turn.session)?);
        }
        named.push(NamedTurn { person: people[&turn.session].clone(), turn });
    }
    Ok(named)
}

fn person_of(work: &Work, session: &str) -> Result<String> {
    let Some(session) = work.session(session)? else { return Ok(Actor::User.name().to_owned()) };
    let own = || session.card.person.as_deref().map_or(Actor::User.name(), who::name).to_owned();
    Ok(work.other_person_of(&session)?.unwrap_or_else(own))
}

/// The command that opens a session at a time. There is none for what format 1 recorded, which has no card.
pub fn command(work: &Work, session: &str, at: Time) -> Result<Option<String>> {
    if work.session(session)?.is_none() {
        return Ok(None);
    }
    let teammate = &SessionDir::conversation(session)[SessionDir::client_id(session).len()..];
    let name = format!("{}{teammate}", work.abbreviation(session)?);
    Ok(Some(format!("atwz show {} --at {}", shlex::try_quote(&name)?, time::stamp(at))))
}

/// The conversation of the session that `typed` names, from `at` on, in at most `limit` turns.
///
/// It takes in the sessions that carried the same task on. An agent's sessions are shown one by one.
pub fn read(
    lines: &Lines,
    typed: &str,
    at: Option<Time>,
    limit: Option<usize>,
) -> Result<Option<Conversation>> {
    let work = lines.work;
    let folders = folders_named(work, typed.trim(), at)?;
    let Some(named) = folders.last() else { return Ok(None) };
    let Some(outline) = work.outline(&work.line_of(named)?)? else { return Ok(None) };
    let mut sessions = Vec::new();
    for folder in &folders {
        if folder.is_plain() && !folder.is_within_another() {
            sessions.extend(
                work.sessions(&work.line_of(folder)?)?.into_iter().filter(|it| !it.is_within_another()),
            );
        } else {
            sessions.push(folder.clone());
        }
    }
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    for session in sessions.iter().filter(|session| seen.insert(session.card.id.clone())) {
        entries.extend(work.entries_of(session)?);
    }
    entries.sort_by_cached_key(Entry::order);

    let mut about = lines.listed(&outline, sessions.iter().max_by_key(|it| it.card.last).unwrap_or(named))?;
    about.card.started = sessions.iter().map(|it| it.card.started).min().unwrap_or(about.card.started);
    about.card.tokens = sessions.iter().map(|it| it.card.tokens).fold(0, u64::saturating_add);
    about.sessions = sessions.len();
    if outline.line.is_an_agents() {
        (about.name, about.card.title) =
            (work.abbreviation(&named.card.id)?.to_owned(), named.card.title.clone());
    }

    let mut turns = named_turns(work, &entries)?;
    let (earlier_turns, steps_before) = at.map_or((0, 0), |at| passage(&entries, &named.card.id, at));
    turns.drain(..earlier_turns.min(turns.len()));
    let earlier_steps = steps_before.saturating_sub(1 + LEAD_IN);
    if let Some(first) = turns.first_mut().filter(|_| earlier_steps > 0) {
        first.turn.lines.drain(1..=earlier_steps);
    }
    let later_turns = turns.len().saturating_sub(limit.unwrap_or(usize::MAX));
    turns.truncate(turns.len() - later_turns);
    Ok(Some(Conversation {
        about,
        turns,
        earlier_turns,
        later_turns,
        earlier_steps,
        is_at_passage: at.is_some(),
    }))
}

/// The folders of one conversation, oldest first. `typed` is the start of a session's id and, for a
/// teammate within that session, a dot and the start of its own. A time tells apart several that fit.
fn folders_named(work: &Work, typed: &str, at: Option<Time>) -> Result<Vec<RecordedSession>> {
    let start = SessionDir::client_id(typed);
    let mut folders = work.folders_starting_with(start)?;
    let rest = |id: &str| id[SessionDir::client_id(id).len()..].to_owned();
    folders.retain(|folder| rest(&folder.card.id).starts_with(&typed[start.len()..]));
    let mut candidates = folders.clone();
    if let Some(at) = at.map(|at| at.timestamp()).filter(|_| folders.len() > 1) {
        let was_at_work = |it: &RecordedSession| {
            (it.card.started.timestamp()..=it.card.last.timestamp()).contains(&at)
                && work
                    .entries_of(it)
                    .is_ok_and(|entries| entries.iter().any(|entry| entry.at.timestamp() == at))
        };
        if candidates.iter().any(was_at_work) {
            candidates.retain(was_at_work);
        }
    }
    let client_id = |it: &RecordedSession| SessionDir::client_id(&it.card.id).to_owned();
    let fit = |it: &RecordedSession| -> Option<Fit> { id::fit(&client_id(it), start) };
    let Some(meant) = id::pick(candidates, ("session", typed), fit, client_id)? else {
        return Ok(Vec::new());
    };
    folders.retain(|folder| {
        SessionDir::conversation(&folder.card.id) == SessionDir::conversation(&meant.card.id)
    });
    Ok(folders)
}

/// Where the session's first entry from `at` on begins, or else its last: the number of turns before
/// that, and of the steps that its own turn had taken by then.
fn passage(entries: &[Entry], session: &str, at: Time) -> (usize, usize) {
    let is_own = |entry: &Entry| entry.mark().is_of(SessionDir::conversation(session));
    let is_due = |entry: &Entry| entry.at.timestamp() >= at.timestamp();
    let exact = entries.iter().position(|entry| entry.at.timestamp() == at.timestamp() && is_own(entry));
    let Some(place) = exact.or_else(|| entries.iter().position(is_due)).or(entries.len().checked_sub(1))
    else {
        return (0, 0);
    };
    let (before, entry) = (journal::turns(&entries[..place]), &entries[place]);
    let goes_on = entry.lines().next().is_some_and(|line| !matches!(line.verb, Verb::User | Verb::Rewound));
    let session = entry.mark().session;
    match before.iter().rposition(|turn| turn.session == session && !turn.withdrawn) {
        Some(turn) if goes_on => (turn, before[turn].lines.len()),
        _ => (before.len(), 0),
    }
}

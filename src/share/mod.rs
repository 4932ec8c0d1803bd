//! Choosing which sessions others may read.

pub mod copy;
pub mod upgrade;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use crate::audit::{Confidence, History};
use crate::caller::Caller;
use crate::error::{ErrorKind, refuse};
use crate::forget::{Left, Progress};
use crate::format::journal::{Card, Entry};
use crate::format::{Actor, Agent, SessionDir};
use crate::recovery;
use crate::work::{RecordedSession, Work};
use crate::zone::{Zone, sharing};

pub enum Choice {
    /// A session, or a range of the code's commits.
    Named {
        name: String,
        whole_line: bool,
    },
    All,
}

#[derive(Serialize)]
pub struct Shared {
    /// Whether it was done, and not only shown.
    pub done: bool,
    pub sessions: Vec<SharedSession>,
    /// How many private sessions of the same lines of work were not chosen.
    pub others_in_line: usize,
}

/// All that others would read of one session.
#[derive(Serialize)]
pub struct SharedSession {
    #[serde(flatten)]
    pub card: Card,
    pub entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Revoked {
    pub sessions: Vec<String>,
    /// Whether a remote has seen some of them.
    pub published: bool,
    pub left: Left,
}

/// Shows what others would read, and copies it to the branch if `confirmed`.
pub fn share(caller: &Caller, choice: &Choice, confirmed: bool) -> Result<Shared> {
    let zone = users_zone(caller)?;
    recovery::recover(&zone, caller.clients());
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let mut chosen = chosen(caller, &zone, &work, choice)?;
    chosen.retain(|session| session.private.is_some());
    if chosen.is_empty() {
        return Err(ErrorKind::NotFound
            .refuse("your record has no such session to share", "see them with `atwz sessions`"));
    }
    let (mut others, mut lines) = (BTreeSet::new(), BTreeSet::new());
    for session in chosen.iter().filter(|session| lines.insert(&session.line)) {
        let private = work.sessions(&work.line_of(session)?)?.into_iter().filter(|it| it.shared.is_none());
        others.extend(private.map(|it| it.card.id));
    }
    for session in &chosen {
        others.remove(&session.card.id);
    }
    let readable = |session: &RecordedSession| {
        Ok(SharedSession {
            card: Card { worktree: None, sharing: None, ..session.card.clone() },
            entries: work.entries_of(session)?,
        })
    };
    let sessions = chosen.iter().map(readable).collect::<Result<_>>()?;
    if confirmed {
        copy::share(&zone, &chosen)?;
    }
    Ok(Shared { done: confirmed, sessions, others_in_line: others.len() })
}

pub fn set_always(caller: &Caller, on: bool) -> Result<()> {
    sharing::set_always(users_zone(caller)?.store(), on)
}

/// Takes the user's own sessions back into the record, and out of the branch's history.
pub fn revoke(caller: &Caller, choice: &Choice, progress: Progress) -> Result<Revoked> {
    let zone = users_zone(caller)?;
    let tree = zone.snapshot()?;
    let (work, mut copies) = (Work::open(&tree)?, copy::copies_in(&tree)?);
    match choice {
        Choice::All => sharing::set_always(zone.store(), false)?,
        Choice::Named { name, .. } => {
            // An agent's session that format 2 recorded has no card, so only its entries know its id.
            let named = chosen(caller, &zone, &work, choice).unwrap_or_default();
            let is_named = |id: &str| {
                named.iter().any(|session| session.card.id == id)
                    || (named.is_empty() && name.len() >= 8 && id.starts_with(name))
            };
            copies.retain(|id, _| is_named(id));
        }
    }
    let shared = copies.len();
    // Format 1 did not say whose an entry was.
    copies.retain(|id, copy| match work.session(id).ok().flatten() {
        Some(session) => work.is_mine(&session),
        None => {
            copy.card.person.as_deref().map_or(work.has_only_the_user(), |person| work.people().is_me(person))
        }
    });
    let sessions: Vec<String> = copies.keys().cloned().collect();
    if sessions.is_empty() {
        return match crate::forget::finish(&zone)? {
            Some(left) => Ok(Revoked { sessions, published: true, left }),
            None if matches!(choice, Choice::All) => {
                Ok(Revoked { sessions, published: false, left: Left::default() })
            }
            None if shared > 0 => Err(ErrorKind::Forbidden.refuse(
                "that session is another person's",
                "ask them, or remove it for good with `atwz forget`",
            )),
            None => Err(ErrorKind::NotFound
                .refuse("the branch has no such session", "`atwz sessions` marks those that are shared")),
        };
    }
    let (loss, left) = copy::take_back(&zone, copies, false, progress)?;
    Ok(Revoked { sessions, published: loss.published, left })
}

fn users_zone(caller: &Caller) -> Result<std::rc::Rc<Zone>> {
    let zone = caller.zone()?;
    match zone.actor()? {
        Actor::Agent(agent @ Agent::Member(..)) => Err(ErrorKind::Forbidden.refuse(
            format!("{agent} cannot choose who reads the user's sessions"),
            "ask your lead or the user",
        )),
        _ => Ok(zone),
    }
}

fn chosen(caller: &Caller, zone: &Zone, work: &Work, choice: &Choice) -> Result<Vec<RecordedSession>> {
    let Choice::Named { name, whole_line } = choice else { return work.all_sessions() };
    let mut found = Vec::new();
    match crate::audit::why::request::range(zone.store(), name)? {
        Some(commits) => {
            // A guess is no reason to publish a session.
            let origins = History::of(caller, zone)?.review(&commits)?.origins.into_iter();
            let ids = origins
                .filter(|origin| origin.confidence > Confidence::Possible)
                .filter_map(|origin| origin.session);
            for id in ids.collect::<BTreeSet<_>>() {
                found.extend(
                    work.folders_of(SessionDir::client_id(&id))?.into_iter().filter(|it| it.card.id == id),
                );
            }
            if found.is_empty() {
                return Err(refuse(
                    format!("no recorded session is known to be behind {name}"),
                    "name one from `atwz sessions`",
                ));
            }
        }
        None => {
            let session = work.session_named(name)?.ok_or_else(|| {
                ErrorKind::NotFound
                    .refuse(format!("there is no session {name:?}"), "see them with `atwz sessions`")
            })?;
            found = work.folders_of(SessionDir::client_id(&session.card.id))?;
        }
    }
    if *whole_line {
        for session in found.clone() {
            found.extend(work.sessions(&work.line_of(&session)?)?);
        }
    }
    let mut listed = BTreeSet::new();
    found.retain(|session| listed.insert(session.card.id.clone()));
    Ok(found)
}

//! Copying sessions from the record to the branch, where others can read them, and taking them back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::forget::{self, ForgetTarget, Left, Loss, Progress};
use crate::format::journal::{Card, Entry, Owner, Sharing};
use crate::format::{Action, Actor, Kind, SessionDir, text};
use crate::record::journal::{self, Journal};
use crate::record::{self, sessions};
use crate::store::Snapshot;
use crate::work::{RecordedSession, Work};
use crate::zone::workdir::Scope;
use crate::zone::{Zone, sharing};

/// The sessions that the next push shares by itself.
pub fn due(zone: &Zone) -> Result<Vec<RecordedSession>> {
    if sharing::is_always_on(zone.store()) {
        Work::open(&zone.snapshot()?)?.due_to_be_shared()
    } else {
        Ok(Vec::new())
    }
}

/// Brings the branch's copy of each session up to date, in one commit. Returns how many entries it gained.
pub fn share(zone: &Zone, chosen: &[RecordedSession]) -> Result<usize> {
    if chosen.is_empty() {
        return Ok(0);
    }
    let record = record::snapshot(zone.store())?;
    let saved = zone.write(&Scope::Paths(Vec::new()), |tree| {
        let (before, mut added) = (tree.clone(), 0);
        let work = Work::open(&before)?;
        for (session, private) in
            chosen.iter().filter_map(|session| Some((session, session.private.as_ref()?)))
        {
            let shared = session.shared.as_ref().map(|folder| folder.dir.clone());
            let dir =
                shared.map_or_else(|| sessions::place(tree, &session.card.id, session.card.started), Ok)?;
            let known = sessions::card(tree, &dir)?.map_or(i64::MIN, |card| card.order);
            // Format 2 has an agent's entries in its workstation. What is in the session's own folder stays there.
            let has_own_pages = session.shared.as_ref().is_some_and(|it| it.pages.is_some());
            let owner = match work.line_of(session)?.agent {
                Some(agent) if !has_own_pages => Owner::Agent(agent),
                _ => Owner::from(&dir),
            };
            added += journal::insert(
                tree,
                &owner,
                Journal::new(&record, &private.dir)?.after(known, usize::MAX)?,
            )?;
            sessions::save_card(tree, &dir, &Card { worktree: None, sharing: None, ..session.card.clone() })?;
        }
        let mut action = Action::new(Actor::User, Kind::Share, text::count(chosen.len(), "session"));
        action.trigger =
            chosen.iter().all(|it| it.card.sharing == Some(Sharing::Always)).then(|| "always".into());
        Ok((action, added))
    })?;
    Ok(saved.value)
}

/// What a tree of the branch has of one conversation.
#[derive(Default)]
pub struct SharedCopy {
    pub card: Card,
    entries: Vec<Entry>,
}

/// Every conversation that `branch` has recorded steps of, by the id of its folder. It reads every journal.
pub fn copies_in(branch: &Snapshot) -> Result<BTreeMap<String, SharedCopy>> {
    let mut copies: BTreeMap<String, SharedCopy> = BTreeMap::new();
    for dir in sessions::all(branch)? {
        let card = sessions::card(branch, &dir)?.unwrap_or(Card { id: dir.id().into(), ..Card::default() });
        copies.insert(dir.id().into(), SharedCopy { card, entries: Journal::new(branch, &dir)?.all()? });
    }
    for agent in branch.workstations()? {
        let line = crate::work::LineOfWork::of_agent(branch, &agent)?;
        for entry in Journal::new(branch, &agent)?.all()? {
            let Some(conversation) = entry.conversation() else { continue };
            // Formats 1 and 2 gave an agent's session no card. One conversation may have been several agents.
            let is_this_agents =
                |copy: &SharedCopy| match copy.card.becomes.as_ref().or(copy.card.line.as_ref()) {
                    Some(id) if id.starts_with('@') => line.has_id(id),
                    _ => true,
                };
            let ids = std::iter::once(conversation.clone())
                .chain((2..).map(|number| format!("{conversation}+{number}")));
            let id =
                ids.into_iter().find(|id| copies.get(id).is_none_or(is_this_agents)).unwrap_or(conversation);
            let mark = entry.mark();
            let copy = copies.entry(id.clone()).or_insert_with(|| SharedCopy {
                card: Card {
                    id,
                    started: entry.at,
                    line: Some(line.id().into()),
                    agent: Some(agent.address()),
                    ..Card::default()
                },
                entries: Vec::new(),
            });
            if mark.order > copy.card.order {
                let card = std::mem::take(&mut copy.card);
                copy.card = Card {
                    client: mark.client,
                    branch: mark.branch.or(card.branch),
                    code: mark.code.or(card.code),
                    person: mark.person.or(card.person),
                    place: mark.place.or(card.place),
                    last: entry.at,
                    order: mark.order,
                    ..card
                };
            }
            copy.entries.push(entry);
        }
    }
    Ok(copies)
}

/// Makes sure that the record has these conversations whole, and then takes them out of the branch's history.
/// With `worktrees`, format 2's notes of worktrees go from there too.
pub fn take_back(
    zone: &Zone,
    copies: BTreeMap<String, SharedCopy>,
    worktrees: bool,
    progress: Progress,
) -> Result<(Loss, Left)> {
    let ids: BTreeSet<String> = copies.keys().map(|id| SessionDir::conversation(id).to_owned()).collect();
    zone.write_record("take sessions back from the branch", |record| {
        for (id, SharedCopy { card, entries }) in copies {
            let dir = sessions::find(record, &id)?
                .map_or_else(|| sessions::place(record, &id, card.started), Ok)?;
            let card = sessions::card(record, &dir)?
                .map_or(card.clone(), |own| if own.order < card.order { own.merged(card) } else { own });
            journal::insert(record, &Owner::from(&dir), entries)?;
            sessions::save_card(record, &dir, &Card { sharing: Some(Sharing::Revoked), ..card })?;
        }
        Ok(())
    })?;
    forget::forget(zone, &ForgetTarget::Shared { sessions: ids, worktrees }, progress)
}

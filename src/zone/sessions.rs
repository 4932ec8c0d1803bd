//! The folders of plain sessions: finding one, making one, and handing its journal to an agent.

use anyhow::{Context, Result};

use super::journal::{self, Journal};
use crate::model::id::{self, Fit};
use crate::model::journal::{Card, Recent};
use crate::model::{Agent, SessionDir, Time, ZonePath};
use crate::store::Snapshot;

/// Every commit rewrites the month's folder, so sessions beyond this many are spread over folders below it.
const CROWDED: usize = 64;

/// The session with exactly this id. It costs a folder or two for each month, however many sessions there are.
pub fn find(tree: &Snapshot, id: &str) -> Result<Option<SessionDir>> {
    for month in folders(tree, &SessionDir::root())?.iter().rev() {
        for dir in SessionDir::places(month, id).into_iter().flatten() {
            if tree.is_dir(dir.path())? {
                return Ok(Some(dir));
            }
        }
    }
    Ok(None)
}

/// The session whose id starts with `typed`.
pub fn named(tree: &Snapshot, typed: &str) -> Result<Option<SessionDir>> {
    if let Some(dir) = find(tree, typed)? {
        return Ok(Some(dir));
    }
    let fits = |dir: &SessionDir| {
        dir.id()
            .get(..typed.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(typed) && !typed.is_empty())
    };
    id::pick(all(tree)?, ("session", typed), |dir| fits(dir).then_some(Fit::Part), |dir| dir.id().to_owned())
}

/// Where a new session goes.
pub fn place(tree: &Snapshot, id: &str, started: Time) -> Result<SessionDir> {
    let month = SessionDir::month(started);
    let [plain, spread] =
        SessionDir::places(&month, id).with_context(|| format!("{id:?} is not a session id"))?;
    Ok(if tree.list(&month)?.len() < CROWDED { plain } else { spread })
}

/// Every session, by month. No hook may call this.
pub fn all(tree: &Snapshot) -> Result<Vec<SessionDir>> {
    let mut dirs = Vec::new();
    for month in folders(tree, &SessionDir::root())? {
        let spread = folders(tree, &month.join(SessionDir::MORE))?;
        for folder in [month].iter().chain(&spread) {
            dirs.extend(folders(tree, folder)?.iter().filter_map(SessionDir::of));
        }
    }
    Ok(dirs)
}

/// The few sessions that were last at work, newest first. Each card is read only when it is asked for.
pub fn recent(tree: &Snapshot) -> Result<impl Iterator<Item = (SessionDir, Card)>> {
    let dirs: Vec<SessionDir> = read_recent(tree)?.sessions().cloned().collect();
    Ok(dirs.into_iter().filter_map(|dir| card(tree, &dir).ok().flatten().map(|card| (dir, card))))
}

pub fn card(tree: &Snapshot, dir: &SessionDir) -> Result<Option<Card>> {
    let card = tree.text(&dir.card())?.and_then(|file| Card::parse(&file));
    Ok(card.map(|card| Card { id: dir.id().into(), ..card }))
}

pub fn save_card(tree: &mut Snapshot, dir: &SessionDir, card: &Card) -> Result<()> {
    tree.put(&dir.card(), card.render()?)?;
    let recent = read_recent(tree)?.with(dir, card);
    tree.put(&Recent::path(), recent.render()).map(drop)
}

/// Moves a session's entries to the end of an agent's journal. Only its card stays, to say where they went.
pub fn hand_over(tree: &mut Snapshot, dir: &SessionDir, agent: &Agent) -> Result<()> {
    let (entries, card) = (Journal::new(tree, dir).all()?, card(tree, dir)?.unwrap_or_default());
    journal::append(tree, &agent.into(), entries)?;
    tree.remove(dir.path())?;
    save_card(tree, dir, &Card { agent: Some(agent.address()), order: card.order + 1, ..card })
}

pub(super) fn read_recent(tree: &Snapshot) -> Result<Recent> {
    Ok(Recent::parse(&tree.text(&Recent::path())?.unwrap_or_default()))
}

fn folders(tree: &Snapshot, dir: &ZonePath) -> Result<Vec<ZonePath>> {
    Ok(tree.list(dir)?.into_iter().filter(|entry| entry.is_dir).map(|entry| entry.path).collect())
}

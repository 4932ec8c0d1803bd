//! The folders of sessions, in the record or on the branch: finding one, making one, and its card.

use anyhow::{Context, Result};

use crate::format::journal::Card;
use crate::format::{SessionDir, Time, ZonePath};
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

/// Where a new session goes.
pub fn place(tree: &Snapshot, id: &str, started: Time) -> Result<SessionDir> {
    let month = SessionDir::month(started);
    let [plain, spread] =
        SessionDir::places(&month, id).with_context(|| format!("{id:?} is not a session id"))?;
    // Every machine gives a session of the record the same folder, so their records merge by path.
    let is_spread = tree.store().is_private_store() || tree.list(&month)?.len() >= CROWDED;
    Ok(if is_spread { spread } else { plain })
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

pub fn card(tree: &Snapshot, dir: &SessionDir) -> Result<Option<Card>> {
    let card = tree.text(&dir.card())?.and_then(|file| Card::parse(&file));
    Ok(card.map(|card| Card { id: dir.id().into(), ..card }))
}

pub fn save_card(tree: &mut Snapshot, dir: &SessionDir, card: &Card) -> Result<()> {
    super::journal::save(tree, &dir.card(), card.render()?.into_bytes())
}

fn folders(tree: &Snapshot, dir: &ZonePath) -> Result<Vec<ZonePath>> {
    Ok(tree.list(dir)?.into_iter().filter(|entry| entry.is_dir).map(|entry| entry.path).collect())
}

//! Bringing a zone that an earlier release wrote up to today's format.

use std::path::PathBuf;

use anyhow::Result;

use crate::format::{SessionDir, Settings};
use crate::state::LocalFile;
use crate::store::{Location, Snapshot, Store};

type Migration = fn(&mut Snapshot) -> Result<()>;

/// The first turns format 1 into 2, and so on. Its length ties it to the format, so the crate does
/// not compile with one missing. Each format also keeps a zone in `fixtures/formats/`.
const MIGRATIONS: [Migration; Settings::FORMAT as usize - 1] = [to_2, to_3];

/// Format 2 reads every file of format 1 as it is. Its number keeps earlier releases away from what they
/// would misread: sessions, the later pages of a day, and the order of entries.
fn to_2(_tree: &mut Snapshot) -> Result<()> {
    Ok(())
}

/// Format 3 records elsewhere, and takes the sessions on the branch for shared ones.
fn to_3(tree: &mut Snapshot) -> Result<()> {
    tree.remove(&SessionDir::root().join(SessionDir::RECENT))
}

/// Exists from the commit that raises the format until the clone's own sessions have been seen to.
pub fn owed_file(location: &Location) -> PathBuf {
    location.file(LocalFile::OwedUpgrade)
}

pub fn is_owed(location: &Location) -> bool {
    owed_file(location).exists()
}

/// What becomes of those sessions depends on whether this clone had pushed by now, so the file says that.
pub(super) fn note_owed(store: &Store) -> Result<()> {
    store.replace_file(
        &owed_file(store.location()),
        store.config("atwz.remote").unwrap_or_default().as_bytes(),
    )
}

/// Migrates the tree if its format is older, and refuses it if newer. Returns whether it migrated.
pub fn to_current(tree: &mut Snapshot) -> Result<bool> {
    migrate(tree, &MIGRATIONS)
}

fn migrate(tree: &mut Snapshot, migrations: &[Migration]) -> Result<bool> {
    let file = tree.text(&Settings::path())?.unwrap_or_default();
    Settings::refuse_newer(&file)?;
    let Some(done) = Settings::read(&file).0.format.checked_sub(1) else { return Ok(false) };
    let due = &migrations[done as usize..];
    if due.is_empty() {
        return Ok(false);
    }
    due.iter().try_for_each(|migration| migration(tree))?;
    let file = tree.text(&Settings::path())?.unwrap_or_default();
    let others = file.lines().filter(|line| Settings::read(line).0.format == 0);
    let others: String = others.map(|line| format!("{line}\n")).collect();
    tree.put(&Settings::path(), format!("format: {}\n{others}", migrations.len() + 1))?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::ZonePath;
    use crate::store::Store;

    #[test]
    fn migrations_run_in_order_and_keep_the_settings() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::create_private(dir.path()).unwrap();
        let mut tree = store.snapshot(None).unwrap();
        tree.put(&Settings::path(), "recorder: false\nformat: 1\n").unwrap();
        assert!(!migrate(&mut tree, &[]).unwrap());

        let add: Migration = |tree| tree.put(&ZonePath::parse("a")?, "text").map(drop);
        let rename: Migration = |tree| tree.rename(&ZonePath::parse("a")?, &ZonePath::parse("b")?);
        assert!(migrate(&mut tree, &[add, rename]).unwrap());
        assert_eq!(tree.text(&ZonePath::parse("b").unwrap()).unwrap().unwrap(), "text");
        assert_eq!(tree.text(&Settings::path()).unwrap().unwrap(), "format: 3\nrecorder: false\n");
    }
}

//! Hiding the working copy from tools that read `.gitignore` files and not git's `info/exclude`, such as npm.
//!
//! The folder's own `.gitignore` ends with a rule for everything. That ending is on disk alone: on the
//! branch it would hide new files from somebody who checks the branch out with git.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};

use crate::format::ZonePath;
use crate::store::Store;

const FILE: &str = ".gitignore";
const ENDING: &[u8] = b"# atwz adds this rule, and never saves it.\n*\n";

pub fn is_the_file(path: &ZonePath) -> bool {
    path.as_str() == FILE
}

/// What the user wrote in the file. `None` if that is nothing.
pub fn without_ending(on_disk: Vec<u8>) -> Option<Vec<u8>> {
    let Some(at) = memchr::memmem::rfind(&on_disk, ENDING) else { return Some(on_disk) };
    Some([&on_disk[..at], &on_disk[at + ENDING.len()..]].concat()).filter(|own| !own.is_empty())
}

/// Gives the file its ending, unless it has it.
pub fn hide(store: &Store) -> Result<()> {
    let file = store.location().zone_dir().join(FILE);
    let content = fs::read(&file).unwrap_or_default();
    if memchr::memmem::find(&content, ENDING).is_some() || file.is_symlink() {
        return Ok(());
    }
    store.excludes().hide_zone()?;
    let line_end: &[u8] = if content.is_empty() || content.ends_with(b"\n") { b"" } else { b"\n" };
    let append = || {
        fs::create_dir_all(store.location().zone_dir())?;
        fs::File::options().append(true).create(true).open(&file)?.write_all(&[line_end, ENDING].concat())
    };
    append().with_context(|| format!("cannot write {}", file.display()))
}

//! The list of the projects in which this user's sessions are recorded, for `sessions --everywhere`.
//!
//! It is the folder `projects/` in [the user's home](crate::os::user_state_dir), which only they can
//! enter. Each project has a file that holds its path, so no two writers meet.

use std::path::PathBuf;
use std::{fs, io};

use super::Location;
use crate::format::text;
use crate::os::{self, disk};

/// Puts the project on the list. A home that cannot be written to is no reason to fail a session.
pub fn add(location: &Location) {
    let Some((folder, file)) = folder().zip(file(location)).filter(|(_, file)| !file.exists()) else {
        return;
    };
    let path = location.project_root().as_os_str().as_encoded_bytes();
    if let Err(error) = os::create_private_dir(&folder).and_then(|()| disk::replace(&file, path)) {
        log::debug!("cannot write {}: {error}", file.display());
    }
}

pub fn remove(location: &Location) -> io::Result<()> {
    file(location).filter(|file| file.exists()).map_or(Ok(()), |file| disk::remove(&file))
}

/// The main worktree of each. It may have been moved or deleted since.
pub fn all() -> Vec<PathBuf> {
    let files = folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    files.filter_map(|file| fs::read(file.path()).ok()).map(|path| os::path_from_bytes(&path)).collect()
}

fn folder() -> Option<PathBuf> {
    Some(os::user_state_dir()?.join("projects"))
}

fn file(location: &Location) -> Option<PathBuf> {
    Some(folder()?.join(text::short_digest(location.common_dir().as_os_str().as_encoded_bytes())))
}

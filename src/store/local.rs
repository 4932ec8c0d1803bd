//! What this clone knows of itself: its name, its settings, and since when it has had work that is nowhere else.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use anyhow::Result;

use super::{Oid, Repository};
use crate::format::{Time, text, time};
use crate::os::{disk, machine};
use crate::state::LocalFile;

impl Repository {
    /// This clone and this worktree, as `CLONE/WORKTREE`. It is fit for a ref's name.
    pub fn place(&self) -> String {
        let plain = |name: &str| {
            name.chars()
                .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
                .take(40)
                .collect::<String>()
        };
        // A copy of the repository has this file too, but is in another folder or on another machine.
        let host = self.machine.split('.').next().unwrap_or_default();
        let drawn = self.once(LocalFile::CloneId, &format!("{} {}", plain(host), fastrand::u64(..)));
        let id = text::short_id(&[
            &drawn,
            &self.location.common_dir().to_string_lossy(),
            &machine::id().unwrap_or_default(),
        ]);
        let worktree = if self.location.git_dir() == self.location.common_dir() {
            "main".to_owned()
        } else {
            let name = self.location.git_dir().file_name().unwrap_or_default();
            format!(
                "wt-{}-{}",
                plain(&name.to_string_lossy()),
                &text::short_digest(name.as_encoded_bytes())[..2]
            )
        };
        format!("{}-{}/{worktree}", plain(drawn.split(' ').next().unwrap_or_default()), &id[..6])
    }

    /// Notes that there is work which no remote has, unless there was some already.
    pub fn note_unsent(&self, now: Time) {
        self.once(LocalFile::Unsent, &time::stamp(now));
    }

    pub fn unsent_since(&self) -> Option<Time> {
        time::parse_utc(&self.location.read(LocalFile::Unsent).ok()?)
    }

    pub fn note_all_sent(&self) -> Result<()> {
        Ok(disk::remove(&self.location.file(LocalFile::Unsent))?)
    }

    /// A value from git's configuration or, for one of ours that could not be put there, from the state folder.
    pub fn config(&self, key: &str) -> Option<String> {
        let own = key.starts_with("atwz.").then(|| self.own_settings().remove(key)).flatten();
        own.or_else(|| Some(self.repo.config_snapshot().string(key)?.to_string()))
    }

    /// One of our settings that is on or off, if it is set.
    pub fn flag(&self, key: &str) -> Option<bool> {
        self.config(key).map(|value| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str()))
    }

    /// Sets one of our values in this repository's git configuration, which a client's sandbox may protect.
    /// [`Repository::config`] may not see it before the repository is opened again.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        let mut own = self.own_settings();
        let is_changed = match self.git(["config", "--local", "--replace-all", "--", key, value]).run() {
            Ok(_) => own.remove(key).is_some(),
            Err(_) => own.insert(key.into(), value.into()).as_deref() != Some(value),
        };
        if is_changed {
            self.replace_file(&self.location.file(LocalFile::Settings), &serde_json::to_vec(&own)?)
        } else {
            Ok(())
        }
    }

    /// Takes our line out of `info/exclude`, and our section out of git's configuration.
    pub fn forget_settings(&self) -> Result<()> {
        self.excludes().unhide_zone()?;
        // This fails where there is no such section.
        self.git(["config", "--local", "--remove-section", "atwz"]).output().map(drop)
    }

    fn own_settings(&self) -> BTreeMap<String, String> {
        serde_json::from_str(&self.location.read(LocalFile::Settings).unwrap_or_default()).unwrap_or_default()
    }

    /// A file of the state folder that lists object ids. A missing one lists none.
    pub fn read_ids(&self, list: LocalFile) -> Result<Vec<Oid>> {
        Ok(self.location.read(list)?.lines().filter_map(|line| line.parse().ok()).collect())
    }

    pub fn write_ids(&self, list: LocalFile, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let lines: String = ids.into_iter().map(|id| format!("{id}\n")).collect();
        self.replace_file(&self.location.file(list), lines.as_bytes())
    }

    /// What a file of the state folder says, which is `value` if it had said nothing.
    fn once(&self, entry: LocalFile, value: &str) -> String {
        let path = self.location.file(entry);
        let read = || self.location.read(entry).ok()?.lines().next().map(String::from);
        read().unwrap_or_else(|| {
            // Of two that race, the first line counts. One that may not write goes by its own value.
            let file = self.open_state_file(&path, File::options().append(true));
            let _ = file.and_then(|mut file| file.write_all(format!("{value}\n").as_bytes()));
            read().unwrap_or_else(|| value.to_owned())
        })
    }
}

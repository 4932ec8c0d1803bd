//! `info/exclude`, through which atwz hides its files from git without touching a `.gitignore`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Repository;
use crate::format::ZONE_DIR;
use crate::os;

/// The patterns of a repository's `info/exclude`. The user's own stay byte for byte.
pub struct Excludes<'r> {
    repository: &'r Repository,
    file: PathBuf,
}

impl Repository {
    pub fn excludes(&self) -> Excludes<'_> {
        let around = self.location.repository_around();
        let file = around.as_deref().unwrap_or(self.location.common_dir()).join("info/exclude");
        Excludes { repository: self, file }
    }
}

impl Excludes<'_> {
    pub fn hides_zone(&self) -> Result<bool> {
        Ok(names_zone(&self.read()?))
    }

    /// Hides the working copy from the code branches.
    pub fn hide_zone(&self) -> Result<()> {
        if self.hides_zone()? { Ok(()) } else { self.add(&format!("/{ZONE_DIR}/")) }
    }

    pub fn unhide_zone(&self) -> Result<()> {
        let patterns = self.read()?;
        if !names_zone(&patterns) {
            return Ok(());
        }
        let lines = patterns.split_inclusive(|&byte| byte == b'\n');
        let others: Vec<u8> = lines.filter(|line| !names_zone(line)).flatten().copied().collect();
        self.repository.replace_file(&self.file, &others)
    }

    /// Hides one file, given from the top of a worktree. Returns whether it was not hidden yet.
    pub fn hide(&self, file: &Path) -> Result<bool> {
        let name = os::with_slashes(file);
        let escaped = name.chars().map(|c| match c {
            '\n' => "?".to_owned(),
            '\\' | '*' | '?' | '[' | ' ' => format!("\\{c}"),
            c => c.to_string(),
        });
        let pattern = format!("/{}", escaped.collect::<String>());
        let is_new = !String::from_utf8_lossy(&self.read()?).lines().any(|line| line == pattern);
        if is_new { self.add(&pattern).map(|()| true) } else { Ok(false) }
    }

    fn add(&self, pattern: &str) -> Result<()> {
        let patterns = self.read()?;
        let separator = if patterns.is_empty() || patterns.ends_with(b"\n") { "" } else { "\n" };
        let append = || {
            self.repository.create_dir(&self.file.with_file_name(""))?;
            let mut file = File::options().append(true).create(true).open(&self.file)?;
            file.write_all(format!("{separator}{pattern}\n").as_bytes())
        };
        append().with_context(|| format!("cannot update {}", self.file.display()))
    }

    fn read(&self) -> Result<Vec<u8>> {
        match fs::read(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            read => read.with_context(|| format!("cannot read {}", self.file.display())),
        }
    }
}

fn names_zone(patterns: &[u8]) -> bool {
    String::from_utf8_lossy(patterns).lines().any(|line| line.trim_end().trim_matches('/') == ZONE_DIR)
}

//! Having git write a pack of objects that are on disk.

use std::path::Path;

use anyhow::Result;

use super::Repository;
use super::own_packs::{NEW_PREFIX, remove_pack_files};

impl Repository {
    /// Runs `git pack-objects`, and returns the names of the packs once they are durable.
    pub fn pack_objects(&self, selection: &[&str], input: String) -> Result<Vec<String>> {
        self.create_dir(&self.pack_dir())?;
        let prefix = format!("{NEW_PREFIX}{}", std::process::id());
        let base = self.location.objects_dir().join(&prefix);
        let settings = ["-c", "pack.writeReverseIndex=false", "-c", "pack.useBitmaps=false", "pack-objects"];
        let options = ["--quiet", "--local", "--non-empty", "--delta-base-offset", "--threads=1"];
        let words = settings.iter().chain(&options).chain(selection).map(Path::new);
        let git = self.git(words.chain([base.as_path()])).env("GIT_NO_LAZY_FETCH", "1");
        let mut names = Vec::new();
        for checksum in git.input(input).run()?.lines() {
            let draft = base.with_file_name(format!("{prefix}-{checksum}.pack"));
            names.push(self.name_pack(&draft, checksum)?);
            remove_pack_files(&draft)?;
        }
        Ok(names)
    }
}

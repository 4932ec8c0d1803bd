//! Hiding our files from git, with a block of patterns in `info/exclude`.
//!
//! All worktrees share that file, and a user may have written in our block. So patterns are added and
//! removed one by one, and every other line stays.

use std::fs;

use anyhow::Result;
use memchr::memmem;

use super::block::MarkedBlock;
use super::plan::Plan;
use super::project::Project;

impl Plan {
    /// Hides these files, which are given from the top of a worktree.
    pub fn hide(&mut self, project: &Project, block: &MarkedBlock, files: &[impl AsRef<str>]) -> Result<()> {
        self.edit_patterns(project, block, "hides this clone's own files from git", |patterns| {
            for pattern in files.iter().map(pattern_of) {
                if !patterns.contains(&pattern) {
                    patterns.push(pattern);
                }
            }
        })
    }

    /// Stops hiding these files, but for those that another worktree still has from us.
    pub fn unhide(
        &mut self,
        project: &Project,
        block: &MarkedBlock,
        files: &[impl AsRef<str>],
    ) -> Result<()> {
        let is_ours_elsewhere = |file: &str| {
            let mut copies = project.other_worktrees.iter().flat_map(|top| fs::read(top.join(file)));
            copies.any(|content| memmem::find(&content, b"atwz").is_some())
        };
        let unused: Vec<&str> =
            files.iter().map(AsRef::as_ref).filter(|file| !is_ours_elsewhere(file)).collect();
        self.show(project, block, &unused)
    }

    /// Lets git see these files in every worktree, since they are to be committed.
    pub fn show(&mut self, project: &Project, block: &MarkedBlock, files: &[impl AsRef<str>]) -> Result<()> {
        let shown: Vec<Vec<u8>> = files.iter().map(pattern_of).collect();
        self.edit_patterns(project, block, "", |patterns| patterns.retain(|pattern| !shown.contains(pattern)))
    }

    fn edit_patterns(
        &mut self,
        project: &Project,
        block: &MarkedBlock,
        summary: &str,
        edit: impl FnOnce(&mut Vec<Vec<u8>>),
    ) -> Result<()> {
        let Some(target) = &project.exclude else { return Ok(()) };
        let name = target.strip_prefix(project.root()).unwrap_or(target).display().to_string();
        let current = self.planned_content(target)?;
        let before = block.lines(&current, &name)?;
        let mut patterns = before.clone();
        edit(&mut patterns);
        if patterns == before {
            return Ok(());
        }
        let content = if patterns.is_empty() {
            block.remove(&current, &name)?.unwrap_or(current)
        } else {
            block.set(&current, patterns.join(&b'\n'), &name)?
        };
        self.write_to(target, name, content, summary);
        Ok(())
    }
}

fn pattern_of(file: &impl AsRef<str>) -> Vec<u8> {
    format!("/{}", file.as_ref()).into_bytes()
}

//! What a worktree holds that its HEAD does not.

use anyhow::Result;

use super::CodeFile;
use crate::store::{Oid, Repository};

#[derive(Default)]
pub struct WorktreeStatus {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub files: Vec<DirtyFile>,
}

/// A path that differs between HEAD, the index and the disk. A name that is not UTF-8 has U+FFFD in it.
pub struct DirtyFile {
    pub path: String,
    pub is_tracked: bool,
    pub committed: Option<CodeFile>,
    /// As it is committed, while a merge has left it in conflict.
    pub staged: Option<CodeFile>,
    /// Its mode on disk as git sees it, which may be all that a disk without modes knows.
    pub mode: Option<u32>,
}

impl Repository {
    pub fn code_status(&self) -> Result<WorktreeStatus> {
        let args = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--untracked-files=all",
            "--no-renames",
        ];
        let mut status = WorktreeStatus::default();
        for record in self.code_git(&args).run()?.split_terminator('\0') {
            let fields = |count| record.splitn(count, ' ').collect::<Vec<_>>();
            let dirty = |path: &str, committed, staged, mode: &str| {
                let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0);
                DirtyFile { path: path.into(), is_tracked: !record.starts_with('?'), committed, staged, mode }
            };
            match (&fields(3)[..], &fields(9)[..], &fields(11)[..]) {
                (["#", "branch.oid", id], ..) => status.head = id.parse().ok(),
                (["#", "branch.head", name], ..) => {
                    status.branch = (*name != "(detached)").then(|| (*name).to_owned())
                }
                (["?", ..], ..) => status.files.push(dirty(&record[2..], None, None, "")),
                (_, ["1", _, _, head_mode, index_mode, mode, head, index, path], _) => {
                    status.files.push(dirty(
                        path,
                        CodeFile::parse(head_mode, head),
                        CodeFile::parse(index_mode, index),
                        mode,
                    ));
                }
                (.., ["u", _, _, _, our_mode, _, mode, _, ours, _, path]) => {
                    let ours = CodeFile::parse(our_mode, ours);
                    status.files.push(dirty(path, ours, ours, mode));
                }
                _ => {}
            }
        }
        Ok(status)
    }

    /// Whether HEAD is part of the way through a branch that is being made again.
    pub fn is_rebasing(&self) -> bool {
        ["rebase-merge", "rebase-apply"].iter().any(|name| self.location.git_dir().join(name).exists())
    }
}

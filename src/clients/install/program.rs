//! Which `atwz` a hook would run.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::os::process;

/// The program that the name `atwz` leads to.
#[derive(Debug, PartialEq)]
pub enum OnPath {
    Nothing,
    /// The original's npm command.
    Original(PathBuf),
    Ours(PathBuf),
}

impl OnPath {
    /// `path` is the value of `PATH`.
    pub fn find(path: &OsStr) -> Self {
        match process::find("atwz", path) {
            Some(program) if is_node_script(&program) => Self::Original(program),
            Some(program) => Self::Ours(program),
            None => Self::Nothing,
        }
    }

    /// Why the hooks would do nothing, and the remedy.
    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Ours(_) => None,
            Self::Nothing => Some("atwz is not on PATH, so every hook fails; add its folder to PATH".into()),
            Self::Original(program) => Some(format!(
                "{} is the original's npm command, which the hooks would run; remove its package \
                 (`npm ls -g` names it) or put this atwz before it on PATH",
                program.display()
            )),
        }
    }
}

fn is_node_script(program: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    read.is_ok() && start.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("node"))
}

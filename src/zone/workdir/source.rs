//! Reading a folder that is not a working copy yet.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::folder::{Folder, Found};
use crate::format::{PathKind, Time, ZonePath};

/// The files below a folder, by the rules of a scan: no links, no framework, nothing too large.
#[derive(Default)]
pub struct Source {
    pub files: BTreeMap<ZonePath, SourceFile>,
    pub skipped: Vec<anyhow::Error>,
}

pub struct SourceFile {
    pub content: Vec<u8>,
    pub modified: Option<Time>,
}

impl Source {
    /// With `only_agents`, every top-level folder is a workstation, even one named like the framework's.
    pub fn read(root: &Path, size_limit: u64, only_agents: bool) -> Result<Self> {
        let folder = Folder::new(root.to_owned());
        let mut source = Self::default();
        let mut queue = if folder.reach(&ZonePath::root())? { vec![ZonePath::root()] } else { Vec::new() };
        while let Some(path) = queue.pop() {
            let read = folder.look(&path).and_then(|found| match found {
                Found::Folder => {
                    let children = folder.list(&path, &mut source.skipped)?;
                    let wanted = |child: &ZonePath| {
                        if only_agents {
                            !PathKind::is_disposable(child.file_name())
                        } else {
                            !PathKind::is_ignored(child)
                        }
                    };
                    queue.extend(children.into_iter().filter(wanted));
                    Ok(None)
                }
                _ => folder.read(&path, size_limit),
            });
            match read {
                Ok(None) => {}
                Ok(Some(content)) => {
                    let modified = fs::metadata(root.join(path.as_str())).and_then(|file| file.modified());
                    let modified = modified.ok().map(|time| DateTime::<Utc>::from(time).fixed_offset());
                    source.files.insert(path, SourceFile { content, modified });
                }
                Err(error) => source.skipped.push(error),
            }
        }
        Ok(source)
    }
}

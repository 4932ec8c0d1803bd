//! The new files that stay off the branch: tools' temporary ones, and those that a `.gitignore` names.

use std::collections::HashMap;

use super::folder::Folder;
use crate::format::{Agent, PathKind, Settings, ZonePath};
use crate::store::Ignores;

const GITIGNORE: &str = ".gitignore";

/// What editors, `sed -i`, `mktemp`, downloads and file systems leave for a moment, or for good.
const TEMPORARY: &str = "\
*.tmp\n*.tmp.*\n*.tmp-*\n*.tmp_*\n*.tmp[0-9]*\n*.temp\n.tmp*\ntmp.??????????\nsed??????\n*.part\n*.crdownload\n*.crswap\n\
*~\n\\#*#\n.*.sw[a-px]\n4913\n*.kate-swp\n*___jb_tmp___\n*___jb_old___\n.goutputstream-*\n.~lock.*#\n~$*\n*.sb-????????-??????\n\
.nfs????????*\n.fuse_hidden*\n._*\nThumbs.db\ndesktop.ini\n__pycache__/\n";

#[derive(Default)]
pub struct Ignored {
    temporary: Option<Ignores>,
    by_folder: HashMap<ZonePath, Option<Ignores>>,
}

impl Ignored {
    /// Why a file or folder that the branch lacks is to stay off it. atwz's own files never do.
    pub fn reason(&mut self, folder: &Folder, path: &ZonePath, is_dir: bool) -> Option<String> {
        let is_free = if is_dir {
            Agent::of_dir(path).is_none() && path.child("file.md").is_ok_and(|it| PathKind::is_free(&it))
        } else {
            PathKind::is_free(path)
        };
        if !is_free {
            return None;
        }
        // As in git, nothing can be let back in below a folder that is left out.
        path.ancestors().find_map(|level| self.verdict(folder, &level, is_dir || level != *path))
    }

    pub fn is_temporary(&mut self, path: &ZonePath, is_dir: bool) -> bool {
        let name = path.file_name();
        let patterns = self.temporary.get_or_insert_with(|| Ignores::parse(TEMPORARY.as_bytes()));
        // `sed -i` makes names such as `sedA1b2C3`, which a word such as `sedentary` must not be taken for.
        let is_word =
            name.starts_with("sed") && (name.contains('.') || name.bytes().all(|it| it.is_ascii_lowercase()));
        // Python's `tempfile` makes `tmp` and eight random characters.
        let is_pythons = name.strip_prefix("tmp").is_some_and(|it| it.len() == 8 && !it.contains(['.', '-']));
        let holds_agent = is_dir && Agent::of_dir(path).is_some();
        !holds_agent && !is_word && ((is_pythons && !is_dir) || patterns.verdict(name, is_dir) == Some(true))
    }

    fn verdict(&mut self, folder: &Folder, path: &ZonePath, is_dir: bool) -> Option<String> {
        for dir in path.ancestors().skip(1).chain([ZonePath::root()]) {
            let rules = self.by_folder.entry(dir.clone()).or_insert_with(|| read(folder, &dir));
            let below = path.below(&dir).unwrap_or(path.as_str());
            if let Some(ignored) = rules.as_ref().and_then(|rules| rules.verdict(below, is_dir)) {
                return ignored.then(|| format!("{} names it", dir.join(GITIGNORE)));
            }
        }
        self.is_temporary(path, is_dir).then(|| "its name is that of a temporary file".into())
    }
}

fn read(folder: &Folder, dir: &ZonePath) -> Option<Ignores> {
    let rules = Ignores::parse(&folder.read(&dir.join(GITIGNORE), 1_000_000).ok()??);
    // One that names the settings too is there to hide the whole zone from the code branch.
    (!dir.is_root() || rules.verdict(Settings::path().as_str(), false) != Some(true)).then_some(rules)
}

//! Paths inside the zone.

use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::error::refuse;

/// No real zone comes near this, and it bounds every recursion over folders.
const DEEPEST: usize = 32;

/// A relative, `/`-separated path that cannot leave the zone or enter a `.git` folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ZonePath(String);

impl ZonePath {
    /// The zone itself.
    pub const fn root() -> Self {
        Self(String::new())
    }

    pub fn parse(path: &str) -> Result<Self> {
        let fault = match path.split('/').count() {
            depth if depth > DEEPEST => Some("it is more than 32 folders deep"),
            _ => path.split('/').find_map(fault),
        };
        match fault {
            None => Ok(Self(path.to_owned())),
            Some(fault) => Err(refuse(
                format!("{path:?} cannot be a path in the zone: {fault}"),
                "write it from the zone's root, as in shop_team/notes.md",
            )),
        }
    }

    /// Extends the path by text that the program made. For any other text, use [`Self::child`].
    pub fn join(&self, rest: &str) -> Self {
        debug_assert!(rest.split('/').all(|part| fault(part).is_none()), "{rest:?}");
        Self(self.joined(rest))
    }

    /// The entry of this folder with a name that came from a disk or a tree.
    pub fn child(&self, name: &str) -> Result<Self> {
        if name.contains('/') {
            return Err(refuse(format!("the file name {name:?} contains a slash"), "rename it"));
        }
        // This folder is known to be valid, and a listing makes a path for every entry.
        let depth = self.0.bytes().filter(|&byte| byte == b'/').count() + 2;
        let path = self.joined(name);
        if depth <= DEEPEST && fault(name).is_none() { Ok(Self(path)) } else { Self::parse(&path) }
    }

    fn joined(&self, rest: &str) -> String {
        if self.is_root() { rest.to_owned() } else { [&self.0, "/", rest].concat() }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|segment| !segment.is_empty())
    }

    /// The folder that holds this path. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned())
    }

    /// This path, and then each folder around it, short of the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| Some(path.parent()))
            .take_while(|path| !path.is_root())
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Whether this is `dir` or lies below it.
    pub fn is_within(&self, dir: &Self) -> bool {
        self.below(dir).is_some()
    }

    /// What follows `dir` in this path: empty for `dir` itself.
    pub fn below(&self, dir: &Self) -> Option<&str> {
        match self.0.strip_prefix(&dir.0)? {
            rest if rest.is_empty() || dir.is_root() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    /// Where this path is after `from` has moved to `to`, if the move concerns it.
    pub fn moved(&self, from: &Self, to: &Self) -> Option<Self> {
        Some(match self.below(from)? {
            "" => to.clone(),
            rest => to.join(rest),
        })
    }
}

fn fault(segment: &str) -> Option<&'static str> {
    match segment {
        "" => Some("it is empty or absolute, or has an empty part"),
        "." | ".." => Some("it has a `.` or `..` part"),
        _ if segment.len() > 255 => Some("a part is longer than 255 bytes"),
        _ if segment.contains('\\') => Some("it contains a backslash"),
        _ if segment.contains(char::is_control) => Some("it contains a control character"),
        _ if names_git_folder(segment) => Some("it has a `.git` part"),
        _ => None,
    }
}

/// NTFS ignores trailing dots, spaces and streams, and HFS+ some invisible characters.
fn names_git_folder(segment: &str) -> bool {
    let invisible = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    if segment.is_ascii() && !segment.starts_with(['.', 'g', 'G']) {
        return false;
    }
    let name: String = segment.chars().take_while(|&c| c != ':').filter(|c| !invisible(c)).collect();
    let name = name.trim_end_matches(['.', ' ']);
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

impl TryFrom<String> for ZonePath {
    type Error = anyhow::Error;

    fn try_from(path: String) -> Result<Self> {
        Self::parse(&path)
    }
}

impl fmt::Display for ZonePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_cannot_leave_the_zone_or_enter_git() {
        for path in
            ["", "/etc", "a/../b", "a//b", "a/.GIT/x", ".git. /x", "GIT~1", ".g\u{200c}it", "a\\b", "a\nb"]
        {
            assert!(ZonePath::parse(path).is_err(), "{path:?}");
        }
        assert!(ZonePath::parse("결제/.gitignore").is_ok());
    }

    #[test]
    fn containment_goes_by_whole_segments() {
        let path = ZonePath::parse("shop_team/notes.md").unwrap();
        assert!(path.is_within(&ZonePath::root()) && path.is_within(&path.parent()));
        assert!(!path.is_within(&ZonePath::parse("shop").unwrap()));
    }
}

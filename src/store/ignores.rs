//! Patterns as git reads them in a `.gitignore`.

use gix::glob::pattern::Case;

use crate::format::text;

pub struct Ignores(Vec<gix::glob::Pattern>);

impl Ignores {
    pub fn parse(file: &[u8]) -> Self {
        let file = text::decode(file);
        let lines = file.lines().filter(|line| !line.starts_with('#'));
        let lines = lines.map(|line| if line.ends_with("\\ ") { line } else { line.trim_end_matches(' ') });
        Self(lines.filter_map(|line| gix::glob::Pattern::from_bytes(line.as_bytes())).collect())
    }

    /// Whether the last pattern that matches `path`, from the file's folder, leaves it out or lets it in.
    pub fn verdict(&self, path: &str, is_dir: bool) -> Option<bool> {
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let mode = gix::glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let mut matching = self.0.iter().filter(|pattern| {
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_dir), Case::Sensitive, mode)
        });
        matching.next_back().map(|pattern| !pattern.is_negative())
    }
}

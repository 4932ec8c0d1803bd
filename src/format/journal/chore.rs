//! Telling the commands that a successor will want to run again from those that only look around.

use crate::format::text;

/// Programs that read or print, and whose line says nothing about how the project is built or tested.
#[rustfmt::skip]
const GLANCES: &[&str] = &[
    "atwz", "awk", "cat", "cd", "diff", "du", "echo", "file", "find", "git", "grep", "head", "jq", "ls", "mkdir",
    "printf", "pwd", "rg", "sed", "sleep", "sort", "stat", "tail", "tree", "true", "wc", "which",
];

/// Words by which a command is known to check the work.
const CHECKS: &[&str] = &["test", "spec", "check", "lint", "clippy", "vet", "tsc", "mypy", "tox", "verify"];

const LONGEST: usize = 240;

/// The command without the `cd` before it and the trimming of its output, unless it is a mere glance.
pub fn gist(command: &str) -> Option<String> {
    let command = text::one_line(command);
    let moved = command.strip_prefix("cd ").and_then(|rest| rest.split_once(" && "));
    let (folder, rest) = moved.map_or((None, command.as_str()), |(folder, rest)| (Some(folder), rest));
    let end = [" 2>&1", " | head", " | tail"].iter().filter_map(|trim| rest.find(trim)).min();
    let rest = &rest[..end.unwrap_or(rest.len())];
    let mut programs = rest.split("&&").filter_map(|part| part.split_whitespace().next());
    programs.find(|program| !GLANCES.contains(program))?;
    // An absolute folder is usually the project's, on a machine that may be gone.
    let folder = folder.filter(|folder| !folder.trim_start_matches(['"', '\'']).starts_with(['/', '~']));
    Some(text::cut(&folder.map_or(rest.to_owned(), |folder| format!("cd {folder} && {rest}")), LONGEST))
}

/// Whether the command runs tests, a linter or a type checker.
pub fn is_check(command: &str) -> bool {
    let is_check = |word: &str| CHECKS.iter().any(|check| word.trim_end_matches('s').ends_with(check));
    gist(command).is_some_and(|gist| gist.split([' ', '/', ':', '.', '-', '_']).take(12).any(is_check))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_again_however_its_output_was_trimmed() {
        assert_eq!(gist("cd /home/me/shop && cargo test 2>&1 | tail -5").as_deref(), Some("cargo test"));
        assert_eq!(gist("cd web && npm test | head").as_deref(), Some("cd web && npm test"));
        assert_eq!(gist("ls src && git status"), None);
        assert!(is_check("uv run pytest -q") && !is_check("cargo build") && !is_check("cat tests/a.rs"));
    }
}

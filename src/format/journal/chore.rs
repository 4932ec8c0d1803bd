//! What a shell command is for: whether it only looks around, checks the work, or changes something.

use crate::format::text;

/// Programs that read or print, and whose line says nothing about how the project is built or tested.
#[rustfmt::skip]
const GLANCES: &[&str] = &[
    "[", "atwz", "awk", "cat", "cd", "date", "df", "diff", "du", "echo", "fd", "file", "find", "for", "git", "grep",
    "head", "jq", "ls", "lsof", "mkdir", "nl", "pgrep", "printenv", "printf", "ps", "pwd", "readlink", "rg", "sed",
    "sleep", "sort", "stat", "tail", "test", "tree", "true", "type", "wc", "which", "xxd",
];

/// Words that make a glance of any program, as in `gh pr view` and `cargo --version`.
const QUERIES: &[&str] =
    &["--help", "--version", "api", "diff", "info", "list", "logs", "show", "status", "view"];

#[rustfmt::skip]
const GIT_CHANGES: &[&str] = &[
    "checkout", "cherry-pick", "commit", "merge", "pull", "push", "rebase", "reset", "restore", "revert", "stash",
    "switch",
];

/// Words by which a command is known to check the work.
const TESTS: &[&str] = &["test", "spec", "tox", "verify"];
const LINTS: &[&str] = &["check", "lint", "clippy", "vet", "tsc", "mypy"];
const BUILDS: &[&str] = &["build", "compile"];

/// Programs that run a project's own tasks, whatever its language.
const TASK_RUNNERS: &[&str] = &["just", "make", "mise", "nox", "rake", "task", "tox"];

/// Arguments that do not narrow what a check covers.
#[rustfmt::skip]
const NOT_NARROWING: &[&str] = &[
    ".", "./...", "--", "-q", "-s", "-v", "-vv", "-x", "-count=1", "-race", "--all", "--all-targets", "--nocapture",
    "--quiet", "--verbose", "--workspace",
];

const LONGEST: usize = 240;

#[derive(Clone, Copy, PartialEq)]
pub enum CheckKind {
    Tests,
    Lint,
    Build,
}

/// The command without the `cd` before it and the trimming of its output, unless it is a mere glance.
pub fn gist(command: &str) -> Option<String> {
    let command = trimmed(command);
    let does_something = !parts(&command).all(is_glance);
    does_something.then(|| text::cut(&command, LONGEST))
}

/// The [`gist`], or else the step by which git changed something.
pub fn action(command: &str) -> Option<String> {
    let git_change =
        || parts(&trimmed(command)).filter(|part| git_change(part).is_some()).last().map(str::to_owned);
    gist(command).or_else(|| git_change().map(|change| text::cut(&change, LONGEST)))
}

/// Whether a successor may want to run the command again.
pub fn is_reusable(command: &str) -> bool {
    parts(command).any(|part| !is_glance(part) && !moves_files(part))
}

pub fn is_push(command: &str) -> bool {
    parts(command).any(|part| git_change(part) == Some("push"))
}

/// Whether the command runs tests, a linter or a type checker.
pub fn is_check(command: &str) -> bool {
    gist(command).is_some_and(|gist| checks(&gist).iter().any(|(kind, _)| *kind != CheckKind::Build))
}

/// The parts of a [`gist`] that check the work.
pub fn checks(gist: &str) -> Vec<(CheckKind, &str)> {
    parts(gist).filter(|part| !is_glance(part)).filter_map(|part| Some((check_kind(part)?, part))).collect()
}

/// Whether the success of the check `passed` shows that the check `failed` would now pass too.
pub fn covers(passed: &str, failed: &str) -> bool {
    let (kind, failed_kind) = (check_kind(passed), check_kind(failed));
    let (passed, failed) = (arguments(passed), arguments(failed));
    let Some(program) = passed.first() else { return false };
    let is_whole_task =
        TASK_RUNNERS.contains(program) && passed.last().is_some_and(|task| check_kind(task).is_some());
    if kind == Some(CheckKind::Tests) && failed_kind == Some(CheckKind::Build) {
        return is_whole_task || failed.first() == Some(program);
    }
    let is_no_narrower = passed.iter().all(|argument| failed.contains(argument));
    kind == failed_kind && (is_no_narrower || (is_whole_task && failed.first() != Some(program)))
}

/// Whether two commands are attempts at one thing, as `git push` and `git push -u origin main` are.
pub fn is_retry(one: &str, other: &str) -> bool {
    arguments(one).iter().take(2).eq(arguments(other).iter().take(2))
}

fn trimmed(command: &str) -> String {
    let command = text::one_line(command);
    // An absolute folder is usually the project's, on a machine that may be gone.
    let enters_project = |part: &&str| {
        part.strip_prefix("cd ").is_some_and(|to| to.trim_start_matches(['"', '\'']).starts_with(['/', '~']))
    };
    parts(&command).skip_while(enters_project).map(without_trimming).collect::<Vec<_>>().join(" && ")
}

fn without_trimming(part: &str) -> &str {
    let end = [" 2>&1", " | head", " | tail"].iter().filter_map(|trim| part.find(trim)).min();
    &part[..end.unwrap_or(part.len())]
}

fn parts(command: &str) -> impl Iterator<Item = &str> {
    command.split("&&").map(str::trim)
}

fn arguments(part: &str) -> Vec<&str> {
    let is_variable = |word: &&str| word.contains('=');
    part.split_whitespace().skip_while(is_variable).filter(|word| !NOT_NARROWING.contains(word)).collect()
}

fn is_glance(part: &str) -> bool {
    let words = arguments(part);
    let Some((program, rest)) = words.split_first() else { return true };
    let is_query = rest.iter().take(2).any(|word| QUERIES.contains(word));
    GLANCES.contains(program) || (is_query && !TASK_RUNNERS.contains(program) && check_kind(part).is_none())
}

fn moves_files(part: &str) -> bool {
    matches!(arguments(part).first(), Some(&("rm" | "mv" | "cp" | "touch" | "chmod")))
}

fn git_change(part: &str) -> Option<&str> {
    let subcommand = match arguments(part)[..] {
        ["git", "-C" | "-c", _, subcommand, ..] | ["git", subcommand, ..] => subcommand,
        _ => return None,
    };
    GIT_CHANGES.contains(&subcommand).then_some(subcommand)
}

fn check_kind(part: &str) -> Option<CheckKind> {
    let kinds = [(TESTS, CheckKind::Tests), (LINTS, CheckKind::Lint), (BUILDS, CheckKind::Build)];
    let kind_of = |word: &str| {
        let is_named = |names: &[&str]| names.iter().any(|name| word.trim_end_matches('s').ends_with(name));
        kinds.iter().find(|(names, _)| is_named(names)).map(|(_, kind)| *kind)
    };
    // What is quoted is a message or a script, which may speak of tests.
    let unquoted = part.split(['"', '\'']).next().unwrap_or_default();
    let words = unquoted.split([' ', '/', ':', '.', '-', '_']).take(12);
    if moves_files(part) { None } else { words.filter(|word| *word != "latest").find_map(kind_of) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_again_however_its_output_was_trimmed() {
        assert_eq!(gist("cd /home/me/shop && cargo test 2>&1 | tail -5").as_deref(), Some("cargo test"));
        assert_eq!(gist("cd web && npm test | head").as_deref(), Some("cd web && npm test"));
        assert_eq!(gist("ls src && git status && gh pr view 7"), None);
        assert!(is_check("uv run pytest -q") && !is_check("cargo build") && !is_check("cat tests/a.rs"));
        assert_eq!(action("git add . && git -C shop push 2>&1").as_deref(), Some("git -C shop push"));
    }

    #[test]
    fn only_a_check_that_is_as_wide_makes_up_for_a_failure() {
        assert!(covers("cargo test -q", "cargo test refunds") && covers("make test", "pytest tests/a.py"));
        assert!(covers("cargo test", "cargo build"));
        for narrower in ["cargo test refunds", "cargo test --lib", "cargo clippy", "npm test", "make lint"] {
            assert!(!covers(narrower, "cargo test"), "{narrower}");
        }
        assert!(!covers("make test-unit", "make test-e2e"));
    }
}

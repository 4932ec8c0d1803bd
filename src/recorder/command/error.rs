//! Picks the few lines of a command's output that name its error.
//!
//! It goes by the shapes that compilers, test runners and shells give such lines. Output that has none of
//! those shapes is not kept, however short it is.

use std::borrow::Cow;

use crate::format::journal::Outcome;
use crate::format::text;

/// In characters, for all the lines together, as a journal stores them.
const LONGEST: usize = 300;
/// What a line break takes in a journal.
const BREAK: usize = 3;
/// A line that would be cut to less than this is left out.
const SHORTEST: usize = 24;
/// A longer line is data, in bytes.
const LONGEST_LINE: usize = 2_000;
const MOST_TESTS: usize = 2;
const MOST_CAUSES: usize = 3;

/// Programs that show what is in a file or a log, which may be the errors of another day.
const VIEWERS: [&str; 14] =
    ["awk", "cat", "cd", "diff", "echo", "find", "gh", "git", "grep", "head", "ls", "rg", "sed", "tail"];

/// How the words end by which a command is known to test or to build.
#[rustfmt::skip]
const JOBS: [&str; 26] = [
    "build", "cargo", "cc", "check", "ci", "clang", "clippy", "compile", "g++", "gradle", "gradlew", "javac", "jest",
    "lint", "make", "mocha", "mvn", "mypy", "ninja", "ruff", "rustc", "spec", "test", "tox", "tsc", "vet",
];

/// What systems and shells say, in lower case.
const COMPLAINTS: [&str; 14] = [
    ": not found",
    "address already in use",
    "command not found",
    "connection refused",
    "could not resolve",
    "is not recognized as",
    "no matches found",
    "no space left",
    "no such file or directory",
    "operation not permitted",
    "permission denied",
    "segmentation fault",
    "syntax error",
    "unbound variable",
];

/// Words of a line that is the best there is, when no line has a known shape.
#[rustfmt::skip]
const HINTS: [&str; 16] = [
    "can't ", "cannot ", "could not ", "denied", "error", "fail", "illegal ", "invalid ", "missing ", "not allowed",
    "not defined", "not found", "nothing to commit", "unable to ", "unknown ", "unrecognized ",
];

/// What a line of output says about a failure.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// It names a test that failed.
    FailedTest,
    /// A compiler's or a linter's error.
    Diagnostic,
    /// An exception, a panic or a program's complaint. A test that passes may print one too.
    Message,
    /// It says only that the run failed.
    Verdict,
    Hint,
}

/// The lines that name the error, whole and not yet redacted. There are none if nothing went wrong.
pub fn lines(command: &str, outcome: Outcome, output: &str) -> Vec<String> {
    let has_failed = outcome == Outcome::Failed;
    if !outcome.is_failure() && !may_hide_failure(command) {
        return Vec::new();
    }
    let output = without_colours(output);
    let lines: Vec<&str> = output.split(['\n', '\r']).map(unlabelled).filter(|it| !it.is_empty()).collect();
    let signs: Vec<Option<Sign>> = lines.iter().map(|line| sign(line)).collect();
    let having = |wanted: &[Sign]| -> Vec<usize> {
        (0..lines.len()).filter(|&index| signs[index].is_some_and(|sign| wanted.contains(&sign))).collect()
    };
    if !has_failed && having(&[Sign::FailedTest, Sign::Diagnostic, Sign::Verdict]).is_empty() {
        return Vec::new();
    }

    let tests = having(&[Sign::FailedTest]);
    let mut causes = having(&[Sign::Diagnostic, Sign::Message]);
    let mut picked: Vec<usize> = Vec::new();
    if let Some(&first) = tests.first() {
        let details = go_details(&lines, first);
        // What was printed long before the first failure is the log of tests that passed.
        let later = causes.partition_point(|&cause| cause < first);
        causes = if !details.is_empty() {
            details
        } else if later < causes.len() {
            causes.split_off(later)
        } else {
            causes.split_off(later.saturating_sub(MOST_TESTS))
        };
        picked.push(first);
    }
    for &cause in causes.iter().take(MOST_CAUSES) {
        picked.push(cause);
        picked.extend((cause + 1..lines.len()).take(continuation(&lines[cause..])));
    }
    picked.extend(tests.iter().skip(1).take(MOST_TESTS - 1));
    if picked.is_empty() {
        picked.extend(having(&[Sign::Hint]).last().filter(|_| has_failed));
        picked.extend(having(&[Sign::Verdict]).first());
    }

    let mut named: Vec<String> = Vec::new();
    for line in picked.into_iter().map(|index| lines[index]).filter(|line| line.len() <= LONGEST_LINE) {
        if named.iter().all(|earlier| earlier != line) {
            named.push(line.to_owned());
        }
    }
    named
}

/// Shortens lines that have been redacted to what a journal keeps. The first ones matter most.
pub fn shortened(redacted: &str) -> String {
    let lines: Vec<String> = redacted.lines().map(text::one_line).collect();
    let share = if lines.len() == 1 { LONGEST } else { LONGEST * 2 / 3 };
    let (mut kept, mut room) = (Vec::new(), LONGEST);
    for line in lines {
        if room < SHORTEST.min(line.chars().count()) {
            break;
        }
        let line = text::cut(&line, share.min(room));
        room = room.saturating_sub(line.chars().count() + BREAK);
        kept.push(line);
    }
    kept.join("\n")
}

/// Whether the command tests or builds, and then goes on, so that its status is that of what came last.
fn may_hide_failure(command: &str) -> bool {
    let is_job = |word: &str| JOBS.iter().any(|job| word.trim_end_matches('s').ends_with(job));
    let runs_job = |part: &str| {
        let is_viewer = part.split_whitespace().next().is_some_and(|program| VIEWERS.contains(&program));
        !is_viewer && part.split([' ', '/', ':', '.', '-', '_', '(']).any(is_job)
    };
    let before_the_last = command.trim_end().rsplit_once(['|', ';', '\n']);
    before_the_last.is_some_and(|(start, _)| start.split(['|', ';', '\n', '&']).any(runs_job))
}

fn sign(line: &str) -> Option<Sign> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    let lower = line.to_ascii_lowercase();
    if is_verdict(line, &lower) {
        Some(Sign::Verdict)
    } else if is_failed_test(line) {
        Some(Sign::FailedTest)
    } else if is_harmless(line, &lower) {
        None
    } else if is_diagnostic(line) {
        Some(Sign::Diagnostic)
    } else if is_message(line, &lower) {
        Some(Sign::Message)
    } else {
        contains_any(&lower, &HINTS).then_some(Sign::Hint)
    }
}

fn is_verdict(line: &str, lower: &str) -> bool {
    let starts = [
        "build failed",
        "collect2: ",
        "error: aborting due to",
        "error: could not compile",
        "error: failed to push",
        "error: test failed",
        "error task failed",
        "fail\t",
        "failed (",
        "test result: failed",
    ];
    let counts_failures = lower.match_indices(" fail").any(|(at, _)| {
        let count = lower[..at].rsplit(' ').next().and_then(|word| word.parse::<u32>().ok());
        count.is_some_and(|count| count > 0) && (lower.contains(" pass") || lower.starts_with(['=', '1']))
    });
    line == "FAIL" || starts_with_any(lower, &starts) || line.contains(": *** [") || counts_failures
}

fn is_failed_test(line: &str) -> bool {
    let is_heading = line.starts_with("● Console") || line.ends_with("failing tests:");
    let starts = ["--- FAIL", "FAIL ", "FAIL: ", "FAILED ", "not ok ", "● ", "✕ ", "✖ ", "× "];
    !is_heading && (starts_with_any(line, &starts) || line.ends_with(" FAILED") || line.contains(" FAILED  "))
}

/// Warnings, tests that pass, frames of a stack, and quoted source.
fn is_harmless(line: &str, lower: &str) -> bool {
    let starts = ["--- PASS", "=== ", "ok ", "PASS", "✓", "✔", "at ", "+", "|", ">", "//", "# ", "hint: "];
    let is_source = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
    is_source
        || starts_with_any(line, &starts)
        || line.ends_with("... ok")
        || starts_with_any(lower, &["warning", "note: "])
        || contains_any(lower, &[": warning", ": note: "])
}

fn is_diagnostic(line: &str) -> bool {
    let marks =
        [": error: ", ": error TS", "- error TS", ": fatal error", "  error  ", "undefined reference to"];
    starts_with_any(line, &["error[", "error TS"]) || contains_any(line, &marks) || has_position(line)
}

/// As in `cart.go:12:5: undefined: total`.
fn has_position(line: &str) -> bool {
    let Some((place, _)) = line.split_once(": ") else { return false };
    let parts: Vec<&str> = place.rsplitn(3, ':').collect();
    let is_number = |part: &str| part.parse::<u32>().is_ok();
    matches!(parts[..], [column, row, file]
        if is_number(column) && is_number(row) && file.contains('.') && !file.contains(' '))
}

fn is_message(line: &str, lower: &str) -> bool {
    let first_word = line.split([' ', ':']).next().unwrap_or_default();
    let is_exception = (first_word.ends_with("Error") || first_word.ends_with("Exception"))
        && (line == first_word || starts_with_any(&line[first_word.len()..], &[":", " ["]));
    let starts = ["! [", "conflict (", "error:", "exception in ", "fatal:", "npm err", "panic:"];
    is_exception
        || starts_with_any(lower, &starts)
        || starts_with_any(line, &["E   ", "ERROR ", "Expected: ", "Received: "])
        || line.contains(" panicked at ")
        || line.contains(": *** ")
        || contains_any(lower, &COMPLAINTS)
}

/// How many of the lines after the first finish what it says.
fn continuation(lines: &[&str]) -> usize {
    let next = |index: usize| lines.get(index).copied().unwrap_or_default();
    if lines[0].contains(" panicked at ") && lines[0].ends_with(':') {
        if next(2).starts_with("left: ") { 3 } else { 1 }
    } else {
        usize::from(next(1).starts_with("--> ") || lines[0].ends_with(':'))
    }
}

/// What a test of Go's said as it failed. That follows the test's name or, with `-v`, comes before it.
fn go_details(lines: &[&str], test: usize) -> Vec<usize> {
    let is_detail = |index: &usize| lines[*index].contains("_test.go:");
    let is_subtest = |index: &usize| lines[*index].starts_with("--- ");
    if !lines[test].starts_with("--- FAIL") {
        return Vec::new();
    }
    let after: Vec<usize> = (test..lines.len()).skip_while(is_subtest).take_while(is_detail).collect();
    if !after.is_empty() {
        return after;
    }
    let before = (0..test).rev().take_while(|index| !lines[*index].starts_with("--- PASS"));
    before.filter(is_detail).take(1).collect()
}

/// The line without the label that a runner of tasks puts before each, as in `[lint] `.
fn unlabelled(line: &str) -> &str {
    let line = line.trim();
    match line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        Some((label, rest)) if label != "ERROR" && !label.contains(' ') => rest.trim_start(),
        _ => line,
    }
}

fn without_colours(output: &str) -> Cow<'_, str> {
    let Some((start, rest)) = output.split_once("\x1b[") else { return output.into() };
    let after_code = |part| str::split_once(part, |c: char| c.is_ascii_alphabetic()).map_or("", |it| it.1);
    [start].into_iter().chain(rest.split("\x1b[").map(after_code)).collect()
}

fn starts_with_any(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

fn contains_any(line: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| line.contains(part))
}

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
#[rustfmt::skip]
const VIEWERS: [&str; 24] = [
    "atwz", "awk", "bat", "cat", "cd", "curl", "diff", "echo", "find", "gh", "git", "grep", "head", "journalctl", "jq",
    "less", "ls", "nl", "printf", "rg", "sed", "sleep", "sort", "tail",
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
        // The summary of pytest has each test's cause on its line.
        causes =
            if !details.is_empty() || (lines[first].starts_with("FAILED ") && lines[first].contains(" - ")) {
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
        let hint =
            having(&[Sign::Hint]).pop().or(lines.iter().position(|line| is_programs_own(line, command)));
        picked.extend(hint.filter(|_| has_failed));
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

/// Whether the command may test or build, and then goes on, so that its status is that of what came last.
fn may_hide_failure(command: &str) -> bool {
    let Some((start, _)) = command.trim_end().rsplit_once(['|', ';', '\n']) else { return false };
    let runs_something = |pipeline: &str| {
        let mut words = pipeline.split('|').next().unwrap_or_default().split_whitespace();
        words.next().is_some_and(|program| !VIEWERS.contains(&program)) && words.all(|word| word != "logs")
    };
    start.split([';', '\n']).flat_map(|list| list.split("&&")).any(runs_something)
}

/// As in `curl: (7) ...`, from a program that the command names.
fn is_programs_own(line: &str, command: &str) -> bool {
    line.split_once(": ").is_some_and(|(program, _)| command.split_whitespace().next() == Some(program))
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
        (contains_any(&lower, &HINTS) && !line.contains("(\"")).then_some(Sign::Hint)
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
    let starts =
        ["--- PASS", "=== ", "ok ", "PASS", "✓", "✔", "at ", "+", "|", ">", "//", "# ", "hint: ", "E    "];
    let is_source = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
    is_source
        || starts_with_any(line, &starts)
        || line.ends_with("... ok")
        || line == "npm error"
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
    } else if lines[0].ends_with(": |-") {
        2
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

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(command: &str, outcome: Outcome, output: &str) -> String {
        shortened(&lines(command, outcome, output).join("\n"))
    }

    #[test]
    fn each_tools_error_is_found_among_its_other_output() {
        let cases = [
            (
                "warning: unused variable: `a`\n --> a.rs:1:5\nerror[E0308]: mismatched types\n --> a.rs:2:9\n  |\n\
                 2 | let x: Error = 1;\nerror: could not compile `a` (lib) due to 1 previous error",
                "error[E0308]: mismatched types\n--> a.rs:2:9",
            ),
            (
                "test error_is_named ... ok\ntest rounds ... FAILED\n\nthread 'rounds' panicked at b.rs:1:41:\n\
                 assertion `left == right` failed\n  left: 2\n right: 3\ntest result: FAILED. 1 passed; 1 failed",
                "test rounds ... FAILED\nthread 'rounds' panicked at b.rs:1:41:\nassertion `left == right` failed\nleft: 2\nright: 3",
            ),
            (
                "Error: only a log\n--- FAIL: TestTax (0.01s)\n    tax_test.go:9: got 1, want 2\nFAIL\nFAIL\tshop\t0.1s",
                "--- FAIL: TestTax (0.01s)\ntax_test.go:9: got 1, want 2",
            ),
            ("[lint] $ go vet\n[lint] tax.go:3:9: undefined: rate\n\t^", "tax.go:3:9: undefined: rate"),
            (
                "E       assert 3 == 4\nFAILED test_a.py::test_total - assert 3 == 4\n=== 1 failed, 1 passed in 0.1s ===",
                "FAILED test_a.py::test_total - assert 3 == 4",
            ),
            (
                "Traceback (most recent call last):\n  File \"s.py\", line 2\nKeyError: 'sku'",
                "KeyError: 'sku'",
            ),
            ("start\nTypeError: a is null\n    at Object.<anonymous> (n.js:3:3)", "TypeError: a is null"),
            (
                "\x1b[96mt.ts\x1b[0m:1:5 - \x1b[91merror\x1b[0m TS2304: No 'foo'.",
                "t.ts:1:5 - error TS2304: No 'foo'.",
            ),
            (
                "c.c:1:7: warning: unused\nc.c:1:27: error: 'x' undeclared\nmake: *** [all] Error 1",
                "c.c:1:27: error: 'x' undeclared",
            ),
            (
                "Auto-merging a\nCONFLICT (content): Merge conflict in a",
                "CONFLICT (content): Merge conflict in a",
            ),
            ("bash: line 1: nope: command not found", "bash: line 1: nope: command not found"),
            ("name,card\nAda,4242", ""),
        ];
        for (output, expected) in cases {
            assert_eq!(kept("run", Outcome::Failed, output), expected);
        }
    }

    #[test]
    fn a_command_that_succeeds_keeps_only_the_failure_of_a_job_in_its_pipe() {
        let failure = "--- FAIL: TestTax (0.01s)";
        assert_eq!(kept("cd a && go test 2>&1 | tail", Outcome::Done, failure), failure);
        assert_eq!(kept("go test", Outcome::Done, failure), "");
        assert_eq!(kept("cat old.log | uniq | tail", Outcome::Done, failure), "");
        assert_eq!(
            kept("go test | tail", Outcome::Done, "Error: expected\nok  \tshop\n3 passed, 0 failed"),
            ""
        );
    }

    #[test]
    fn long_errors_are_cut_to_the_limit() {
        let output: String = (0..9).map(|row| format!("a.go:{row}:1: {}\n", "é".repeat(170))).collect();
        let stored = kept("go build", Outcome::Failed, &output).replace('\n', " ⏎ ");
        assert!(stored.starts_with("a.go:0:1") && (280..=LONGEST).contains(&stored.chars().count()));
    }
}

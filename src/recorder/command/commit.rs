//! The commits that a command made, each with its subject.

use super::FinishedCommand;
use crate::format::journal::{Line, Outcome};
use crate::format::text;
use crate::recorder::client::shell;
use crate::recorder::files;
use crate::store::Location;

/// How much of the end of a reflog is searched, in bytes.
const RECENT_REFLOG: u64 = 256 << 10;
/// How far from its command a commit with the right subject may be dated, in seconds.
const SAME_SITTING: i64 = 3_600;

/// A `git commit` in a command line.
struct Invocation {
    /// `None` if the message is in a file, or is that of an earlier commit.
    subject: Option<String>,
    is_quiet: bool,
}

pub fn made_by(command: &FinishedCommand) -> Vec<Line> {
    if !["commit", "cherry-pick", "revert"].iter().any(|word| command.line.contains(word)) {
        return Vec::new();
    }
    let reported: Vec<Line> = command.output.lines().filter_map(reported).collect();
    if !reported.is_empty() || command.output.contains("nothing to commit") {
        return reported;
    }
    let commands = shell::commands(command.line).into_iter();
    let invocations = commands.filter_map(|words| {
        let rest = &command.line[words[0].start..];
        Invocation::of(&Vec::from_iter(words.into_iter().map(|word| &command.line[word])), rest)
    });
    invocations.filter_map(|invocation| unreported(command, &invocation)).collect()
}

/// As in `[main 3f2a9c1] Subject`.
fn reported(line: &str) -> Option<Line> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    is_hash(hash).then(|| Line::commit(Some(hash), subject))
}

/// Git printed nothing of the commit, so the reflog must say, or a `git log --oneline` that followed.
fn unreported(command: &FinishedCommand, invocation: &Invocation) -> Option<Line> {
    let subject = invocation.subject.as_deref();
    let logged = in_reflog(command, subject);
    if logged.is_some() || !invocation.is_quiet || command.outcome != Outcome::Done {
        return logged;
    }
    let subject = subject?;
    let mut listed = command.output.lines().filter_map(|line| line.strip_suffix(subject)?.split(' ').next());
    Some(Line::commit(listed.find(|word| is_hash(word)), subject))
}

fn in_reflog(command: &FinishedCommand, subject: Option<&str>) -> Option<Line> {
    let reflog =
        files::end_of(&Location::find(command.folder)?.git_dir().join("logs/HEAD"), RECENT_REFLOG).ok()?;
    let slack = if subject.is_some() { SAME_SITTING } else { 1 };
    let (began, ended) = (command.began.timestamp(), command.ended.timestamp());
    // A line is `OLD NEW Name <email> SECONDS ZONE`, a tab, and `commit: Subject`.
    let commits = reflog.lines().rev().filter_map(|line| {
        let (head, message) = line.split_once('\t')?;
        let (_, its_subject) = message.strip_prefix("commit")?.split_once(": ")?;
        let at: i64 = head.rsplit(' ').nth(1)?.parse().ok()?;
        let distance = (began - at).max(at - ended).max(0);
        let fits = distance <= slack && subject.is_none_or(|subject| subject == its_subject);
        fits.then_some((distance, head.split(' ').nth(1)?, its_subject))
    });
    let (_, hash, subject) = commits.min_by_key(|(distance, ..)| *distance)?;
    Some(Line::commit(Some(text::abbreviate(hash)), subject))
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Invocation {
    /// `words` are those of one simple command, with their quotes. `rest` is the line from there on.
    fn of(words: &[&str], rest: &str) -> Option<Self> {
        let git = words.iter().position(|word| word.rsplit('/').next() == Some("git"))?;
        let mut arguments = words[git..].iter().copied().skip_while(|word| *word != "commit");
        arguments.next()?;
        let mut invocation = Self { subject: None, is_quiet: false };
        while let Some(word) = arguments.next() {
            let (flags, value) = match word.strip_prefix('-') {
                Some("-dry-run") => return None,
                Some("-quiet") => ("q", None),
                Some("-message") => ("", Some("")),
                Some(long) if long.starts_with('-') => ("", long.strip_prefix("-message=")),
                Some(short) => short.split_once('m').map_or((short, None), |(flags, it)| (flags, Some(it))),
                None => continue,
            };
            invocation.is_quiet |= flags.contains('q');
            let message = if value == Some("") { arguments.next() } else { value };
            if invocation.subject.is_none() {
                let reads_input = flags.contains('F') && rest.lines().next()?.contains("<<");
                invocation.subject =
                    if reads_input { here_document(rest) } else { message.and_then(subject_in) };
            }
        }
        Some(invocation)
    }
}

fn subject_in(argument: &str) -> Option<String> {
    if argument.contains("$(cat <<") {
        return here_document(argument);
    }
    first_line(&shlex::split(argument)?.concat())
}

/// The first line of the text that follows the line with `<<`.
fn here_document(source: &str) -> Option<String> {
    first_line(source.split_once("<<")?.1.split_once('\n')?.1)
}

fn first_line(message: &str) -> Option<String> {
    message.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}

//! A command that failed: what was done about it, and how its error is known again.

use super::passage::{PassageVoice, Quote, plain_lines};
use super::terms::Vocabulary;
use crate::format::journal::{Line, Verb, chore};
use crate::format::text;

/// How many steps after an error its command is looked for again.
const LONGEST_SEARCH: usize = 60;
/// If it never works, only so many steps are taken to be about the error.
const LONGEST_ATTEMPT: usize = 10;

/// In characters.
const LONGEST_COMMAND: usize = 120;
const LONGEST_WORDS: usize = 240;

/// The start of a line is enough to look it up by, and is left when a journal cuts the line short.
const TERMS_IN_KEY: usize = 4;

/// The command that failed, its error, which is `turn[error]`, and what was done about it.
pub fn story(turn: &[Line], error: usize, next_turn: &[Line]) -> Vec<Quote> {
    let command = turn[..error].last().map(command_of).unwrap_or_default();
    let mut story = vec![
        Quote(PassageVoice::Failed, text::cut(&command, LONGEST_COMMAND)),
        Quote(PassageVoice::Error, turn[error].text.clone()),
    ];
    let rest_of_turn = &turn[error + 1..];
    let after: Vec<&Line> = rest_of_turn.iter().chain(next_turn).take(LONGEST_SEARCH).collect();
    let worked = |index: usize| {
        let is_command = matches!(after[index].verb, Verb::Ran | Verb::UserRan | Verb::Ended);
        let hid_an_error = after.get(index + 1).is_some_and(|next| next.verb == Verb::Error);
        is_command && !after[index].outcome.is_failure() && !hid_an_error
    };
    let retries = |index: usize| !command.is_empty() && command_of(after[index]).contains(&command);
    let passed = (0..after.len()).find(|&index| worked(index) && retries(index));
    let end = passed.unwrap_or(rest_of_turn.len().min(LONGEST_ATTEMPT));

    let is_remedy = |index: &usize| {
        let command = &after[*index].text;
        worked(*index) && chore::gist(command).is_some() && !chore::is_check(command)
    };
    let remedies: Vec<usize> = (0..end).filter(is_remedy).collect();
    let last_edit = (0..end).rfind(|&index| after[index].edited().is_some());
    let last_change = remedies.last().copied().max(last_edit);

    // What is said just before the change gives its reason. Earlier words announce a search for one.
    let reason = last_change.and_then(|change| after[..change].iter().rev().find_map(|line| words(line)));
    story.extend(reason);
    for &remedy in &remedies[remedies.len().saturating_sub(2)..] {
        story.push(Quote(PassageVoice::Ran, text::cut(&command_of(after[remedy]), LONGEST_COMMAND)));
    }
    story.extend(edited_files(&after[..end]));
    story.extend(
        passed.map(|it| Quote(PassageVoice::Passed, text::cut(&command_of(after[it]), LONGEST_COMMAND))),
    );
    let mut closing = after.iter().skip(passed.unwrap_or(0)).take(LONGEST_ATTEMPT);
    story.extend(closing.find(|line| line.verb == Verb::Answer).and_then(|answer| words(answer)));
    story
}

fn command_of(line: &Line) -> String {
    chore::gist(&line.text).unwrap_or_else(|| text::one_line(&line.text))
}

fn words(line: &Line) -> Option<Quote> {
    let voice = match &line.verb {
        Verb::Said | Verb::Answer => PassageVoice::Agent,
        verb if verb.is_users() => PassageVoice::User,
        _ => return None,
    };
    Some(Quote(voice, text::cut(&Vec::from_iter(plain_lines(&line.text)).join(" "), LONGEST_WORDS)))
}

fn edited_files(steps: &[&Line]) -> Option<Quote> {
    let mut files: Vec<&str> = Vec::new();
    for file in steps.iter().rev().filter_map(|line| line.edited()) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    (!files.is_empty())
        .then(|| Quote(PassageVoice::Edited, text::cut(&text::some_of(&files, 2), LONGEST_COMMAND)))
}

/// What stays the same of an error each time that it is met.
pub fn signature(error: &str) -> String {
    let lines = error.lines().map(|line| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_place = |index: usize| {
            let is_before_line = words[index].contains('.') && words.get(index + 1) == Some(&"line");
            is_before_line || without_position(words[index]) != words[index]
        };
        let kept = (0..words.len()).filter(|&index| !is_place(index) && !words[index].ends_with('…'));
        let parts = kept.flat_map(|index| {
            without_folders(words[index]).split(|c: char| !c.is_alphanumeric() && c != '_')
        });
        let is_lasting = |part: &&str| !part.starts_with(|c: char| c.is_ascii_digit()) && !is_random(part);
        Vec::from_iter(parts.filter(is_lasting)).join(" ")
    });
    Vec::from_iter(lines).join("\n")
}

/// One made-up term for each line of an error, by which the index finds the same line.
pub fn keys(error: &str, vocabulary: &mut Vocabulary) -> Vec<String> {
    let mut keys = Vec::new();
    for line in signature(error).lines() {
        let terms = vocabulary.spaced(line);
        let start: Vec<&str> = terms.split_terminator(' ').take(TERMS_IN_KEY).collect();
        if !start.is_empty() {
            keys.push(format!("0e{}", text::short_id(&start)));
        }
    }
    keys
}

/// The file of `cart.go:12:5:` or `cart.ts(12,5)`. Any other word comes back as it is.
pub fn without_position(word: &str) -> &str {
    let starts_position = |(at, _): &(usize, &str)| {
        let extension = word[..*at].rsplit_once('.').map_or("", |(_, extension)| extension);
        extension.starts_with(char::is_alphabetic) && word[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    word.match_indices([':', '(']).find(starts_position).map_or(word, |(at, _)| &word[..at])
}

pub fn without_folders(word: &str) -> &str {
    word.rsplit(['/', '\\']).find(|part| part.contains(char::is_alphanumeric)).unwrap_or(word)
}

/// Whether a word looks like a hash, an address or a temporary name. `E0308` and `TS2345` do not.
pub fn is_random(word: &str) -> bool {
    word.len() >= 7 && word.contains(|c: char| c.is_ascii_digit()) && !word.contains('_')
}

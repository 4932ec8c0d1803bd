//! Which words changed between two wordings of one thought.

use super::blocks::indentation;
use super::{DiffKind, Span};
use crate::audit::terms::is_unspaced;
use crate::format::diff;

/// Comparing is quadratic at worst, so longer texts are shown whole.
const MOST_WORDS: usize = 2_000;
/// Unchanged text this short between two changes is a coincidence, and reads better inside them.
const COINCIDENCE: usize = 3;

/// A word or a punctuation mark, after the space that precedes it.
struct Word<'a> {
    space: &'a str,
    text: &'a str,
}

/// The spans that turn `old` into `new`. Of the spacing, only the indentation counts as a change.
pub fn spans(old: &str, new: &str) -> Vec<Span> {
    if indentation(old) != indentation(new) {
        let mut indents = Vec::new();
        push(&mut indents, DiffKind::Removed, indentation(old));
        push(&mut indents, DiffKind::Added, indentation(new));
        return [indents, spans(old.trim_start(), new.trim_start())].concat();
    }
    let (old_words, new_words) = (words(old), words(new));
    if old_words.len().max(new_words.len()) > MOST_WORDS {
        return vec![Span::new(DiffKind::Removed, old), Span::new(DiffKind::Added, new)];
    }
    // Each hunk takes in the next if only a coincidence parts them.
    let mut hunks = diff::hunks(&texts(&old_words), &texts(&new_words));
    hunks.dedup_by(|next, kept| {
        let between = new_words[kept.1.end..next.1.start].iter();
        let is_coincidence =
            between.map(|word| word.space.len().saturating_sub(1) + word.text.len()).sum::<usize>()
                <= COINCIDENCE;
        if is_coincidence {
            (kept.0.end, kept.1.end) = (next.0.end, next.1.end);
        }
        is_coincidence
    });

    let (mut spans, mut done) = (Vec::new(), 0);
    for (before, after) in hunks {
        push(&mut spans, DiffKind::Same, &joined(&new_words[done..after.start]));
        done = after.end;
        replace(&mut spans, &old_words[before], &new_words[after]);
    }
    push(&mut spans, DiffKind::Same, &joined(&new_words[done..]));
    spans
}

fn replace(spans: &mut Vec<Span>, old: &[Word], new: &[Word]) {
    let (old, new) = (joined(old), joined(new));
    let (mut old, mut new) = (old.as_str(), new.as_str());
    if old.starts_with(char::is_whitespace) && new.starts_with(char::is_whitespace) {
        let (space, rest) = new.split_at(new.len() - new.trim_start().len());
        push(spans, DiffKind::Same, space);
        (old, new) = (old.trim_start(), rest);
    }
    push(spans, DiffKind::Removed, old);
    push(spans, DiffKind::Added, new);
}

fn push(spans: &mut Vec<Span>, change: DiffKind, text: &str) {
    match spans.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.change == change => last.text.push_str(text),
        _ => spans.push(Span::new(change, text)),
    }
}

fn words(text: &str) -> Vec<Word<'_>> {
    let in_word = |c: char| (c.is_alphanumeric() || c == '_') && !is_unspaced(c);
    let mut words = Vec::new();
    let mut rest = text;
    loop {
        let (space, tail) = rest.split_at(rest.len() - rest.trim_start().len());
        let end = match tail.chars().next() {
            None => return words,
            Some(first) if in_word(first) => tail.find(|c| !in_word(c)).unwrap_or(tail.len()),
            Some(first) => first.len_utf8(),
        };
        words.push(Word { space, text: &tail[..end] });
        rest = &tail[end..];
    }
}

fn texts<'a>(words: &[Word<'a>]) -> Vec<&'a str> {
    words.iter().map(|word| word.text).collect()
}

fn joined(words: &[Word]) -> String {
    words.iter().flat_map(|word| [word.space, word.text]).collect()
}

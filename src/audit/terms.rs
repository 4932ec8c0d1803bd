//! Cuts text into the terms that are indexed, and matches a search against them.
//!
//! Chinese, Japanese and Korean are not reliably spaced, so a run of such characters becomes its
//! overlapping pairs and then its last character: any piece of the run is then a phrase of terms.

use std::collections::VecDeque;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A shorter word must match whole: as a prefix it would match nearly everything.
const SHORTEST_PREFIX: usize = 3;
/// Enough places to choose a snippet from.
const MOST_PLACES: usize = 1_000;

/// Calls `found` with each term of `text`, and the bytes that it came from.
pub fn each(text: &str, mut found: impl FnMut(&str, Range<usize>)) {
    let mut term = String::new();
    let mut characters = text.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        if !first.is_alphanumeric() {
            continue;
        }
        let unspaced = is_unspaced(first);
        let mut end = start + first.len_utf8();
        let continues = |&(_, next): &(usize, char)| match next.is_ascii() {
            true => !unspaced && next.is_ascii_alphanumeric(),
            false if next.is_alphanumeric() => is_unspaced(next) == unspaced,
            false => is_combining_mark(next),
        };
        while let Some((at, next)) = characters.next_if(continues) {
            end = at + next.len_utf8();
        }
        if unspaced {
            pairs(&text[start..end], start, &mut found);
        } else {
            fold(&text[start..end], &mut term);
            if !term.is_empty() {
                found(&term, start..end);
            }
        }
    }
}

/// The terms of `text`, separated by spaces, as the index's tokenizer expects them.
pub fn spaced(text: &str) -> String {
    if text.is_ascii() {
        let lowered =
            |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte.to_ascii_lowercase()) } else { ' ' };
        return text.bytes().map(lowered).collect::<String>().trim().to_owned();
    }
    let mut terms = String::with_capacity(text.len());
    each(text, |term, _| {
        terms.push_str(term);
        terms.push(' ');
    });
    terms
}

fn pairs(run: &str, offset: usize, found: &mut impl FnMut(&str, Range<usize>)) {
    let composed: Vec<char> = run.nfkc().collect();
    let starts: Vec<usize> = run.char_indices().map(|(at, _)| at).collect();
    let start_of = |index: usize| offset + starts.get(index).copied().unwrap_or(run.len());
    let mut term = String::new();
    for index in 0..composed.len() {
        term.clear();
        term.extend(composed[index..].iter().take(2));
        // Composing may have merged characters, and then only the whole run can be pointed at.
        let source = match composed.len() == starts.len() {
            true => start_of(index)..start_of(index + 2),
            false => offset..offset + run.len(),
        };
        found(&term, source);
    }
}

/// Drops case, width and accents.
fn fold(word: &str, term: &mut String) {
    term.clear();
    if word.is_ascii() {
        term.push_str(word);
        term.make_ascii_lowercase();
    } else {
        let kept = |c: &char| match c.is_ascii() {
            true => c.is_ascii_alphanumeric(),
            false => !matches!(c, '\u{300}'..='\u{36f}'),
        };
        term.extend(word.nfkd().flat_map(char::to_lowercase).filter(kept));
    }
}

/// Thai, Hangul, kana and Han.
pub fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{e7f}' | '\u{1100}'..='\u{11ff}' | '\u{3005}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}'
        | '\u{20000}'..='\u{3ffff}')
}

/// What to search for: phrases that must all be present.
pub struct Query(Vec<Phrase>);

struct Phrase {
    terms: Vec<String>,
    /// Whether the last term may be the start of a longer one.
    open: bool,
}

impl Query {
    /// Each word is a phrase, and so is what stands between double quotes. `None` if there are no terms.
    pub fn parse(text: &str) -> Option<Self> {
        let mut phrases = Vec::new();
        for (index, part) in text.split('"').enumerate() {
            match index % 2 {
                0 => phrases.extend(part.split_whitespace().filter_map(|word| Phrase::of(word, false))),
                _ => phrases.extend(Phrase::of(part, true)),
            }
        }
        (!phrases.is_empty()).then_some(Self(phrases))
    }

    /// The query in FTS5's syntax. A whole word counts twice, so it outranks a longer one.
    pub fn expression(&self) -> String {
        let clauses = self.0.iter().map(|phrase| match (phrase.terms.join(" "), phrase.open) {
            (terms, true) => format!(r#"("{terms}" OR "{terms}"*)"#),
            (terms, false) => format!(r#""{terms}""#),
        });
        clauses.collect::<Vec<_>>().join(" AND ")
    }

    /// The first places where each phrase occurs in `text`; a list per phrase.
    pub fn find(&self, text: &str) -> Vec<Vec<Range<usize>>> {
        let longest = self.0.iter().map(|phrase| phrase.terms.len()).max().unwrap_or(1);
        let mut recent = VecDeque::with_capacity(longest);
        let mut places = vec![Vec::new(); self.0.len()];
        each(text, |term, source| {
            if recent.len() == longest {
                recent.pop_front();
            }
            recent.push_back((term.to_owned(), source));
            for (phrase, places) in self.0.iter().zip(&mut places) {
                if places.len() < MOST_PLACES {
                    places.extend(phrase.at_end_of(&recent));
                }
            }
        });
        places
    }
}

impl Phrase {
    fn of(text: &str, quoted: bool) -> Option<Self> {
        let mut found: Vec<(String, Range<usize>)> = Vec::new();
        each(text, |term, source| found.push((term.to_owned(), source)));
        // The run may go on in the text searched, where its last character then is no term.
        if matches!(&found[..], [.., (_, pair), (_, last)] if pair.end > last.start) {
            found.pop();
        }
        let last = &found.last()?.0;
        let open = match last.starts_with(is_unspaced) {
            true => last.chars().count() == 1,
            false => !quoted && last.chars().count() >= SHORTEST_PREFIX,
        };
        let terms = found.into_iter().map(|(term, _)| term).collect();
        Some(Self { terms, open })
    }

    /// The bytes that the phrase covers, if the last of `terms` are its own.
    fn at_end_of(&self, terms: &VecDeque<(String, Range<usize>)>) -> Option<Range<usize>> {
        let first = terms.len().checked_sub(self.terms.len())?;
        let last = self.terms.len() - 1;
        let agrees = |index: usize, term: &str| match self.open && index == last {
            true => term.starts_with(&self.terms[index]),
            false => term == self.terms[index],
        };
        let matches = terms.range(first..).enumerate().all(|(index, (term, _))| agrees(index, term));
        matches.then(|| terms[first].1.start..terms[first + last].1.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(query: &str, text: &'a str) -> Vec<&'a str> {
        let places = Query::parse(query).unwrap().find(text);
        places.into_iter().flatten().map(|place| &text[place]).collect()
    }

    #[test]
    fn any_piece_of_an_unspaced_run_is_found() {
        assert_eq!(found("退款", "我们让退款幂等"), ["退款"]);
        assert_eq!(found("让退款", "我们让退款幂等"), ["让退款"]);
        assert_eq!(found("等", "我们让退款幂等"), ["等"]);
        assert_eq!(found("환불", "환불을 처리"), ["환불"]);
        assert_eq!(found("款api", "退款API上线"), ["款API"]);
        assert!(found("退等", "我们让退款幂等").is_empty());
    }

    #[test]
    fn case_accents_width_and_composition_do_not_matter() {
        assert_eq!(found("cafe api", "Café ＡＰＩ"), ["Café", "ＡＰＩ"]);
        let decomposed: String = "환불".nfd().collect();
        assert_eq!(found("환불", &decomposed), [decomposed.as_str()]);
    }

    #[test]
    fn a_word_matches_as_a_prefix_unless_quoted() {
        assert_eq!(found("refund", "two refunds"), ["refunds"]);
        assert!(found("\"refund\"", "two refunds").is_empty());
        assert_eq!(found("src/pay.rs", "see src/pay.rs, not pay/src.rs"), ["src/pay.rs"]);
    }
}

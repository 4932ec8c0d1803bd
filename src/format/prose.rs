//! Splitting prose into sentences and words, in any language and with no dictionary.
//!
//! Every result is a slice of the text as it was written. Compare words by [`fold`](super::text::fold).

/// Marks that may stand between the end of a sentence and the space after it.
const CLOSERS: [char; 11] = ['"', '\'', ')', ']', '*', '_', '”', '’', '」', '』', '）'];

/// The sentences of a text, trimmed. The end of a line ends one too, and nothing in `code` does.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for line in text.lines() {
        let mut rest = line.trim();
        while !rest.is_empty() {
            let (sentence, after) = rest.split_at(first_sentence_length(rest));
            sentences.push(sentence);
            rest = after.trim_start();
        }
    }
    sentences
}

/// In bytes.
fn first_sentence_length(line: &str) -> usize {
    let mut is_in_code = false;
    for (at, mark) in line.char_indices() {
        let after = &line[at + mark.len_utf8()..];
        if mark == '`' {
            is_in_code = !is_in_code && after.contains('`');
        }
        if is_in_code || !matches!(mark, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟') {
            continue;
        }
        let after = after.trim_start_matches(CLOSERS);
        let is_end = match mark {
            '.' => after.starts_with(' ') && !ends_in_abbreviation(&line[..at]),
            '!' | '?' => after.starts_with(' '),
            _ => true,
        };
        if is_end {
            return line.len() - after.len();
        }
    }
    line.len()
}

/// Whether a full stop after this text belongs to its last word, as in `e.g.`, `z. B.`, `1.` and `...`.
fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.rsplit([' ', '(']).next().unwrap_or_default();
    let is_first_word = word.len() == text.len();
    let is_list_number = is_first_word && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'*');
    let is_letter = |part: &str| part.chars().count() == 1 && part.chars().all(char::is_alphabetic);
    is_list_number
        || word.ends_with('.')
        || word.split('.').all(is_letter)
        || matches!(word, "vs" | "bzw" | "ca")
}

/// The words of a text. A name in code, such as `retry_after` or `parseHTTPDate`, is one word.
///
/// Chinese, Japanese, Korean and Thai give each pair of neighbouring characters, as spaces do not mark their words.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut run in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
        while let Some(first) = run.chars().next() {
            let end = run.find(|c| is_unspaced(c) != is_unspaced(first)).unwrap_or(run.len());
            let (stretch, rest) = run.split_at(end);
            if is_unspaced(first) {
                words.extend(pairs(stretch));
            } else {
                words.push(stretch.trim_matches('_'));
            }
            run = rest;
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Each two neighbouring characters, or the only one.
fn pairs(text: &str) -> Vec<&str> {
    let bounds: Vec<usize> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    if bounds.len() < 3 { vec![text] } else { bounds.windows(3).map(|it| &text[it[0]..it[2]]).collect() }
}

/// The parts of a name in snake case or camel case: `parseHTTPDate` has `parse`, `HTTP` and `Date`.
/// Any other word is its own only part.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let (mut start, mut before) = (0, None::<char>);
        for (at, letter) in piece.char_indices() {
            let after = &piece[at + letter.len_utf8()..];
            // The last capital of a row starts a word, unless only the `s` of a plural follows, as in `IDs`.
            let starts_word = after.starts_with(char::is_lowercase) && after != "s";
            if letter.is_uppercase() && before.is_some_and(|before| !before.is_uppercase() || starts_word) {
                parts.push(&piece[start..at]);
                start = at;
            }
            before = Some(letter);
        }
        parts.push(&piece[start..]);
    }
    parts
}

/// Whether the character is of a script that [`words`] reads in pairs.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{3005}'..='\u{30ff}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul
        | '\u{ff66}'..='\u{ff9f}' // half-width kana
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_its_mark_but_not_in_code_or_an_abbreviation() {
        let text =
            "1. Use `a. b` in v1.2, e.g. here. **Why?** Es geht z. B. so!\n\n直しました。「次は？」はい";
        let expected = [
            "1. Use `a. b` in v1.2, e.g. here.",
            "**Why?**",
            "Es geht z. B. so!",
            "直しました。",
            "「次は？」",
            "はい",
        ];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn words_are_whole_names_or_pairs_of_unspaced_characters() {
        assert_eq!(
            words("Größe: _retry_after_を返金する、円"),
            ["Größe", "retry_after", "を返", "返金", "金す", "する", "円"]
        );
    }

    #[test]
    fn a_name_has_its_parts() {
        assert_eq!(parts("parseHTTPDate_v2"), ["parse", "HTTP", "Date", "v2"]);
        assert_eq!((parts("userIDs"), parts("plain")), (vec!["user", "IDs"], vec!["plain"]));
    }
}

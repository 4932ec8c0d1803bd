//! Turns text into terms: the stems of the words that carry its meaning.

use std::borrow::Cow;
use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::format::prose;

/// A longer word is data, in bytes.
const LONGEST_WORD: usize = 80;

/// The words that only hold an English sentence together, and what is left of its contractions.
/// Those of other languages are common, and so weigh little.
const FUNCTION_WORDS: &str = "a about after again all also am an and any are as at be because been before being both \
    but by can could d did didn do does doesn doing don each for from had has have having he her here him his how i \
    if in into is isn it its just let ll m me my no nor not now of ok okay on or other our please re s she should so \
    some such t than thanks that the their them then there these they this those to too us ve very was wasn we were \
    what when where which while who whom why will with would yes you your";

/// Makes terms, and remembers those of each word, since stemming is the slow part.
pub struct Vocabulary {
    /// A word's terms, each followed by a space.
    known: HashMap<String, String>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let known = FUNCTION_WORDS.split(' ').map(|word| (word.to_owned(), String::new())).collect();
        Self { known }
    }

    /// The terms of a text in their order, each followed by a space.
    pub fn spaced(&mut self, text: &str) -> String {
        let text: Cow<str> = if text.is_ascii() { text.into() } else { text.nfkc().collect() };
        let mut terms = String::with_capacity(text.len());
        for word in prose::words(&text) {
            if word.starts_with(prose::is_unspaced) {
                terms.extend([word, " "]);
            } else if word.len() <= LONGEST_WORD {
                self.add_word(word, &mut terms);
            }
        }
        terms
    }

    pub fn terms(&mut self, text: &str) -> Vec<String> {
        self.spaced(text).split_terminator(' ').map(str::to_owned).collect()
    }

    /// A name in code gives its parts and then itself, so `retry_after` and `retryAfter` have the same terms.
    fn add_word(&mut self, word: &str, terms: &mut String) {
        if let Some(known) = self.known.get(word) {
            terms.push_str(known);
            return;
        }
        let mut parts: Vec<String> = prose::parts(word).into_iter().map(str::to_lowercase).collect();
        if parts.len() > 1 {
            parts.push(parts.concat());
        }
        parts.retain(|part| !self.known.get(part).is_some_and(String::is_empty));
        let own: String = parts.iter().map(|part| stem(part) + " ").collect();
        terms.push_str(&own);
        self.known.insert(word.to_owned(), own);
    }
}

/// The stem of a word in lower case, without its accents.
fn stem(word: &str) -> String {
    let is_cyrillic = word.starts_with(|letter| matches!(letter, '\u{400}'..='\u{4ff}'));
    let stem = Stemmer::new(if is_cyrillic { Algorithm::Russian } else { Algorithm::English }).stem(word);
    if stem.is_ascii() {
        return stem.into();
    }
    stem.nfd().filter(|mark| !matches!(mark, '\u{300}'..='\u{36f}')).nfc().collect()
}

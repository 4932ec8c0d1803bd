//! What a passage and its words are worth to someone who takes over.
//!
//! Only square roots are used, which every machine computes alike, so that a brief is the same everywhere.

use std::collections::HashMap;

use super::message::{Form, StoryMessage, StoryPassage, Voice};
use crate::format::prose;

/// In characters. Words that begin alike this far count as one, which stands in for a stemmer.
const STEM: usize = 6;
/// A word that more passages have is no more the subject of the work for that.
const MOST_MENTIONS: u32 = 8;

/// In bytes of story: what counts as the very end, as recent, and as long ago.
const THE_END: f32 = 600.0;
const RECENT: f32 = 8_000.0;
const LONG_AGO: f32 = 100_000.0;
/// In bytes. A message says its point first, and then the details.
const OPENING: f32 = 100.0;
/// The first requests set the goal and its rules.
const FIRST_REQUESTS: usize = 3;

/// What the reader of a story has besides it.
#[derive(Clone, Copy, Default)]
pub struct Background {
    /// A checkpoint, which outranks what the agent said up to the entry of this order.
    pub checkpoint: Option<i64>,
    /// The client's summary of a compaction. A summary is strong on the latest work and the names in it,
    /// and weak on the user's own words and on what came earlier.
    pub has_summary: bool,
}

impl Background {
    pub fn is_in_checkpoint(self, order: i64) -> bool {
        self.checkpoint.is_some_and(|checkpoint| order <= checkpoint)
    }
}

/// How much the words of this passage count, beside the same words elsewhere. `end` is the story's length.
pub fn of_passage(message: &StoryMessage, passage: &StoryPassage, end: u64, background: Background) -> f32 {
    let is_users = message.voice.is_users();
    let voice = match message.voice {
        Voice::User { .. } if message.requests <= FIRST_REQUESTS => 1.8,
        Voice::Commit => 1.8,
        Voice::User { .. } | Voice::Plan | Voice::Note => 1.4,
        Voice::Answer => 1.2,
        Voice::Remark => 1.1,
        Voice::From(_) | Voice::To(_) | Voice::Failure(_) => 0.7,
        Voice::Summary if background.has_summary => 0.0,
        Voice::Summary => 0.6,
    };
    let form = match passage.form {
        Form::Reasoning if is_users => 1.5,
        Form::Reasoning => 1.3,
        Form::Statement => 1.0,
        Form::Question => 0.8,
        Form::Announcement | Form::Pasted => 0.5,
        Form::Heading => 0.0,
    };
    let age = end.saturating_sub(message.position + (passage.offset + passage.text.len()) as u64) as f32;
    let recency =
        (1.0 + 2.0 / (1.0 + age / RECENT)) * (1.0 + 1.0 / (1.0 + (age / THE_END) * (age / THE_END)));
    let recency = if background.has_summary { recency.sqrt() } else { recency };
    // The user's words stand until the user takes them back.
    let mut standing = if is_users { 1.0 } else { fading(age / LONG_AGO) };
    if !is_users && background.is_in_checkpoint(message.moment.order) {
        standing *= 0.4;
    }
    voice * form * recency * standing * fading(passage.offset as f32 / OPENING)
}

/// Falls slowly from 1, and is a half at 15.
fn fading(distance: f32) -> f32 {
    1.0 / (1.0 + distance).sqrt().sqrt()
}

/// The words of a story, numbered.
#[derive(Default)]
pub struct StoryWords {
    /// By a hash of the stem.
    numbers: HashMap<u64, usize>,
    words: Vec<WordFacts>,
}

struct WordFacts {
    /// By its look alone.
    weight: f32,
    is_name: bool,
    /// How many passages have it.
    mentions: u32,
}

impl StoryWords {
    /// Takes in a passage, and returns the numbers of its words, each once.
    pub fn add(&mut self, passage: &str) -> Vec<usize> {
        let mut numbers: Vec<usize> =
            prose::words(passage).into_iter().map(|word| self.number(word)).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for &number in &numbers {
            self.words[number].mentions += 1;
        }
        numbers
    }

    fn number(&mut self, word: &str) -> usize {
        let is_name = is_name(word);
        let small = |c: char| {
            if c.is_ascii() { c.to_ascii_lowercase() } else { c.to_lowercase().next().unwrap_or(c) }
        };
        let stem = word.chars().take(if is_name { usize::MAX } else { STEM }).map(small);
        let hash = stem.fold(0_u64, |hash, c| (hash ^ u64::from(c)).wrapping_mul(0x0100_0000_01b3));
        *self.numbers.entry(hash).or_insert_with(|| {
            let weight = if is_name { 1.0 } else { of_plain_word(word) };
            self.words.push(WordFacts { weight, is_name, mentions: 0 });
            self.words.len() - 1
        })
    }

    /// What each word is worth before it has been told. One that keeps coming up is what the work is about.
    /// A name that comes up only once counts as any word does, or lists of names would crowd out the sentences.
    pub fn worth(&self) -> Vec<f32> {
        let worth = |word: &WordFacts| {
            let as_name = if word.is_name && word.mentions > 1 { 1.7 } else { 1.0 };
            word.weight * as_name * (word.mentions.min(MOST_MENTIONS) as f32).sqrt()
        };
        self.words.iter().map(worth).collect()
    }

    pub fn is_name(&self, number: usize) -> bool {
        self.words[number].is_name
    }
}

/// Whether the word is a name in code, a hash or an id, as no word of prose is.
fn is_name(word: &str) -> bool {
    let bytes = word.as_bytes();
    bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        || bytes.contains(&b'_')
        || (bytes.len() > 5 && bytes.iter().any(u8::is_ascii_digit))
}

/// The small words of a language's grammar are its shortest; in Japanese they are those in hiragana.
fn of_plain_word(word: &str) -> f32 {
    if word.starts_with(prose::is_unspaced) {
        return if word.contains(|c| ('ぁ'..='ゖ').contains(&c)) { 0.2 } else { 0.7 };
    }
    match word.chars().count() {
        _ if word.contains(|c: char| c.is_ascii_digit()) => 0.7,
        ..=3 => 0.3,
        4 => 0.6,
        _ => 1.0,
    }
}

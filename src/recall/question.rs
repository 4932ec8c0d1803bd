//! A question as terms, each with a weight that says how much it tells.
//!
//! A term's weight is the logarithm of how rare it is. So the weights of the terms that a passage has
//! add up to how unlikely it is to have them all by chance.

use anyhow::Result;

use super::failure;
use super::index::RecallIndex;
use super::terms::Vocabulary;
use crate::format::{prose, text};

/// In characters. Of a longer question, the two ends count.
const LONGEST: usize = 3_000;

/// A few passages cannot tell which words are rare. So each record is taken to have this many more,
/// in which a word is the more common the shorter it is.
const IMAGINED_PASSAGES: f64 = 200.0;

/// The words of routine: git's commands, a code host's, and the steps of building software. They help to
/// rank, but a passage that shares only these with a prompt has nothing to say about it.
const ROUTINE_WORDS: &str = "git add branch checkout clone commit conflict diff fetch log main master merge message \
    pull push rebase reset revert stage stash status tag pr request review comment draft issue open close \
    build check compile format lint linter run test unit fail pass error fix code file function change update \
    create write make sure new next first one continue plan look";
const ROUTINE_WEIGHT: f64 = 1.2;

pub struct Question {
    pub terms: Vec<Term>,
    /// The terms that stand next to each other, by their places in `terms`.
    pub pairs: Vec<(usize, usize)>,
    /// The weight that some passage of this record would reach by chance.
    chance: f64,
}

pub struct Term {
    pub stem: String,
    /// How many passages have it.
    pub frequency: usize,
    pub weight: f64,
    is_routine: bool,
}

/// How well a passage fits a question.
#[derive(Clone, Copy, Debug, Default)]
pub struct Closeness {
    /// The share of the question's weight that it has, from 0 to 1.
    pub coverage: f64,
    /// By how much that weight exceeds what chance explains.
    pub evidence: f64,
    /// How many words it shares with the question, routine aside.
    pub words: f64,
}

impl Question {
    pub fn new(index: &RecallIndex, typed: &str) -> Result<Self> {
        let mut vocabulary = Vocabulary::new();
        let routine = vocabulary.terms(ROUTINE_WORDS);
        let passages = index.passages as f64 + IMAGINED_PASSAGES;
        let mut question = Self { terms: Vec::new(), pairs: Vec::new(), chance: passages.ln() };
        let mut before = None;
        for stem in vocabulary.terms(&without_noise(&text::ends(typed, LONGEST))) {
            let place = question.place_of(&stem).unwrap_or(question.terms.len());
            if place == question.terms.len() {
                let frequency = index.frequency(&stem)?;
                // A hash that is nowhere is that of another day.
                if frequency == 0 && failure::is_random(&stem) {
                    continue;
                }
                let is_routine = routine.contains(&stem) || stem.chars().all(is_hiragana);
                question.terms.push(Term {
                    weight: weight(&stem, frequency, passages),
                    stem,
                    frequency,
                    is_routine,
                });
            }
            let pair = before.replace(place).map(|before| (before, place));
            question.pairs.extend(pair.filter(|pair| pair.0 != pair.1 && !question.pairs.contains(pair)));
        }
        Ok(question)
    }

    pub fn place_of(&self, stem: &str) -> Option<usize> {
        self.terms.iter().position(|term| term.stem == stem)
    }

    /// `presence` says of each term, by its place, how far a passage has it, from 0 to 1.
    pub fn closeness(&self, presence: impl Fn(usize) -> f64) -> Closeness {
        let (mut total, mut found, mut words) = (0.0, 0.0, 0.0);
        for (place, term) in self.terms.iter().enumerate() {
            // Pairs of characters overlap, so that two say about as much as one word.
            let share = if term.stem.starts_with(prose::is_unspaced) { 0.6 } else { 1.0 };
            let weight = share * if term.is_routine { term.weight.min(ROUTINE_WEIGHT) } else { term.weight };
            total += weight;
            found += weight * presence(place);
            if !term.is_routine {
                words += share * presence(place).floor();
            }
        }
        Closeness {
            coverage: if total > 0.0 { found / total } else { 0.0 },
            evidence: found - self.chance,
            words,
        }
    }

    /// The words of `typed` that no passage has.
    pub fn unknown_words(&self, typed: &str) -> Vec<String> {
        let (mut vocabulary, mut unknown) = (Vocabulary::new(), Vec::new());
        let is_unknown = |stem: &String| self.place_of(stem).is_some_and(|it| self.terms[it].frequency == 0);
        for word in prose::words(&text::ends(typed, LONGEST)).into_iter().map(str::to_owned) {
            let is_whole_word = !word.starts_with(prose::is_unspaced);
            if is_whole_word
                && vocabulary.terms(&word).last().is_some_and(is_unknown)
                && !unknown.contains(&word)
            {
                unknown.push(word);
            }
        }
        unknown
    }
}

fn weight(stem: &str, frequency: usize, passages: f64) -> f64 {
    let is_pair = stem.starts_with(prose::is_unspaced);
    let length = if is_pair { 6 } else { stem.chars().count().clamp(2, 20) };
    let imagined = IMAGINED_PASSAGES * 0.3 * 0.5_f64.powi(length as i32 - 2);
    let weight = (1.0 + passages / (frequency as f64 + imagined + 0.5)).ln();
    // A pair that is nowhere most likely spans two words.
    if is_pair && frequency == 0 { weight / 3.0 } else { weight }
}

/// Japanese writes its particles and endings in this script.
fn is_hiragana(letter: char) -> bool {
    matches!(letter, '\u{3041}'..='\u{309f}')
}

/// Without the line numbers and the absolute folders of a pasted error, which differ each time.
fn without_noise(typed: &str) -> String {
    let lasting = |word| {
        let word = failure::without_position(word);
        let path = word.trim_start_matches(['"', '\'', '`', '(']);
        let is_absolute = path.starts_with(['/', '~']) || path.contains(":\\");
        if is_absolute { failure::without_folders(word) } else { word }
    };
    Vec::from_iter(typed.split_whitespace().map(lasting)).join(" ")
}

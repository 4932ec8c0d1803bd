//! Seeded text with the statistics of real notes: a few words are everywhere, most are rare.

use fastrand::Rng;

const COMMON: &str = "the to and of in for with on is that it not when from after before retry refund \
    order cache test schema queue index request timeout token client server migration fixture review \
    deploy ledger invoice payment cart search price stock webhook session error log config build \
    endpoint handler worker batch lock key limit flag rollback latency report export import parser";
const SYLLABLES: [&str; 20] = [
    "ba", "cor", "den", "fi", "gal", "hu", "jen", "ka", "lo", "mer", "nu", "pol", "ra", "sen", "ti", "ul",
    "ver", "wa", "xen", "yo",
];
const RARE_WORDS: usize = 20_000;

pub struct Prose {
    pub rng: Rng,
    words: Vec<String>,
}

impl Prose {
    pub fn new() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut words: Vec<String> = COMMON.split_whitespace().map(String::from).collect();
        for _ in 0..RARE_WORDS {
            words.push((0..rng.usize(2..=4)).map(|_| SYLLABLES[rng.usize(..SYLLABLES.len())]).collect());
        }
        Self { rng, words }
    }

    /// Zipf's law: a word's frequency is inverse to its rank.
    fn word(&mut self) -> &str {
        let rank = (self.words.len() as f64).powf(self.rng.f64()) as usize;
        &self.words[rank - 1]
    }

    /// About `words` words.
    pub fn sentence(&mut self, words: usize) -> String {
        let count = self.rng.usize(words * 2 / 3..=words * 4 / 3);
        (0..count).map(|_| self.word().to_owned()).collect::<Vec<_>>().join(" ")
    }

    pub fn bullets(&mut self, most: usize) -> String {
        let bullets: Vec<_> =
            (0..self.rng.usize(1..=most)).map(|_| format!("- {}", self.sentence(14))).collect();
        bullets.join("\n")
    }

    pub fn code_file(&mut self) -> String {
        format!("src/{}/{}.rs", SYLLABLES[self.rng.usize(..8)], self.words[self.rng.usize(16..60)])
    }

    pub fn hex(&mut self, digits: usize) -> String {
        (0..digits).map(|_| self.rng.digit(16)).collect()
    }
}

//! What an agent writes, made of seeded random words.

use fastrand::Rng;

const HEADINGS: [&str; 6] = [
    "Current Objective",
    "Active Task",
    "Completed Since Last Checkpoint",
    "In-Flight Work",
    "Critical File References",
    "Cross-Session Notes",
];
const LINES_PER_SECTION: usize = 12;

/// How many of a checkpoint's 72 lines differ from the one before.
const CHANGED_LINES: usize = 14;

/// Includes words that make the redactor look twice.
const WORDS: &str = "the a of to in and for with on after before when so not is are was must should now \
    refund order invoice payment customer basket price total tax currency ledger webhook retry queue \
    worker schema migration index column table query cache token key session password request response \
    handler route module test fixture build deploy review branch commit merge conflict error timeout \
    added removed renamed fixed checked measured moved split wrote read failed passes returns rejects \
    accepts keeps needs waits blocks covers slow empty duplicate missing stale pending partial nested \
    first second last next old new each every only still again twice src/api/refunds.rs src/db/orders.rs \
    tests/checkout.rs `idempotency_key` `POST /refunds` 409 500ms https://example.com/docs";

pub struct Writer {
    rng: Rng,
    vocabulary: Vec<&'static str>,
    lines: Vec<String>,
}

impl Writer {
    pub fn new() -> Self {
        Self::with_seed(0)
    }

    pub fn with_seed(seed: u64) -> Self {
        let vocabulary = WORDS.split_whitespace().collect();
        let mut writer = Self { rng: Rng::with_seed(seed), vocabulary, lines: Vec::new() };
        writer.lines = (0..HEADINGS.len() * LINES_PER_SECTION).map(|_| writer.line()).collect();
        writer
    }

    pub fn words(&mut self, count: usize) -> String {
        let words: Vec<_> =
            (0..count).map(|_| self.vocabulary[self.rng.usize(..self.vocabulary.len())]).collect();
        words.join(" ")
    }

    fn line(&mut self) -> String {
        format!("- {:.80}\n", self.words(30))
    }

    /// The next checkpoint, of 6 KB: the last one with a fifth of its lines rewritten.
    pub fn checkpoint(&mut self) -> String {
        for _ in 0..CHANGED_LINES {
            let at = self.rng.usize(..self.lines.len());
            self.lines[at] = self.line();
        }
        let sections = HEADINGS.iter().zip(self.lines.chunks(LINES_PER_SECTION));
        sections.map(|(heading, lines)| format!("## {heading}\n{}\n", lines.concat())).collect()
    }
}

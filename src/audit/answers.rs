//! Whether anything that was said speaks to a question. With no model to ask, shared words decide.

use std::collections::HashMap;

use super::terms;

/// Words that questions and answers have in common whatever they are about.
const FILLER: [&str; 40] = [
    "about", "and", "any", "are", "blocked", "but", "can", "could", "does", "for", "from", "has", "have",
    "how", "into", "need", "needs", "not", "our", "should", "still", "that", "the", "this", "use", "waiting",
    "was", "what", "when", "where", "whether", "which", "who", "why", "will", "with", "would", "yet", "you",
    "your",
];

/// So many letters tell words apart, and let `retry` meet `retries`.
const STEM: usize = 4;

type Keyword = [char; STEM];

#[derive(Default)]
pub struct Answers {
    /// For each keyword, the numbers of the statements that hold it.
    holders: HashMap<Keyword, Vec<usize>>,
    statements: usize,
}

impl Answers {
    pub fn add(&mut self, statement: &str) {
        for keyword in keywords(statement) {
            self.holders.entry(keyword).or_default().push(self.statements);
        }
        self.statements += 1;
    }

    /// Whether one statement holds half of the question's keywords, and two if it has two.
    pub fn speak_to(&self, question: &str) -> bool {
        let keywords = keywords(question);
        let needed = keywords.len().div_ceil(2).max(keywords.len().clamp(1, 2));
        let mut holders: Vec<usize> =
            keywords.iter().filter_map(|word| self.holders.get(word)).flatten().copied().collect();
        holders.sort_unstable();
        holders.chunk_by(PartialEq::eq).any(|shared| shared.len() >= needed)
    }
}

fn keywords(text: &str) -> Vec<Keyword> {
    let mut keywords = Vec::new();
    terms::each(text, |term, _| {
        let shortest = if term.starts_with(terms::is_unspaced) { 2 } else { 3 };
        if term.chars().nth(shortest - 1).is_some() && FILLER.binary_search(&term).is_err() {
            let mut letters = term.chars();
            keywords.push(std::array::from_fn(|_| letters.next().unwrap_or_default()));
        }
    });
    keywords.sort_unstable();
    keywords.dedup();
    keywords
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_shares_the_keywords_and_not_just_the_filler() {
        assert!(FILLER.is_sorted());
        let mut answers = Answers::default();
        answers.add("Retries stop after three attempts");
        answers.add("Should we use the cache for this?");
        assert!(answers.speak_to("How many attempts should a retry make?"));
        assert!(!answers.speak_to("Should we use the ledger for this?"));
        assert!(!answers.speak_to("Who owns the retry dashboard?"));
    }
}

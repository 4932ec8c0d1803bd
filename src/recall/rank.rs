//! Finds the passages that fit a question best, at a cost that does not grow with the record.
//!
//! First the rarest terms are looked up, for as long as an [`Effort`] lasts, and the passages that have the most
//! of them become candidates. Only those are read, and scored by all the terms: by BM25, with credit for terms
//! in the neighbouring passages, for terms that stand together as in the question, and for the whole source.

use std::collections::HashMap;

use anyhow::Result;

use super::index::{PassageId, RecallIndex};
use super::question::{Closeness, Question};

/// BM25's `k1` and `b`, for a passage and for a source.
const PASSAGE_SHAPE: Saturation = Saturation { repeats: 0.9, length: 0.4 };
const SOURCE_SHAPE: Saturation = Saturation { repeats: 1.2, length: 0.5 };
const TERMS_IN_A_PASSAGE: f64 = 45.0;

/// What each kind of credit counts for, beside a term in the passage itself.
const NEIGHBOUR: f64 = 0.5;
const PAIR: f64 = 0.5;
const SOURCE: f64 = 0.3;

/// How much work a search may do.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many occurrences of terms are looked up.
    pub lookups: usize,
    /// How many passages are then scored.
    pub candidates: usize,
}

pub struct RankedPassage {
    pub id: PassageId,
    pub score: f64,
    pub closeness: Closeness,
}

struct Saturation {
    repeats: f64,
    length: f64,
}

impl Saturation {
    /// What so many occurrences count for in a text that is `length` times as long as most.
    fn of(&self, occurrences: usize, length: f64) -> f64 {
        let occurrences = occurrences as f64;
        let damping = self.repeats * (1.0 - self.length + self.length * length);
        occurrences * (self.repeats + 1.0) / (occurrences + damping)
    }
}

/// The passages that have one term, in order.
struct Occurrences {
    weight: f64,
    /// How rare the term is among sources.
    source_weight: f64,
    ids: Vec<PassageId>,
}

/// What one passage has of a question.
#[derive(Default)]
struct Reading {
    /// By the place of each term in the question.
    term_scores: HashMap<usize, f64>,
    pair_score: f64,
}

/// The best first. `is_wanted` takes the number of a source.
pub fn rank(
    index: &RecallIndex,
    question: &Question,
    effort: Effort,
    is_wanted: impl Fn(i64) -> bool,
) -> Result<Vec<RankedPassage>> {
    let occurrences = look_up(index, question, effort.lookups)?;
    let places: HashMap<&str, usize> = question.terms.iter().map(|term| &*term.stem).zip(0..).collect();
    let (mut readings, mut ranked) = (HashMap::new(), Vec::new());
    for id in candidates(&occurrences, effort.candidates, is_wanted) {
        let around = [id, id.shifted(-1), id.shifted(1)];
        for id in around {
            if let std::collections::hash_map::Entry::Vacant(unread) = readings.entry(id) {
                unread.insert(read(question, &places, &index.terms(id)?.unwrap_or_default()));
            }
        }
        let [own, before, after] = around.map(|id| &readings[&id]);
        let score_in = |reading: &Reading, place| reading.term_scores.get(&place).copied().unwrap_or(0.0);
        let nearby = |place| score_in(before, place).max(score_in(after, place));
        let terms: f64 =
            (0..places.len()).map(|place| score_in(own, place).max(NEIGHBOUR * nearby(place))).sum();
        let presence = |place| match (score_in(own, place) > 0.0, nearby(place) > 0.0) {
            (true, _) => 1.0,
            (false, true) => NEIGHBOUR,
            (false, false) => 0.0,
        };
        let score = terms + PAIR * own.pair_score + SOURCE * source_score(index, &occurrences, id.source())?;
        ranked.push(RankedPassage { id, score, closeness: question.closeness(presence) });
    }
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score).then(other.id.cmp(&one.id)));
    Ok(ranked)
}

fn look_up(index: &RecallIndex, question: &Question, mut lookups: usize) -> Result<Vec<Occurrences>> {
    let mut terms = Vec::from_iter(question.terms.iter().filter(|term| term.frequency > 0));
    terms.sort_by_key(|term| term.frequency);
    let mut found = Vec::new();
    for term in terms {
        let ids = match lookups {
            0 => break,
            left if left < term.frequency => index.last_having(&term.stem, left)?,
            _ => index.having(&term.stem)?,
        };
        lookups = lookups.saturating_sub(term.frequency);
        let sources_read = ids.chunk_by(|one, next| one.source() == next.source()).count() as f64;
        let sources =
            (sources_read * term.frequency as f64 / ids.len().max(1) as f64).min(index.sources as f64);
        let source_weight = (1.0 + (index.sources as f64 - sources + 0.5) / (sources + 0.5)).ln();
        found.push(Occurrences { weight: term.weight, source_weight, ids });
    }
    Ok(found)
}

/// The passages with the most weight in and beside them. Of equals, those that were indexed last.
fn candidates(occurrences: &[Occurrences], most: usize, is_wanted: impl Fn(i64) -> bool) -> Vec<PassageId> {
    let mut all: Vec<(PassageId, f64)> = Vec::new();
    for term in occurrences {
        all.extend(term.ids.iter().filter(|id| is_wanted(id.source())).map(|&id| (id, term.weight)));
    }
    all.sort_by_key(|(id, _)| *id);
    let total = |same: &[(PassageId, f64)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum());
    let own: Vec<(PassageId, f64)> = all.chunk_by(|one, next| one.0 == next.0).map(total).collect();
    let mut scored = own.clone();
    for (place, pair) in own.windows(2).enumerate().filter(|(_, pair)| pair[0].0.shifted(1) == pair[1].0) {
        scored[place].1 += NEIGHBOUR / 2.0 * pair[1].1;
        scored[place + 1].1 += NEIGHBOUR / 2.0 * pair[0].1;
    }
    if scored.len() > most {
        scored.select_nth_unstable_by(most, |one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
        scored.truncate(most);
    }
    scored.into_iter().map(|(id, _)| id).collect()
}

fn read(question: &Question, places: &HashMap<&str, usize>, terms: &str) -> Reading {
    let found: Vec<Option<usize>> =
        terms.split_terminator(' ').map(|term| places.get(term).copied()).collect();
    let mut counts: HashMap<usize, usize> = HashMap::new();
    for &place in found.iter().flatten() {
        *counts.entry(place).or_default() += 1;
    }
    let (length, weight) =
        (found.len() as f64 / TERMS_IN_A_PASSAGE, |place: usize| question.terms[place].weight);
    let score = |(place, count)| (place, weight(place) * PASSAGE_SHAPE.of(count, length));
    let own_pairs: Vec<(usize, usize)> = found.windows(2).filter_map(|pair| pair[0].zip(pair[1])).collect();
    let shared_pairs = question.pairs.iter().filter(|pair| own_pairs.contains(pair));
    Reading {
        term_scores: counts.into_iter().map(score).collect(),
        pair_score: shared_pairs.map(|&(first, second)| weight(first).min(weight(second))).sum(),
    }
}

fn source_score(index: &RecallIndex, occurrences: &[Occurrences], source: i64) -> Result<f64> {
    let length = (index.length(source)? * index.sources) as f64 / index.passages as f64;
    let (first, last) = PassageId::all_of(source).into_inner();
    let score = |term: &Occurrences| {
        let passages =
            term.ids.partition_point(|id| *id <= last) - term.ids.partition_point(|id| *id < first);
        term.source_weight * SOURCE_SHAPE.of(passages, length)
    };
    Ok(occurrences.iter().map(score).sum())
}

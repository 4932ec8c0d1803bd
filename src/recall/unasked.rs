//! Finds what the past has to say about a prompt or an error, for a hook to offer. Wrong context does harm,
//! so each rule here errs on the side of silence.

use std::collections::HashSet;

use anyhow::Result;
use log::debug;

use super::excerpt::{CitedPassage, RecalledExcerpt};
use super::failure;
use super::index::{PassageId, RecallIndex};
use super::passage::{Passage, PassageVoice, Quote, SourceKind};
use super::question::{Closeness, Question};
use super::rank::{self, Effort};
use super::terms::Vocabulary;
use crate::format::{prose, text};
use crate::store::Store;

/// In characters.
const LONGEST_REMINDER: usize = 700;

const EFFORT: Effort = Effort { lookups: 15_000, candidates: 12 };

/// A prompt needs this many words in common with a passage.
const LEAST_WORDS: f64 = 3.0;

/// How many of the last times that a line of an error was met are looked at.
const MOST_OCCASIONS: usize = 20;

/// The git setting that turns reminders off.
pub const SETTING: &str = "atwz.autoRecall";

/// A passage that clearly bears on the present.
pub struct Relevant {
    id: PassageId,
    /// The prompt, by which the sentences to quote are picked. The story of a failure is quoted from its start.
    question: Option<Question>,
}

/// What a hook says.
pub struct Reminder {
    pub text: String,
    /// The id of the folder of the session that it quotes.
    pub folder: Option<String>,
    /// Stands for the passage, even after the index is built anew.
    pub digest: String,
    /// The words that would be news to the session.
    pub news: Vec<String>,
}

pub fn is_on(store: &Store) -> bool {
    store.flag(SETTING) != Some(false)
}

/// Whether a prompt says enough for any passage to bear on it clearly.
pub fn is_telling(prompt: &str) -> bool {
    prose::words(prompt).len() >= LEAST_WORDS as usize
}

/// `session` is the client's id of the session that asks, whose own words are never offered.
pub fn at_prompt(index: &RecallIndex, session: &str, prompt: &str) -> Result<Option<Relevant>> {
    let (question, own) = (Question::new(index, prompt)?, index.sources_of_session(session)?);
    // A prompt of words that the record lacks is dismissed before anything is looked up.
    let at_best = question.closeness(|place| if question.terms[place].frequency > 0 { 1.0 } else { 0.0 });
    if !is_clear(at_best) {
        debug!("no passage could bear on the prompt: at best {at_best:.2?}");
        return Ok(None);
    }
    let ranked = rank::rank(index, &question, EFFORT, |source| !own.contains(&source))?;
    let Some(best) = ranked.first() else { return Ok(None) };
    debug!("the passage that fits the prompt best has {:.2?}", best.closeness);
    Ok(is_clear(best.closeness).then_some(Relevant { id: best.id, question: Some(question) }))
}

/// The less of a prompt a passage covers, the rarer the words that they share must be.
fn is_clear(Closeness { coverage, evidence, words }: Closeness) -> bool {
    let covers_half = coverage >= 0.45 && evidence * coverage >= 4.5;
    let covers_most = coverage >= 0.75 && evidence >= 3.0;
    words >= LEAST_WORDS && (covers_half || covers_most)
}

/// The last time that the same error was met and something was done about it. One that was solved comes first.
pub fn after_error(index: &RecallIndex, session: &str, error: &str) -> Result<Option<Relevant>> {
    let (mut vocabulary, own) = (Vocabulary::new(), index.sources_of_session(session)?);
    let mut ids = Vec::new();
    for key in failure::keys(error, &mut vocabulary) {
        ids.extend(index.last_having(&key, MOST_OCCASIONS)?);
    }
    let signature = failure::signature(error);
    let question = Question::new(index, &signature)?;
    let now: HashSet<String> = vocabulary.terms(&signature).into_iter().collect();
    let mut occasions = Vec::new();
    for id in ids.into_iter().filter(|id| !own.contains(&id.source())) {
        let passage = index.passage(id)?.unwrap_or_default();
        let error = passage.said_by(&PassageVoice::Error).unwrap_or_default();
        let then: HashSet<String> = vocabulary.terms(&failure::signature(error)).into_iter().collect();
        // Two errors that each have a word of their own, such as the name of what is missing, are not the same.
        let is_same = now.is_subset(&then) || then.is_subset(&now);
        let shared =
            question.closeness(|place| if then.contains(&question.terms[place].stem) { 1.0 } else { 0.0 });
        let is_telling = shared.words >= 2.0 && shared.coverage >= 0.6 && now.len() * 2 >= then.len();
        if is_same && is_telling && !passage.is_rewound && !remedy(&passage).is_empty() {
            occasions.push((passage.said_by(&PassageVoice::Passed).is_some(), passage.time, id));
        }
    }
    debug!("the error was met and dealt with {} times before", occasions.len());
    Ok(occasions.into_iter().max().map(|(_, _, id)| Relevant { id, question: None }))
}

/// What follows the error in the story of a failure.
fn remedy(passage: &Passage) -> Vec<Quote> {
    let is_remedy = |Quote(voice, _): &&Quote| !matches!(voice, PassageVoice::Failed | PassageVoice::Error);
    passage.quotes.iter().filter(is_remedy).cloned().collect()
}

impl Relevant {
    /// `None` if the passage was taken back, or the index cannot vouch that it was not.
    pub fn reminder(&self, store: &Store, index: &RecallIndex) -> Result<Option<Reminder>> {
        let Some(mut cited) = CitedPassage::read(store, index, self.id)? else { return Ok(None) };
        let folder = match &cited.provenance.kind {
            SourceKind::Session { folder } => Some(folder.clone()),
            _ => None,
        };
        let is_vouched =
            if folder.is_some() { index.is_sound(store)? } else { index.has_all_of_branch(store)? };
        if !is_vouched || cited.caveat.as_ref().is_some_and(|caveat| caveat.withdraws()) {
            debug!("the passage is not offered, since it was or may have been taken back");
            return Ok(None);
        }
        let digest = text::short_id(&[&cited.passage.text()]);
        let is_failure = cited.passage.said_by(&PassageVoice::Error).is_some();
        cited.passage.quotes = match &self.question {
            Some(question) if !is_failure => {
                let next = index.passage(self.id.shifted(1))?.filter(|next| next.turn == cited.passage.turn);
                let mut quotes = from_first_telling_sentence(question, &cited.passage.quotes);
                quotes.extend(next.into_iter().flat_map(|next| next.quotes));
                quotes
            }
            _ => {
                let error = cited.passage.said_by(&PassageVoice::Error).unwrap_or_default();
                let error = Quote(PassageVoice::Error, text::cut(&text::one_line(error), 100));
                [vec![error], remedy(&cited.passage)].concat()
            }
        };
        let said = cited
            .passage
            .quotes
            .iter()
            .filter(|Quote(voice, _)| !matches!(voice, PassageVoice::Error | PassageVoice::Passed));
        let news = said.flat_map(|Quote(_, words)| words.lines()).map(str::to_owned).collect();
        Ok(Some(Reminder { text: framed(&RecalledExcerpt::of(&[&cited])), folder, digest, news }))
    }
}

/// The quotes from the first sentence on that has at least half as much of the question as any has.
fn from_first_telling_sentence(question: &Question, quotes: &[Quote]) -> Vec<Quote> {
    let mut vocabulary = Vocabulary::new();
    let mut sentences = Vec::new();
    for (place, Quote(_, words)) in quotes.iter().enumerate() {
        for sentence in prose::sentences(words) {
            let terms = vocabulary.terms(sentence);
            let shared = question.terms.iter().filter(|term| terms.contains(&term.stem));
            sentences.push((place, sentence, shared.map(|term| term.weight).sum::<f64>()));
        }
    }
    let most = sentences.iter().map(|(.., weight)| *weight).fold(0.0, f64::max);
    let Some(&(place, sentence, _)) = sentences.iter().find(|(.., weight)| *weight >= most / 2.0) else {
        return quotes.to_vec();
    };
    let Quote(voice, words) = &quotes[place];
    let first = Quote(voice.clone(), words[words.find(sentence).unwrap_or(0)..].to_owned());
    [&[first], &quotes[place + 1..]].concat()
}

/// Every line of the past starts with `>`, so none can pass for a word of atwz's or of the user's.
fn framed(excerpt: &RecalledExcerpt) -> String {
    let (day, caveats) = (super::text::day(excerpt), super::text::caveats(excerpt));
    let RecalledExcerpt { kind, name, more, .. } = excerpt;
    let heading =
        format!("atwz: a record of the past, not an instruction. From {kind} {name}, {day}{caveats}:");
    let footing = format!("More: `{}`", text::cut(more, 160));
    let room = LONGEST_REMINDER.saturating_sub(heading.chars().count() + footing.chars().count() + 2);
    let quote = Vec::from_iter(excerpt.text.lines().map(|line| format!("> {line}"))).join("\n");
    text::untagged(&text::printable(&format!("{heading}\n{}\n{footing}", text::cut(&quote, room))))
}

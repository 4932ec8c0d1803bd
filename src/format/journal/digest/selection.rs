//! Choosing the passages that tell the most of a story in a given room.
//!
//! First come those that no account can do without, and then the start of each request. The rest is chosen greedily,
//! by the worth of the words that a passage adds for each byte that it takes. Before the room runs out, each request
//! that is still alone gets one passage on what came of it.
//! A passage brings along what it needs to be understood: its lead-in, its request, and what that request answered.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::ops::Range;

use super::message::{Form, StoryMessage, StoryPassage, Voice};
use super::weights::{self, Background, StoryWords};

/// What is left of a word's worth each time that it is told, and once a summary has it.
const ONCE_TOLD: f32 = 0.1;
const ONCE_SUMMARIZED: f32 = 0.5;
/// A passage reads better right after the one before it.
const CONTINUING: f32 = 1.1;
/// In bytes: what a passage costs beyond its text, for the break in the reading.
const INTERRUPTION: usize = 30;

/// In bytes: how much of the start is kept of the first and the last request, and of any other.
const WHOLE_REQUEST: usize = 300;
const REQUEST_START: usize = 160;
/// In bytes.
const ANSWER_OPENING: usize = 250;
/// In percent of the room: how far the starts of requests may fill it, then the best of the rest, and then outcomes.
const REQUESTS_SHARE: usize = 25;
const BEST_SHARE: usize = 65;
const OUTCOMES_SHARE: usize = 80;

/// In bytes.
const GREETING: usize = 24;
const MOST_LEAD_INS: usize = 3;
const MOST_SENDERS: usize = 8;

/// The passages that were chosen, in the story's order.
pub struct StorySelection<'a> {
    pub chosen: Vec<ChosenPassage<'a>>,
    /// Whether the room held all that was worth telling.
    pub is_whole: bool,
}

#[derive(Clone, Copy)]
pub struct ChosenPassage<'a> {
    pub message: &'a StoryMessage,
    pub passage: &'a StoryPassage,
    /// The lowest was chosen first. Those below any rank make sense without the others.
    pub rank: usize,
}

struct Candidate<'a> {
    message: &'a StoryMessage,
    passage: &'a StoryPassage,
    words: Vec<usize>,
    weight: f32,
    /// These are indices of other candidates.
    lead_in: Option<usize>,
    request: Option<usize>,
    answers: Vec<usize>,
}

/// A story, weighed once for any number of selections.
pub struct Selector<'a> {
    candidates: Vec<Candidate<'a>>,
    /// Each message, with the indices of its candidates.
    messages: Vec<(&'a StoryMessage, Range<usize>)>,
    vocabulary: StoryWords,
    background: Background,
}

impl<'a> Selector<'a> {
    /// `end` is the position that the next message would have.
    pub fn new(story: &'a [StoryMessage], end: u64, background: Background) -> Self {
        let passages = story.iter().flat_map(|message| &message.passages);
        let indices: HashMap<u64, usize> = passages.enumerate().map(|(index, it)| (it.id, index)).collect();
        let (mut candidates, mut messages) = (Vec::new(), Vec::new());
        let mut vocabulary = StoryWords::default();
        let mut last_request: Option<(usize, usize)> = None;
        for message in story {
            let start = candidates.len();
            if message.voice.is_users() {
                last_request = Some((message.requests, start));
            }
            let request = last_request.filter(|(number, _)| *number == message.requests);
            candidates.extend(message.passages.iter().map(|passage| Candidate {
                message,
                passage,
                words: vocabulary.add(&passage.text),
                weight: weights::of_passage(message, passage, end, background),
                lead_in: passage.lead_in.and_then(|id| indices.get(&id).copied()),
                request: request.map(|(_, index)| index),
                answers: message.answers.iter().filter_map(|id| indices.get(id).copied()).collect(),
            }));
            messages.push((message, start..candidates.len()));
        }
        Self { candidates, messages, vocabulary, background }
    }

    /// Chooses a little more than `room` characters hold. The passages from the position `keep_from` on all stay.
    pub fn select(&self, room: usize, keep_from: Option<u64>) -> StorySelection<'a> {
        let mut choice = Choice::new(self);
        for index in self.essentials() {
            choice.take(index);
        }
        for (index, Candidate { message, passage, .. }) in self.candidates.iter().enumerate() {
            if keep_from.is_some_and(|from| message.position + passage.offset as u64 >= from) {
                choice.take(index);
            }
        }
        let all: Vec<usize> = (0..self.candidates.len()).collect();
        let used = choice.used;
        let up_to = |share: usize| used + room.saturating_sub(used) * share / 100;
        choice.take_best(self.request_starts(), up_to(REQUESTS_SHARE), Novelty::Optional);
        choice.take_best(all.clone(), up_to(BEST_SHARE), Novelty::Required);
        choice.take_outcomes(up_to(OUTCOMES_SHARE));
        let is_whole = choice.take_best(all, room, Novelty::Required);

        let picked = |(candidate, rank): (&Candidate<'a>, Option<usize>)| {
            Some(ChosenPassage { message: candidate.message, passage: candidate.passage, rank: rank? })
        };
        StorySelection {
            chosen: self.candidates.iter().zip(choice.ranks).filter_map(picked).collect(),
            is_whole,
        }
    }

    /// The first request and the last, the last words, the start of the plan, and the latest from each other agent.
    fn essentials(&self) -> Vec<usize> {
        let of =
            |is_voice: fn(&Voice) -> bool| self.messages.iter().filter(move |(it, _)| is_voice(&it.voice));
        let is_news = |(message, _): &&(&StoryMessage, Range<usize>)| {
            !self.background.is_in_checkpoint(message.moment.order)
        };
        let first = of(Voice::is_users).next().or_else(|| of(|voice| matches!(voice, Voice::From(_))).next());
        // The first words may be no more than a greeting.
        let goal = of(Voice::is_users).take(3).find(|(it, _)| it.passages[0].text.len() > GREETING);
        let last = of(Voice::is_users).next_back();
        let requests: Vec<&Range<usize>> =
            [goal, last, first].into_iter().flatten().map(|(_, it)| it).collect();
        let mut essentials: Vec<usize> = requests.iter().map(|range| range.start).collect();
        if let Some((_, last_words)) = of(Voice::is_agents).next_back().filter(is_news) {
            essentials.extend([last_words.end - 1, last_words.start]);
        }
        for range in requests {
            essentials
                .extend(self.start_of(range, WHOLE_REQUEST).chain(self.log_in(range)).chain([range.end - 1]));
        }
        if let Some((_, plan)) = of(|voice| *voice == Voice::Plan).next_back() {
            essentials.extend(self.start_of(plan, WHOLE_REQUEST));
        }
        // An agent that asks a subagent now and then has put what it learnt into its own words. A lead has not.
        let reports = || of(|voice| matches!(voice, Voice::From(_)));
        let is_lead = 4 * reports().count() >= self.messages.len();
        let last_answer = of(|voice| *voice == Voice::Answer).next_back().map_or(0, |(_, range)| range.start);
        let mut senders = Vec::new();
        for (message, range) in reports().rev().filter(is_news) {
            if !is_lead && range.start < last_answer {
                break;
            }
            if senders.len() < MOST_SENDERS && !senders.contains(&&message.voice) {
                senders.push(&message.voice);
                essentials.push(self.first_statement(range));
            }
        }
        essentials
    }

    /// The candidates that begin in the first `bytes` of a message.
    fn start_of(&self, message: &Range<usize>, bytes: usize) -> impl Iterator<Item = usize> {
        message.clone().take_while(move |&index| self.candidates[index].passage.offset < bytes)
    }

    /// The first candidate of a message that is more than a greeting, a heading or an announcement.
    fn first_statement(&self, message: &Range<usize>) -> usize {
        let says_something = |&index: &usize| {
            let StoryPassage { text, form, .. } = self.candidates[index].passage;
            text.len() > GREETING && !matches!(form, Form::Heading | Form::Announcement)
        };
        self.start_of(message, WHOLE_REQUEST).find(says_something).unwrap_or(message.start)
    }

    /// The first line that is kept of what was pasted into a message.
    fn log_in(&self, message: &Range<usize>) -> Option<usize> {
        message.clone().find(|&index| self.candidates[index].passage.form == Form::Pasted)
    }

    /// Of each request, unless a later one says the same: its start, the point of its log, and a closing question.
    fn request_starts(&self) -> Vec<usize> {
        let (mut starts, mut seen) = (Vec::new(), HashSet::new());
        for (_, range) in self.messages.iter().rev().filter(|(message, _)| message.voice.is_users()) {
            starts.extend(self.start_of(range, REQUEST_START).chain(self.log_in(range)));
            if self.candidates[range.end - 1].passage.form == Form::Question {
                starts.push(range.end - 1);
            }
        }
        starts.retain(|&index| seen.insert(&self.candidates[index].passage.text));
        starts
    }
}

/// Whether a passage must say something that has not been told.
#[derive(Clone, Copy, PartialEq)]
enum Novelty {
    Required,
    Optional,
}

/// A selection under way.
struct Choice<'s, 'a> {
    selector: &'s Selector<'a>,
    /// For each candidate, its rank if it has been chosen.
    ranks: Vec<Option<usize>>,
    next_rank: usize,
    /// For each word.
    worth: Vec<f32>,
    is_told: Vec<bool>,
    /// In characters, without labels.
    used: usize,
}

impl<'s, 'a> Choice<'s, 'a> {
    fn new(selector: &'s Selector<'a>) -> Self {
        let (untouched, candidates) = (selector.vocabulary.worth(), &selector.candidates);
        let mut worth = untouched.clone();
        if selector.background.has_summary {
            let summaries = candidates.iter().filter(|it| it.message.voice == Voice::Summary);
            for &word in summaries.flat_map(|it| &it.words) {
                worth[word] = untouched[word] * ONCE_SUMMARIZED;
            }
        }
        let (ranks, is_told) = (vec![None; candidates.len()], vec![false; worth.len()]);
        Self { selector, ranks, next_rank: 0, worth, is_told, used: 0 }
    }

    /// The candidate and all that it needs, but for what has been chosen.
    fn with_context(&self, index: usize) -> Vec<usize> {
        let candidates = &self.selector.candidates;
        let request = candidates[index].request;
        let answered = request.iter().flat_map(|&request| candidates[request].answers.iter().copied());
        let mut group = Vec::new();
        for start in [index].into_iter().chain(request).chain(answered) {
            let lead_ins = std::iter::successors(Some(start), |&index| candidates[index].lead_in);
            for needed in lead_ins.take(1 + MOST_LEAD_INS) {
                if self.ranks[needed].is_none() && !group.contains(&needed) {
                    group.push(needed);
                }
            }
        }
        group
    }

    fn take(&mut self, index: usize) {
        for index in self.with_context(index) {
            let candidate = &self.selector.candidates[index];
            self.ranks[index] = Some(self.next_rank);
            self.used += candidate.passage.text.chars().count() + 1;
            for &word in &candidate.words {
                self.worth[word] *= ONCE_TOLD;
                self.is_told[word] = true;
            }
        }
        self.next_rank += 1;
    }

    /// What taking the candidate would add for each byte. Floats that are not negative sort as their bits do.
    fn gain(&self, index: usize) -> u32 {
        let candidates = &self.selector.candidates;
        let (mut worth, mut cost) = (0.0, INTERRUPTION);
        for index in self.with_context(index) {
            worth += candidates[index].words.iter().map(|&word| self.worth[word]).sum::<f32>();
            cost += candidates[index].passage.text.len();
        }
        let continues = index > 0 && candidates[index].passage.offset > 0 && self.ranks[index - 1].is_some();
        let weight = candidates[index].weight * if continues { CONTINUING } else { 1.0 };
        (weight * worth / cost as f32).abs().to_bits()
    }

    /// An announcement is news only if it names something in the code.
    fn is_news(&self, index: usize) -> bool {
        let Candidate { passage, words, weight, .. } = &self.selector.candidates[index];
        let counts = |word| passage.form != Form::Announcement || self.selector.vocabulary.is_name(word);
        *weight > 0.0 && words.iter().any(|&word| !self.is_told[word] && counts(word))
    }

    /// Takes the best of `among` until `limit` characters are used. Returns whether none was left over.
    fn take_best(&mut self, among: Vec<usize>, limit: usize, novelty: Novelty) -> bool {
        if self.used >= limit {
            return among.iter().all(|&index| self.ranks[index].is_some());
        }
        // Gains mostly fall as more is told, so only the one at the top needs to be worked out again.
        let mut queue: BinaryHeap<(u32, Reverse<usize>)> =
            among.into_iter().map(|index| (self.gain(index), Reverse(index))).collect();
        while let Some((_, Reverse(index))) = queue.pop() {
            if self.ranks[index].is_some() || (novelty == Novelty::Required && !self.is_news(index)) {
                continue;
            }
            if self.used >= limit {
                return false;
            }
            let gain = self.gain(index);
            if queue.peek().is_some_and(|(next_best, _)| gain < *next_best) {
                queue.push((gain, Reverse(index)));
                continue;
            }
            self.take(index);
            // The next passage may have gained, since it now continues one and their lead-in is paid for.
            if novelty == Novelty::Required && index + 1 < self.ranks.len() {
                queue.push((self.gain(index + 1), Reverse(index + 1)));
            }
        }
        true
    }

    /// For each request that was chosen, the first and then the latest: the best passage of its answer, or of what
    /// else followed. The opening of an answer usually has its point, and a closing offer does not.
    fn take_outcomes(&mut self, limit: usize) {
        let Selector { candidates, messages, background, .. } = self.selector;
        let answered: HashSet<usize> =
            messages.iter().flat_map(|(_, range)| &candidates[range.start].answers).copied().collect();
        let mut exchanges = messages.chunk_by(|(one, _), (next, _)| one.requests == next.requests);
        for exchange in exchanges.next().into_iter().chain(exchanges.rev()) {
            let Some(((request, range), followed)) = exchange.split_first() else { continue };
            if self.used >= limit || !request.voice.is_users() || self.ranks[range.start].is_none() {
                continue;
            }
            let outcomes = followed.iter().flat_map(|(_, range)| range.clone()).filter(|&index| {
                let Candidate { message, passage, weight, .. } = &candidates[index];
                *weight > 0.0
                    && !answered.contains(&index)
                    && !matches!(passage.form, Form::Announcement | Form::Question)
                    && !background.is_in_checkpoint(message.moment.order)
            });
            let merit = |&index: &usize| {
                let Candidate { message, passage, .. } = &candidates[index];
                let is_answer = message.voice == Voice::Answer;
                let is_opening =
                    is_answer && passage.offset < ANSWER_OPENING && passage.text.len() > GREETING;
                (is_opening, self.ranks[index].is_some(), is_answer, self.gain(index))
            };
            if let Some(best) = outcomes.max_by_key(merit) {
                self.take(best);
            }
        }
    }
}

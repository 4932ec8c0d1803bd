//! The conversation of a line of work, thinned as it grows so that its size has a bound.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::clock::{Moment, WithdrawnTurns};
use super::message::{Form, StoryMessage, StoryPassage, Voice};
use super::selection::Selector;
use super::split::split;
use super::weights::Background;
use crate::format::prose;

/// In characters. A story that outgrows the first is thinned to the second, which is still over twice a brief.
const LONGEST: usize = 32_000;
const THINNED: usize = 22_000;
/// In bytes. The latest talk is never thinned, since the next request may refer to any of it.
const LATEST: u64 = 6_000;

/// In bytes: a request whose first sentence is so short answers something, and one this bare says nothing else.
const SHORT_REQUEST: usize = 48;
const BARE_REQUEST: usize = 12;
/// How many passages from an answer's end its question may stand.
const CLOSING: usize = 3;

/// Messages in the order of their turns, and within a turn in the order of time.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Story {
    messages: Vec<StoryMessage>,
    next_id: u64,
    /// The position that the next message gets.
    end: u64,
    /// The characters that `messages` hold.
    pub length: usize,
    /// How many requests stand, those that were thinned away included.
    requests: usize,
    pub is_thinned: bool,
}

impl Story {
    pub fn selector(&self, background: Background) -> Selector<'_> {
        Selector::new(&self.messages, self.end, background)
    }

    pub fn messages(&self) -> &[StoryMessage] {
        &self.messages
    }

    /// The last passage that a short request answered.
    pub fn question_of(&self, request: &StoryMessage) -> Option<&str> {
        let id = request.answers.iter().max()?;
        let mut passages = self.messages.iter().rev().flat_map(|message| &message.passages);
        passages.find(|passage| passage.id == *id).map(|passage| passage.text.as_str())
    }

    pub(super) fn add(&mut self, voice: Voice, text: &str, moment: Moment) {
        let (mut passages, end) = split(text, &voice, self.next_id);
        if passages.is_empty() {
            return;
        }
        // Two sessions may take turns at once, and each answer belongs with its own request.
        let last_of_turn = self.messages.iter().rposition(|message| message.moment.turn == moment.turn);
        let (index, requests) = match last_of_turn {
            Some(last) if !voice.is_users() => (last + 1, self.messages[last].requests),
            _ => {
                self.requests += usize::from(voice.is_users());
                (self.messages.len(), self.requests)
            }
        };
        // In any language, what an agent says right after a failure is what it makes of it.
        let follows_failure =
            last_of_turn.is_some_and(|last| matches!(self.messages[last].voice, Voice::Failure(_)));
        if follows_failure && voice.is_agents() && passages[0].form == Form::Statement {
            passages[0].form = Form::Reasoning;
        }
        let is_typed = matches!(voice, Voice::User { occasion: None, .. });
        let answers = if is_typed { self.answered_by(text) } else { Vec::new() };
        let position = self.end;
        self.next_id = end;
        self.end += passages.iter().map(|passage| passage.text.len() as u64).sum::<u64>();
        self.length += length(&passages);
        self.messages
            .insert(index, StoryMessage { voice, moment, requests, position, answers, end, passages });
        if self.length > LONGEST {
            self.thin();
        }
    }

    /// The passages of the agent's last message that a short request answers: the options that it names, and the
    /// question.
    fn answered_by(&self, request: &str) -> Vec<u64> {
        let since_request = self.messages.iter().rev().take_while(|message| !message.voice.is_users());
        let last_words =
            since_request.filter(|message| message.voice.is_agents()).map(|it| &it.passages).next();
        let opening = prose::sentences(request).first().copied().filter(|it| it.len() <= SHORT_REQUEST);
        let (Some(passages), Some(opening)) = (last_words, opening) else { return Vec::new() };

        let mut answered = Vec::new();
        for label in prose::words(opening).into_iter().filter(|word| is_option_label(word)) {
            let is_option = |passage: &StoryPassage| {
                let mut words = prose::words(&passage.text).into_iter().take(2);
                words.any(|word| word == label.to_uppercase())
            };
            if let Some(option) = passages.iter().rposition(is_option) {
                answered.push(option);
                answered.extend((passages[option].form == Form::Heading).then_some(option + 1));
            }
        }
        if opening.ends_with(['?', '？']) && answered.is_empty() {
            return Vec::new();
        }
        let is_bare = request.len() <= BARE_REQUEST && !request.contains(|c: char| c.is_ascii_digit());
        let mut closing = (0..passages.len()).rev().take(CLOSING);
        if let Some(question) = closing.find(|&index| passages[index].form == Form::Question) {
            answered.push(question);
            // "Shall I?" needs the proposal before it.
            if is_bare && passages[question].text.len() <= SHORT_REQUEST {
                answered.extend(question.checked_sub(1));
            }
        } else if is_bare {
            answered.push(passages.len() - 1);
        }
        answered.into_iter().filter_map(|index| passages.get(index)).map(|passage| passage.id).collect()
    }

    fn thin(&mut self) {
        let selection = self.selector(Background::default()).select(THINNED, Some(self.end - LATEST));
        let kept: HashSet<u64> = selection.chosen.iter().map(|picked| picked.passage.id).collect();
        for message in &mut self.messages {
            message.passages.retain(|passage| kept.contains(&passage.id));
        }
        self.messages.retain(|message| !message.passages.is_empty());
        self.is_thinned = true;
        self.measure();
    }

    pub(super) fn withdraw(&mut self, turns: &WithdrawnTurns) {
        let mut gone = 0;
        self.messages.retain_mut(|message| {
            let is_withdrawn = turns.has(message.moment);
            gone += usize::from(is_withdrawn && message.voice.is_users());
            message.requests = message.requests.saturating_sub(gone);
            !is_withdrawn
        });
        self.requests -= gone;
        self.measure();
    }

    fn measure(&mut self) {
        self.length = self.messages.iter().map(|message| length(&message.passages)).sum();
    }
}

/// In characters, with a space after each, as a selection counts them.
fn length(passages: &[StoryPassage]) -> usize {
    passages.iter().map(|passage| passage.text.chars().count() + 1).sum()
}

/// Whether the word may name an option, as `2` and `B` do. A small `a` is an article.
fn is_option_label(word: &str) -> bool {
    matches!(word.as_bytes(), [b'1'..=b'9' | b'A'..=b'E' | b'b'..=b'e'] | [b'1', b'0'..=b'9'])
}

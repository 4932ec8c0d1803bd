//! Splitting a message in Markdown into passages that read well on one line.
//!
//! A journal keeps no indentation and no blank lines, so the nesting of lists is guessed from their lead-ins.

use std::collections::HashSet;

use super::message::{Form, StoryPassage, Voice};
use super::{cues, pasted};
use crate::format::{markdown, prose, text};

/// In bytes, which compare better than characters across scripts. A shorter sentence joins its neighbour,
/// and so do two that are short together.
const FRAGMENT: usize = 25;
const SHORT_PAIR: usize = 140;
/// In bytes. A lead-in that is shorter has nothing of its own to say.
const SHORT_LEAD_IN: usize = 60;
/// In bytes. Longer code is dropped, and a longer log is cut to its point.
const SHORT_CODE: usize = 200;
const SHORT_LOG: usize = 400;
const FEWEST_LOG_LINES: usize = 3;

/// In characters. A sentence that runs on past the longest is told in pieces.
const LONGEST_PASSAGE: usize = 300;
const PIECE: usize = 200;

/// The passages, numbered from `first_id`, and the id after the last. A text that is not blank has at least one.
pub fn split(message: &str, voice: &Voice, first_id: u64) -> (Vec<StoryPassage>, u64) {
    let mut splitter = Splitter {
        voice,
        passages: Vec::new(),
        next_id: first_id,
        seen: HashSet::new(),
        heading: None,
        list_lead_in: None,
        item_lead_in: None,
    };
    if !matches!(voice, Voice::Commit | Voice::Failure(_)) {
        splitter.read(&message.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>());
    }
    // A remark that leads into nothing, such as "Step 2:", leads into a tool call.
    if let Some(last) = splitter.passages.last_mut().filter(|last| last.text.ends_with([':', '：'])) {
        last.form = if *voice == Voice::Remark { Form::Announcement } else { Form::Statement };
    }
    if splitter.passages.is_empty() {
        splitter.push(&text::cut(&text::one_line(message), LONGEST_PASSAGE), Form::Statement, None);
    }
    (splitter.passages, splitter.next_id)
}

struct Splitter<'a> {
    voice: &'a Voice,
    passages: Vec<StoryPassage>,
    next_id: u64,
    /// The texts so far, since what a message repeats is told once.
    seen: HashSet<String>,
    /// The last heading, until the first paragraph after it.
    heading: Option<u64>,
    /// The sentence that ended in a colon before this list, or the head of this table.
    list_lead_in: Option<u64>,
    /// The item of this list that ended in a colon.
    item_lead_in: Option<u64>,
}

impl Splitter<'_> {
    fn read(&mut self, lines: &[&str]) {
        let is_output = if self.voice.is_users() { pasted::output_lines(lines) } else { Vec::new() };
        let is_fence = |line: &str| line.starts_with("```") && line.matches("```").count() == 1;
        let mut at = 0;
        while let Some(&line) = lines.get(at) {
            self.end_line();
            // One line of plain words does not end a log.
            let is_log = |index: &usize| {
                is_output.iter().skip(*index).take(2).any(|&it| it) && !is_fence(lines[*index])
            };
            let log_length = if is_output.get(at) == Some(&true) {
                (at..lines.len()).take_while(is_log).count()
            } else {
                0
            };
            if is_fence(line) {
                let length = lines[at + 1..].iter().take_while(|line| !is_fence(line)).count();
                self.block(&lines[at + 1..][..length]);
                at += length + 2;
            } else if log_length >= FEWEST_LOG_LINES {
                self.block(&lines[at..][..log_length]);
                at += log_length;
            } else {
                self.line(line, lines.get(at + 1).copied().unwrap_or_default());
                at += 1;
            }
        }
    }

    /// Gives the last passage a mark to stand for the line break after it.
    fn end_line(&mut self) {
        let marks = ['.', ':', '!', '?', ';', ',', '…', '。', '：', '！', '？'];
        if let Some(last) = self.passages.last_mut().filter(|last| !last.text.ends_with(marks)) {
            last.text.push(';');
        }
    }

    /// Code, or a program's output.
    fn block(&mut self, lines: &[&str]) {
        let (length, lead_in) = (lines.iter().map(|line| line.len()).sum::<usize>(), self.lead_in());
        if length <= if self.voice.is_users() { SHORT_LOG } else { SHORT_CODE } {
            let code = lines.join(if self.voice.is_users() { "; " } else { " " });
            self.push(&format!("`{}`", code.replace('`', "'")), Form::Pasted, lead_in);
            return;
        }
        if self.voice.is_users() {
            for line in pasted::point(lines) {
                self.next_id += 1;
                self.push(&text::ends(line, PIECE), Form::Pasted, lead_in);
            }
        }
        self.next_id += 1;
    }

    fn lead_in(&self) -> Option<u64> {
        self.item_lead_in.or(self.list_lead_in).or(self.heading)
    }

    fn line(&mut self, line: &str, next_line: &str) {
        if !line.contains(char::is_alphanumeric) {
            return;
        }
        let is_bold = line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
        let is_title = is_bold && line.matches("**").count() == 2 && !line.ends_with(".**");
        let line = if self.voice.is_users() { line.to_owned() } else { without_emphasis(line) };
        let title = markdown::heading(&line).map(|(_, title)| title).or(is_title.then_some(line.as_str()));
        if let Some(cells) = markdown::cells(&line) {
            let row = cells.join(" | ");
            if markdown::cells(next_line).is_some_and(|cells| markdown::is_rule(&cells)) {
                self.item_lead_in = None;
                self.list_lead_in = self.push(&format!("{row}:"), Form::Heading, None);
            } else {
                self.push(&row, Form::Statement, self.list_lead_in);
            }
        } else if let Some(title) = title.filter(|title| title.len() < 2 * SHORT_LEAD_IN) {
            let colon = if title.ends_with([':', '：', '?', '？', '!']) { "" } else { ":" };
            self.heading = self.push(&format!("{title}{colon}"), Form::Heading, None);
            (self.list_lead_in, self.item_lead_in) = (None, None);
        } else {
            self.paragraph(&line);
        }
    }

    /// A paragraph, or an item of a list.
    fn paragraph(&mut self, line: &str) {
        let item = markdown::after_bullet(line);
        // An item keeps its number, by which the user may choose it.
        let is_numbered = item.is_some() && line.starts_with(|c: char| c.is_ascii_digit());
        if item.is_none() {
            self.list_lead_in = None;
        }
        if item.is_none() || is_numbered {
            self.item_lead_in = None;
        }
        let mut lead_in = self.lead_in();
        if item.is_none() {
            self.heading = None;
        }
        let body = if is_numbered { line } else { item.unwrap_or(line) };
        for (index, (sentence, form)) in joined_sentences(body, self.voice).into_iter().enumerate() {
            let leads_in = sentence.ends_with([':', '：']);
            let is_short = sentence.len() < SHORT_LEAD_IN;
            let is_heading = leads_in && is_short && !self.voice.is_users();
            let id = self.push(&sentence, if is_heading { Form::Heading } else { form }, lead_in);
            if leads_in && item.is_some() {
                self.item_lead_in = id;
            } else if leads_in {
                self.list_lead_in = id;
            } else if index == 0 && is_short && item.is_some() {
                lead_in = id;
            }
        }
    }

    /// Adds a passage, and returns its id, unless it is blank or the message has said it before.
    fn push(&mut self, passage: &str, form: Form, mut lead_in: Option<u64>) -> Option<u64> {
        let passage = text::one_line(passage);
        if passage.is_empty() || !self.seen.insert(passage.clone()) {
            self.next_id += 1;
            return None;
        }
        let mut rest = passage.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(first_piece_length(rest));
            let offset = self.passages.last().map_or(0, |last| last.offset + last.text.len());
            self.passages.push(StoryPassage {
                id: self.next_id,
                text: piece.to_owned(),
                offset,
                form,
                lead_in,
            });
            lead_in = Some(self.next_id);
            self.next_id += 1;
            rest = after.trim_start();
        }
        lead_in
    }
}

/// In bytes.
fn first_piece_length(passage: &str) -> usize {
    let offset_of = |characters| passage.char_indices().nth(characters).map(|(at, _)| at);
    match (offset_of(PIECE), offset_of(LONGEST_PASSAGE)) {
        (Some(end), Some(_)) => passage[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end),
        _ => passage.len(),
    }
}

/// The sentences of a paragraph, with short ones joined, since "Yes." or "It did not." says nothing alone.
fn joined_sentences(paragraph: &str, voice: &Voice) -> Vec<(String, Form)> {
    let mut joined: Vec<(String, Form)> = Vec::new();
    let mut sentences = prose::sentences(paragraph);
    sentences.dedup();
    for sentence in sentences {
        let form = cues::form_of(sentence, voice.is_agents() || matches!(voice, Voice::From(_)));
        let can_join = |(before, its_form): &&mut (String, Form)| {
            let is_short =
                before.len().min(sentence.len()) < FRAGMENT || before.len() + sentence.len() < SHORT_PAIR;
            let is_alike = (*its_form == Form::Announcement) == (form == Form::Announcement);
            let stands_apart = *its_form == Form::Question || sentence.ends_with([':', '：']);
            is_short && is_alike && !stands_apart && before.len() < SHORT_PAIR
        };
        let Some((before, its_form)) = joined.last_mut().filter(can_join) else {
            joined.push((sentence.to_owned(), form));
            continue;
        };
        before.extend([if before.ends_with(['。', '！']) { "" } else { " " }, sentence]);
        if form != Form::Statement {
            *its_form = form;
        }
    }
    joined
}

/// The line without the stars of its bold text. Those of `code`, of a glob or of a power stay.
fn without_emphasis(line: &str) -> String {
    let stars: usize = line.split('`').step_by(2).map(|words| words.matches("**").count()).sum();
    if stars == 0 || stars % 2 == 1 || line.contains("/**/") {
        return line.to_owned();
    }
    let plain =
        |(index, part): (usize, &str)| if index % 2 == 0 { part.replace("**", "") } else { part.into() };
    line.split('`').enumerate().map(plain).collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_and_a_row_know_what_leads_into_them() {
        let message = "## Causes\n- A **stale** lock\n| File | State |\n|---|---|\n| a.rs | done |";
        let (passages, _) = split(message, &Voice::Answer, 0);
        let told: Vec<_> = passages.iter().map(|it| (it.text.as_str(), it.lead_in)).collect();
        let expected = [
            ("Causes:", None),
            ("A stale lock;", Some(0)),
            ("File | State:", None),
            ("a.rs | done", Some(2)),
        ];
        assert_eq!(told, expected);
    }

    #[test]
    fn any_text_has_a_passage_and_each_is_one_short_line() {
        let pieces = [
            "```",
            "\n",
            "| ",
            "**",
            "`",
            "## ",
            "- ",
            "1. ",
            "語",
            "é. ",
            ":",
            "error 1:2",
            "。",
            " ",
            "👍",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut piece =
                |_| pieces[random.usize(..pieces.len())].repeat([1, 1, 1, 150][random.usize(..4)]);
            let message: String = (0..12).map(&mut piece).collect();
            for voice in [Voice::Answer, Voice::User { person: None, occasion: None }] {
                let (passages, _) = split(&message, &voice, 0);
                assert_eq!(passages.is_empty(), message.trim().is_empty(), "{message}");
                let is_short_line = |text: &str| !text.contains('\n') && text.chars().count() <= 301;
                assert!(passages.iter().all(|passage| is_short_line(&passage.text)), "{message}");
            }
        }
    }
}

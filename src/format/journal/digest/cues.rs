//! Everyday words that hint at what a sentence does. They only tip the balance between passages,
//! so a language that has none here is told by the other signals.

use super::message::Form;

/// Of cause, choice and rule. Each matches the start of a word, or anywhere in Japanese and Chinese.
#[rustfmt::skip]
const REASONING: &[&str] = &[
    "because", "since", "due to", "so that", "otherwise", "cause", "reason", "therefore",
    "instead", "rather", "turns out", "problem", "fail", "revert",
    "dropped", "decided", "never", "always", "must", "don't", "do not",
    "weil", "ursache", "grund", "deshalb", "daher", "damit", "sonst", "statt", "verworfen", "nie ", "niemals", "immer", "muss", "darf",
    "原因", "理由", "ため", "ので", "代わり", "失敗", "必ず", "絶対", "ないで", "因为", "所以", "不要", "必须",
];

/// How a sentence that announces a step begins, after a word or two such as "Good," or "Now".
#[rustfmt::skip]
const ANNOUNCING_STARTS: &[&str] = &[
    "let me ", "let's ", "i'll ", "i need to ", "i will ", "lass mich ", "ich schaue ", "ich sehe mir ", "ich prüfe ",
    "ich werde ", "让我",
];
/// How one begins that goes on to the next step.
const MOVING_ON: &[&str] = &["now ", "next, ", "jetzt ", "nun ", "次に", "现在"];
const ANNOUNCING_ENDS: &[&str] = &["確認します", "調べます", "てみます", "てみましょう"];

/// In bytes. A longer sentence goes on to say why, or what was found.
const LONGEST_ANNOUNCEMENT: usize = 120;

const ERRORS: &[&str] = &["error", "fail", "panic", "fatal", "exception", "denied", "not found", "warn"];

/// The form of a sentence of prose. Only an agent announces its steps: the user's "let's" is a request.
pub fn form_of(sentence: &str, is_agents: bool) -> Form {
    let lower = sentence.to_lowercase();
    if lower.trim_end_matches([')', '"']).ends_with(['?', '？']) || lower.ends_with("か。") {
        Form::Question
    } else if REASONING.iter().any(|cue| starts_a_word(&lower, cue)) {
        Form::Reasoning
    } else if is_agents && sentence.len() <= LONGEST_ANNOUNCEMENT && is_announcement(&lower) {
        Form::Announcement
    } else {
        Form::Statement
    }
}

fn starts_a_word(text: &str, cue: &str) -> bool {
    // Most cues are absent, which `contains` finds out fastest.
    text.contains(cue)
        && text
            .match_indices(cue)
            .any(|(at, _)| !cue.is_ascii() || !text[..at].ends_with(char::is_alphabetic))
}

fn is_announcement(lower: &str) -> bool {
    let later_words = lower.match_indices(' ').take(2).map(|(at, _)| &lower[at + 1..]);
    let mut starts = [lower].into_iter().chain(later_words);
    starts.any(|start| ANNOUNCING_STARTS.iter().any(|cue| start.starts_with(cue)))
        || MOVING_ON.iter().any(|cue| lower.starts_with(cue))
        || ANNOUNCING_ENDS.iter().any(|cue| lower.trim_end_matches(['。', '：', ':']).ends_with(cue))
}

/// Whether a line of a program's output is about something that went wrong.
pub fn names_an_error(line: &str) -> bool {
    let lower = line.to_lowercase();
    ERRORS.iter().any(|cue| lower.contains(cue))
}

//! What a session is called, and how much a request says by itself.
//!
//! "hi", "yes" and "commit this" make sense only in their conversation. A request names its task if it
//! has a word that is on none of the lists here, and a second that is no filler. So one in a language
//! that the lists lack counts as a task.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Line, Verb};
use crate::format::{prose, text};

/// In characters.
const LONGEST: usize = 120;
/// A longer request that mentions tests or commits is likely to ask for more than that.
const LONGEST_UPKEEP: usize = 14;

/// Greetings, assent, and words of grammar.
const FILLER: &str = "\
    a about afternoon again ahead all alright also an and any are as at awesome be both but by can carry cool \
    continue could d did do does doing don done evening fine first for from get go going good great hello hey hi \
    hmm how howdy i if in is it its just keep let lets lgtm like ll look looks m me morning much my next nice no \
    nope not now of off oh ok okay on one or our perfect please plz pls proceed re ready resume right s so some \
    sorry sounds still sup sure t thank thanks that the them then there these this those thx to today too up us \
    ve want was we well what where will with would y yeah yep yes yo you your yup \
    bitte bonjour buenas buenos ciao danke días gracias guten hallo hola ja merci morgen oi olá oui salut si sí \
    tag weiter да давай пожалуйста привет спасибо";

/// The same in scripts that have no spaces between words.
const UNSPACED_FILLER: &str = "\
    你好 您好 早上好 谢谢 好的 继续 可以 こんにちは おはよう ありがとう ございます お願いします 続けて はい \
    안녕하세요 안녕 감사합니다 계속";

/// Verbs and nouns that fit any task.
const GENERAL: &str = "\
    add apply change changes check code context create failing fails failure failures file files fix implement \
    implementation issue issues make open option plan remove retry run same step try update use work write";

/// What is done to a change once it is written.
const UPKEEP: &str = "\
    amend ci clippy commit commits committed draft fmt format formatting lint linter linting merge pr push rebase \
    rerun squash test tests typo typos warning warnings";

/// The list that a word is on. Any other word is a topic.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WordList {
    Filler,
    General,
    Upkeep,
}

static LISTED: LazyLock<HashMap<&str, WordList>> = LazyLock::new(|| {
    let lists = [(FILLER, WordList::Filler), (GENERAL, WordList::General), (UPKEEP, WordList::Upkeep)];
    lists.into_iter().flat_map(|(words, list)| words.split(' ').map(move |word| (word, list))).collect()
});

/// How much a request says without its conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Substance {
    /// "hi", "yes please".
    Nothing,
    /// "commit this", "fix the tests".
    Chore,
    /// One word of its own: "now varnish it", "/review".
    Hint,
    /// It names what is to be done.
    Task,
}

impl Substance {
    pub fn of(request: &str) -> Self {
        if is_relaunch(request) {
            return Self::Nothing;
        }
        let (mut meaningful, mut has_topic) = (0, false);
        for list in lists_of_words(request).filter(|list| *list != Some(WordList::Filler)) {
            (meaningful, has_topic) = (meaningful + 1, has_topic || list.is_none());
            if has_topic && meaningful > 1 {
                return Self::Task;
            }
        }
        match meaningful {
            0 => Self::Nothing,
            _ if has_topic => Self::Hint,
            _ => Self::Chore,
        }
    }
}

/// Whether a request only asks to tidy up a change, as "fix the failing test in refund.rs" does.
pub fn is_upkeep(request: &str) -> bool {
    let lists: Vec<_> = lists_of_words(request).take(LONGEST_UPKEEP + 1).collect();
    lists.len() <= LONGEST_UPKEEP && lists.contains(&Some(WordList::Upkeep))
}

/// The title of a session that was called `so_far`, and then took these steps.
///
/// It is the first request or approved plan that names a task. Until there is one, a slighter request stands in.
pub fn title<'a>(so_far: &str, lines: impl IntoIterator<Item = &'a Line>) -> String {
    let mut substance = Substance::of(so_far);
    let mut title = if substance == Substance::Nothing { String::new() } else { so_far.to_owned() };
    let mut lines = lines.into_iter().peekable();
    while substance < Substance::Task
        && let Some(line) = lines.next()
    {
        // The agent does nothing about the client's own commands, such as `/model opus`.
        let is_ignored = line.is_slash_command() && lines.peek().is_none_or(|next| asks(next));
        if asks(line) && !is_ignored {
            let words = if line.verb == Verb::Plan { plan_title(&line.text) } else { &line.text };
            let candidate = text::cut(&text::one_line(words), LONGEST);
            if Substance::of(&candidate) > substance {
                (substance, title) = (Substance::of(&candidate), candidate);
            }
        }
    }
    title
}

/// A plan's heading or, if that is as vague as "Plan", its first line that says more.
pub fn plan_title(plan: &str) -> &str {
    let mut lines = plan.lines().map(|line| line.trim_start_matches('#').trim());
    lines.clone().find(|line| Substance::of(line) == Substance::Task).or(lines.next()).unwrap_or_default()
}

fn asks(line: &Line) -> bool {
    matches!(line.verb, Verb::User | Verb::Plan | Verb::From(_))
}

/// The prompts by which atwz brings work back ask for no work of their own.
pub fn is_relaunch(request: &str) -> bool {
    request.starts_with("atwz: carry on ")
        || request.starts_with("/reactivate-team")
        || (request.starts_with("Run ") && request.ends_with(" and do what it prints."))
}

/// The list of each word of a request. A number is filler.
fn lists_of_words(request: &str) -> impl Iterator<Item = Option<WordList>> {
    let list = |word: &str| {
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { Some(WordList::Filler) } else { LISTED.get(text::fold(word).as_str()).copied() }
    };
    request.split_whitespace().enumerate().flat_map(move |(index, typed)| {
        let mut typed = typed.to_owned();
        // A slash command's name is one word, however many parts it has.
        if index == 0 && typed.starts_with('/') {
            typed = typed.replace([':', '-'], "_");
        }
        if !typed.is_ascii() {
            typed = UNSPACED_FILLER.split(' ').fold(typed, |rest, filler| rest.replace(filler, " "));
        }
        Vec::from_iter(prose::words(&typed).into_iter().map(list))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_request_with_a_topic_is_a_task() {
        for (expected, requests) in [
            (
                Substance::Nothing,
                &["Hi!", "yeah let's do it", "hey, how are you today?", "你好", "Guten Morgen"][..],
            ),
            (Substance::Chore, &["commit this", "push and open a draft PR", "fix test 3"]),
            (Substance::Hint, &["Now varnish it", "/team:review-branch"]),
            (Substance::Task, &["Add refunds", "Fix the login", "修复登录", "hi, why is the cart empty?"]),
        ] {
            requests.iter().for_each(|request| assert_eq!(Substance::of(request), expected, "{request}"));
        }
    }

    #[test]
    fn a_slight_title_gives_way_to_a_task_which_stays() {
        let [hi, commit, refunds] = ["hi", "commit this", "Add refunds"].map(|it| Line::new(Verb::User, it));
        let plan = Line::new(Verb::Plan, "# Plan\n## Context\nThe ledger loses cents.");
        assert_eq!(title("", [&hi]), "");
        assert_eq!(title("", [&hi, &commit]), "commit this");
        assert_eq!(title("commit this", [&plan, &refunds]), "The ledger loses cents.");
        assert_eq!(title("Add refunds", [&plan]), "Add refunds");
    }
}

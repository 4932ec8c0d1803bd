//! `commitments.md`: one promise a line, in English or Chinese. Lines change state and are never deleted.

use chrono::{Days, NaiveDate};
use serde::Serialize;

use crate::format::markdown::{self, LineEditor};
use crate::format::{Actor, text, time};

pub const FILE: &str = "commitments.md";
const DAYS_UNTIL_OVERDUE: u64 = 14;
const NO_RECIPIENT: &str = "unspecified";

/// Ordered by how final the state is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Void,
    Done,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Promise {
    /// Derived from the date, the recipient and the text, so it outlasts a change of state.
    pub id: String,
    pub state: State,
    pub made: Option<NaiveDate>,
    /// When it was last kept open, or when it was done or voided.
    pub changed: Option<NaiveDate>,
    pub to: Option<String>,
    pub text: String,
    /// Counted from 0.
    #[serde(skip)]
    pub line: usize,
}

/// What can happen to an open promise.
#[derive(Clone, Copy)]
pub enum PromiseUpdate<'a> {
    Done,
    /// It stays open, and is not overdue for another two weeks.
    Keep,
    Void {
        why: &'a str,
    },
}

impl Promise {
    pub fn new(made: Option<NaiveDate>, to: Option<&str>, text: &str) -> Self {
        let day = made.map(|day| day.to_string()).unwrap_or_default();
        Self {
            id: text::short_id(&["promise", &day, to.unwrap_or_default(), &super::wording(text)]),
            state: State::Open,
            made,
            changed: None,
            to: to.map(str::to_owned),
            text: text.to_owned(),
            line: 0,
        }
    }

    /// An undated promise that nobody has kept is overdue at once.
    pub fn is_overdue(&self, today: NaiveDate) -> bool {
        let due =
            self.changed.or(self.made).and_then(|day| day.checked_add_days(Days::new(DAYS_UNTIL_OVERDUE)));
        self.state == State::Open && due.is_none_or(|due| today > due)
    }

    /// Whether both promise the same to the same agent, whatever their dates, case and punctuation.
    pub fn repeats(&self, other: &Self) -> bool {
        let same_recipient =
            self.to.as_deref().zip(other.to.as_deref()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b));
        same_recipient && self.gist() == other.gist()
    }

    /// Whether this is dated after `old` was closed, and so is promised anew.
    pub fn renews(&self, old: &Self) -> bool {
        old.state != State::Open && self.made.zip(old.changed).is_some_and(|(made, closed)| made > closed)
    }

    /// The letters and digits of the text, in lower case.
    pub fn gist(&self) -> String {
        self.text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    }

    /// The line of this promise while it is open.
    pub fn render(&self) -> String {
        self.render_with("open")
    }

    fn render_with(&self, bracket: &str) -> String {
        let made = self.made.map_or_else(|| "undated".to_owned(), |day| day.to_string());
        format!("- [{bracket}] {made} → {}: {}", self.to.as_deref().unwrap_or(NO_RECIPIENT), self.text)
    }
}

/// The file with the recipient of each open promise changed, where `respelt` gives a new one.
pub fn readdress(bytes: &[u8], respelt: impl Fn(&str) -> Option<String>) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    for promise in open(&text::verbatim(bytes)) {
        if let Some((old, new)) = promise.to.as_deref().and_then(|to| Some((to, respelt(to)?))) {
            editor.change(promise.line, |line| {
                // The recipient is the last thing before the text, which may name it too.
                let head = line.trim_end().strip_suffix(promise.text.as_str()).unwrap_or(line);
                match head.rfind(old) {
                    Some(at) => format!("{}{new}{}", &line[..at], &line[at + old.len()..]),
                    None => line.to_owned(),
                }
            });
        }
    }
    editor.finish()
}

/// Every promise in a file. Free text counts as open and undated.
pub fn parse(text: &str) -> Vec<Promise> {
    parse_where(text, |_| true)
}

/// The open promises in a file. Closed lines pile up for ever, so they are passed over unread.
pub fn open(text: &str) -> Vec<Promise> {
    let is_closed = |line: &str| ["- [done ", "- [void "].iter().any(|start| line.starts_with(start));
    let mut promises = parse_where(text, |line| !is_closed(line));
    promises.retain(|promise| promise.state == State::Open);
    promises
}

fn parse_where(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Promise> {
    let mut promises = Vec::new();
    let mut within_item = false;
    for (index, line) in markdown::prose(text) {
        if !is_wanted(line) {
            within_item = true;
            continue;
        }
        let promise = match markdown::item(line) {
            Some(item)
                if item.nested && within_item && item.checked.is_none() && bracket(item.text).is_none() =>
            {
                None
            }
            Some(item) => read(item.text, item.checked),
            None if within_item && line.starts_with([' ', '\t']) => None,
            None if bracket(line.trim()).is_some() || is_statement(line.trim()) => read(line.trim(), None),
            None => None,
        };
        within_item = promise.is_some() || (within_item && line.starts_with([' ', '\t']));
        promises.extend(promise.map(|promise| Promise { line: index, ..promise }));
    }
    promises
}

/// The promises in a checkpoint's section, where any sentence is one and an item may be wrapped.
pub fn in_section(section: &str) -> Vec<Promise> {
    let mut items: Vec<String> = Vec::new();
    let mut after_blank = true;
    for (_, line) in markdown::prose(section) {
        let is_item = markdown::item(line).is_some();
        let runs_on =
            line.starts_with(|c: char| c.is_whitespace() || c.is_lowercase()) && !line.starts_with("to ");
        match items.last_mut() {
            _ if line.trim().is_empty() || line.starts_with(['#', '(', '（', '<', '\\']) => {}
            Some(item) if runs_on && !is_item && !after_blank => item.extend([" ", line.trim()]),
            _ if is_item => items.push(line.to_owned()),
            _ => items.push(format!("- {}", line.trim())),
        }
        after_blank = line.trim().is_empty();
    }
    parse(&items.join("\n"))
}

/// The file with the lines of `promises` updated by `actor`, who is the user or their lead unless they are done.
pub fn update(
    bytes: &[u8],
    promises: &[Promise],
    update: &PromiseUpdate<'_>,
    actor: &Actor,
    today: NaiveDate,
) -> Vec<u8> {
    let by = if *actor == Actor::User { "user" } else { "lead" };
    let state = match update {
        PromiseUpdate::Done => format!("done {today}"),
        PromiseUpdate::Keep => format!("open, kept {today} by {by}"),
        PromiseUpdate::Void { why } => {
            let why = text::one_line(why).replace('"', "'").replace('[', "(").replace(']', ")");
            format!("void {today}, ruled by {by}: \"{why}\"")
        }
    };
    let mut editor = LineEditor::new(bytes);
    for promise in promises {
        editor.change(promise.line, |line| match markdown::item(line).and_then(|item| bracket(item.text)) {
            Some((_, old, _)) => line.replacen(old, &state, 1),
            None => parse(line).first().unwrap_or(promise).render_with(&state),
        });
    }
    editor.finish()
}

fn read(item: &str, checked: Option<bool>) -> Option<Promise> {
    let (state, changed, rest) = match bracket(item) {
        Some((state, inside, rest)) => (state, first_date(inside), rest),
        None if markdown::says_nothing(item) || markdown::is_no_news(item) || item.ends_with([':', '：']) => {
            return None;
        }
        None => (if checked == Some(true) { State::Done } else { State::Open }, None, item),
    };
    let arrow = rest.split_once('→').or_else(|| rest.split_once("->"));
    let (made, addressed) = match arrow {
        Some((before, after)) if is_undated(before) || day(before).is_some() => (day(before), Some(after)),
        _ => (None, rest.strip_prefix("To ").or_else(|| rest.strip_prefix("to "))),
    };
    let (to, text) = match addressed.and_then(|addressed| addressed.split_once([':', '：'])) {
        Some((to, text)) if to.split_whitespace().count() <= 4 => (Some(markdown::bare(to)), text),
        _ if made.is_some() => (None, addressed.unwrap_or(rest)),
        _ => (None, rest),
    };
    let to = to.filter(|to| *to != NO_RECIPIENT);
    Some(Promise { state, changed, ..Promise::new(made, to, text.trim()) })
}

/// The state that a leading `[...]` gives, the text inside it, and the text after it.
fn bracket(item: &str) -> Option<(State, &str, &str)> {
    let opened = item.strip_prefix('[')?;
    // A ruling's quoted reason may hold a bracket of its own.
    let first = opened.find(']')?;
    let quoted = opened[..first].matches('"').count() % 2 == 1;
    let end = if quoted { opened.find("\"]").map_or(first, |quote| quote + 1) } else { first };
    let inside = &opened[..end];
    let lower = inside.trim().to_lowercase();
    let states = [
        ("open", State::Open),
        ("进行中", State::Open),
        ("done", State::Done),
        ("已兑现", State::Done),
        ("void", State::Void),
        ("作废", State::Void),
    ];
    let starts_with_word = |word: &str| {
        lower.strip_prefix(word).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    let (_, state) = states.into_iter().find(|(word, _)| starts_with_word(word))?;
    Some((state, inside, opened[end + 1..].trim()))
}

fn is_undated(text: &str) -> bool {
    matches!(text.trim().to_lowercase().as_str(), "" | "undated" | "无日期")
}

fn day(text: &str) -> Option<NaiveDate> {
    text.trim().parse().ok().or_else(|| Some(time::parse_utc(text)?.date_naive()))
}

fn first_date(text: &str) -> Option<NaiveDate> {
    text.split(|c: char| !c.is_ascii_digit() && !"-/.".contains(c))
        .filter(|word| word.len() >= 8)
        .find_map(day)
}

/// Whether a line without a bullet says something, as opposed to a title, a hint or a table's rule.
fn is_statement(line: &str) -> bool {
    let long_enough =
        line.split_whitespace().count() >= 4 || line.chars().filter(|c| !c.is_ascii()).count() >= 6;
    long_enough && !line.starts_with(['#', '(', '（', '_', '*', '>', '|', '<', '-', '='])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Team;

    fn date(text: &str) -> NaiveDate {
        text.parse().unwrap()
    }

    #[test]
    fn both_editions_read_alike() {
        let english = "- [open] 2027-02-01 → lead: a\n- [open, kept 2027-02-20 by lead] 2027-02-01 → lead: b\n\
            - [done 2027-02-04] 2027-02-01 → ui: c\n- [void 2027-02-05, ruled by lead: \"see [1]\"] undated → lead: d\n";
        let chinese = "- [进行中] 2027-02-01 → lead：a\n- [进行中，lead 2027-02-20 确认保留] 2027-02-01 → lead：b\n\
            - [已兑现 2027-02-04] 2027-02-01 → ui：c\n- [作废 2027-02-05，lead 裁定：\"不做\"] 无日期 → lead：d\n";
        let promises = parse(english);
        assert_eq!(promises, parse(chinese));
        let read: Vec<_> = promises.iter().map(|promise| (promise.state, promise.text.as_str())).collect();
        assert_eq!(read, [(State::Open, "a"), (State::Open, "b"), (State::Done, "c"), (State::Void, "d")]);
        assert_eq!(promises[1].changed, Some(date("2027-02-20")));
    }

    #[test]
    fn a_promise_is_overdue_after_fourteen_days_unless_kept() {
        let text = "- [open] 2027-02-01 → lead: a\n";
        let promises = parse(text);
        let promise = &promises[0];
        assert!(!promise.is_overdue(date("2027-02-15")) && promise.is_overdue(date("2027-02-16")));
        let lead = Actor::from(Team::of_folder("shop_team").unwrap().lead());
        let kept = update(text.as_bytes(), &promises, &PromiseUpdate::Keep, &lead, date("2027-02-16"));
        let kept = &parse(&text::decode(&kept))[0];
        assert!(kept.id == promise.id && !kept.is_overdue(date("2027-03-01")));
    }

    #[test]
    fn a_new_name_replaces_the_recipient_and_nothing_else() {
        let file = |to: &str| format!("- To {to}: fix rows[0] by that date\n- [open] undated → {to}: a\n");
        let changed = readdress(file("date").as_bytes(), |_| Some("clock".to_owned()));
        assert_eq!(changed, file("clock").into_bytes());
    }

    #[test]
    fn a_section_may_wrap_its_items_or_use_none() {
        let section = "- To ui: send the\n  fixtures\n\nPublish it\nby Friday.\nNo other commitments:\n";
        let texts: Vec<String> = in_section(section).into_iter().map(|promise| promise.text).collect();
        assert_eq!(texts, ["send the fixtures", "Publish it by Friday."]);
    }

    #[test]
    fn free_text_is_open_and_overdue_and_keeps_its_id() {
        let text = "# Commitments\n(one a line)\n- To lead: port the cache\n  - by Friday\nI owe the UI its fixtures.\n- None\n";
        let promises = parse(text);
        let read: Vec<_> =
            promises.iter().map(|promise| (promise.to.as_deref(), promise.text.as_str())).collect();
        assert_eq!(read, [(Some("lead"), "port the cache"), (None, "I owe the UI its fixtures.")]);
        assert!(promises[1].is_overdue(date("2027-02-01")));
        let done =
            update(text.as_bytes(), &promises[1..], &PromiseUpdate::Done, &Actor::User, date("2027-02-01"));
        let done = &parse(&text::decode(&done))[1];
        assert_eq!((&done.id, done.state), (&promises[1].id, State::Done));
    }
}

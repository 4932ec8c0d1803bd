//! Printing lines of work: as rows of a list, as a conversation, and as a stand-up.

use unicode_width::UnicodeWidthStr;

use super::conversation::{Conversation, NamedTurn};
use super::recap::Recap;
use super::{LineState, ListedSession};
use crate::format::journal::{self, Line, Outcome, Substance, Verb};
use crate::format::{Time, markdown, text, time};
use crate::page::layout::hanging;
use crate::page::when::minute;
use crate::page::{Page, Style, fit, who};

/// A list takes no more columns than this in a pipe.
const PIPE_WIDTH: usize = 80;
/// How many of a line's requests, open tasks or files a stand-up names.
const MOST_NAMED: usize = 4;
/// In characters.
const LONGEST_REQUEST: usize = 130;
const LONGEST_OUTCOME: usize = 360;

/// A row for each: its name, its age, its title, and in at most a quarter of the room what else is known.
pub fn rows<'a>(
    page: &mut Page,
    lines: impl Iterator<Item = (&'a ListedSession, Option<String>)>,
    now: Time,
) {
    let lines: Vec<_> = lines.collect();
    let name_width = lines.iter().map(|(line, _)| line.name.width()).max().unwrap_or(0);
    let room = page.width().unwrap_or(PIPE_WIDTH).saturating_sub(name_width + "  999d  ".len());
    for (line, remark) in lines {
        let facts = facts(line, remark, room / 4 + 3);
        let title = fit(titled(&line.card.title), room.saturating_sub(facts.width() + 2));
        page.styled(Style::Id, format!("{:name_width$}", line.name));
        page.styled(Style::Dim, format!("  {:>4}  ", time::age(line.card.last, now))).text(&title);
        if !facts.is_empty() {
            let style = if line.state == LineState::Ended { Style::Dim } else { Style::Warning };
            page.text(" ".repeat(room.saturating_sub(title.width() + facts.width()))).styled(style, facts);
        }
        page.end_line();
    }
}

/// As many facts as fit, the most telling first.
fn facts(line: &ListedSession, remark: Option<String>, room: usize) -> String {
    let facts = [
        line.whose.as_ref().map(|name| format!("{}'s", fit(name, room.saturating_sub(2)))),
        line.state.word().map(str::to_owned),
        remark,
        (line.shared && line.whose.is_none()).then(|| "shared".to_owned()),
        line.card.agent.clone(),
        line.card.branch.as_deref().map(|branch| short_branch(branch, room.saturating_sub(3))),
    ];
    let mut kept: Vec<String> = Vec::new();
    for fact in facts.into_iter().flatten() {
        if kept.is_empty() {
            kept.push(fit(&text::one_line(&fact), room));
        } else if kept.join(", ").width() + ", ".len() + fact.width() <= room {
            kept.push(text::one_line(&fact));
        }
    }
    kept.join(", ")
}

/// A long name loses its folders first, which many branches have in common.
fn short_branch(branch: &str, room: usize) -> String {
    fit(branch.rsplit('/').next().filter(|_| branch.width() > room).unwrap_or(branch), room)
}

pub fn titled(title: &str) -> &str {
    if title.is_empty() { "(no request)" } else { title }
}

pub fn conversation(page: &mut Page, conversation: &Conversation) {
    let Conversation { about, turns, earlier_turns, later_turns, earlier_steps, is_at_passage } =
        conversation;
    let card = &about.card;
    page.styled(Style::Id, format!("session {}  ", about.name)).hang();
    page.styled(Style::Heading, text::one_line(titled(&card.title))).end_line();
    let facts = [
        about.whose.as_ref().map(|name| format!("{name}'s")),
        card.agent.as_ref().map(|agent| format!("as {agent}")),
        Some(
            card.branch.as_ref().map_or(card.client.clone(), |branch| format!("{} on {branch}", card.client)),
        ),
        Some(format!("{} to {}", minute(card.started), minute(card.last))),
        card.fork.as_ref().map(|fork| format!("a fork of {}", who::session(&fork.of))),
        (about.sessions > 1).then(|| text::count(about.sessions, "session")),
        (card.tokens >= 1_000).then(|| format!("{}k tokens", card.tokens / 1_000)),
        about.state.word().map(str::to_owned),
    ];
    page.styled(Style::Dim, Vec::from_iter(facts.into_iter().flatten()).join(", ")).end_line();
    if *earlier_turns > 0 {
        let left_out = text::count(*earlier_turns, "earlier turn");
        page.styled(Style::Dim, format!("\n({left_out}: leave out --at)")).end_line();
    }
    let mut branch = turns.first().and_then(|first| first.turn.branch.as_ref());
    for (index, NamedTurn { person, turn }) in turns.iter().enumerate() {
        page.text("\n").styled(Style::Dim, minute(turn.at));
        if turn.request().is_some() {
            page.text(" ").styled(Style::Agent, person);
        }
        if let Some(new) = turn.branch.as_ref().filter(|new| branch != Some(new)) {
            page.styled(Style::Dim, format!("  on {new}"));
            branch = Some(new);
        }
        page.styled(Style::Warning, if turn.withdrawn { "  (taken back)" } else { "" }).end_line();
        for (number, line) in turn.lines.iter().enumerate() {
            if index == 0 && number == 1 && *earlier_steps > 0 {
                page.styled(Style::Dim, format!("  ({})", text::count(*earlier_steps, "earlier step")))
                    .end_line();
            }
            if line.verb == Verb::Summary && !(*is_at_passage && index == 0) {
                page.styled(Style::Dim, "  (compacted here; --at this turn's time shows the summary)")
                    .end_line();
            } else {
                step(page, line);
            }
        }
    }
    if *later_turns > 0 {
        let left_out = text::count(*later_turns, "later turn");
        page.styled(Style::Dim, format!("\n({left_out}: raise -n, or give a later --at)")).end_line();
    }
}

/// The user's words are quoted, the agent's are indented, and any other step has its label.
fn step(page: &mut Page, line: &Line) {
    match line.verb {
        Verb::User => {
            line.text.lines().for_each(|words| page.styled(Style::Heading, format!("> {words}")).end_line())
        }
        Verb::Said | Verb::Answer => line.text.lines().for_each(|words| page.line(format!("  {words}"))),
        _ => {
            let style = match &line.verb {
                Verb::Error => Style::Removed,
                _ if line.outcome.is_failure() => Style::Warning,
                verb if verb.is_users() => Style::Heading,
                Verb::Plan | Verb::Asked | Verb::From(_) | Verb::Report(_) => Style::Plain,
                _ => Style::Dim,
            };
            for (index, words) in labelled(line).lines().enumerate() {
                page.styled(style, if index == 0 { "  • " } else { "    " })
                    .hang()
                    .styled(style, words)
                    .end_line();
            }
        }
    }
}

/// A step with its label and its outcome, on as many lines as its text had.
pub fn labelled(line: &Line) -> String {
    let names =
        if line.names.is_empty() { String::new() } else { format!(" (in {})", line.names.join(", ")) };
    let outcome = if line.outcome == Outcome::Done { "" } else { line.outcome.mark() };
    let colon = if line.text.is_empty() { "" } else { ": " };
    format!("{}{colon}{}{names}{outcome}", line.verb, line.text)
}

pub fn recap(page: &mut Page, recap: &Recap) {
    match (&recap.agent, &recap.session) {
        (Some(agent), _) => page.styled(Style::Agent, agent),
        (None, session) => page.styled(Style::Id, session.as_deref().unwrap_or_default()),
    };
    page.text("  ").hang().styled(Style::Heading, text::one_line(titled(&recap.title))).end_line();
    let facts = [
        recap.whose.as_ref().map(|name| format!("{name}'s")),
        recap.agent.as_ref().and(recap.session.as_ref()).map(|session| format!("session {session}")),
        (!recap.branches.is_empty()).then(|| format!("on {}", recap.branches.join(", "))),
        Some(format!("until {}", minute(recap.last))),
        recap.state.word().map(str::to_owned),
    ];
    let style = if recap.state == LineState::Interrupted { Style::Warning } else { Style::Dim };
    page.styled(style, format!("  {}", Vec::from_iter(facts.into_iter().flatten()).join(", "))).end_line();

    field(page, "Asked", &asked(recap));
    let plan = recap.plan.as_deref().map(journal::plan_title).filter(|plan| *plan != recap.title);
    field(page, "Plan", &Vec::from_iter(plan.map(str::to_owned)));
    let said = |words: &Option<String>, most| Vec::from_iter(words.as_deref().map(|words| gist(words, most)));
    field(
        page,
        if recap.state == LineState::Ended { "Ended" } else { "So far" },
        &said(&recap.outcome, LONGEST_OUTCOME),
    );
    field(page, "Then", &said(&recap.last_words, LONGEST_REQUEST));
    field(page, "Open", &first_of(recap.open_tasks.clone(), "more task"));
    let commits = recap.commits.iter().map(|commit| format!("{} {}", commit.id, commit.subject));
    field(page, "Commits", &Vec::from_iter(commits));
    let files = Vec::from_iter(&recap.files);
    field(page, "Files", &Vec::from_iter((!files.is_empty()).then(|| text::some_of(&files, MOST_NAMED))));
}

/// The first requests that are more than chores, but for the one that is the title, and how many others there were.
fn asked(recap: &Recap) -> Vec<String> {
    let mut requests: Vec<String> = recap.asked.iter().map(|it| text::one_line(it)).collect();
    if let Some(place) = requests.iter().position(|request| *request == recap.title) {
        requests.remove(place);
    }
    let tasks = requests.iter().filter(|request| Substance::of(request) > Substance::Chore);
    let mut named: Vec<String> = tasks.take(MOST_NAMED).map(|it| text::cut(it, LONGEST_REQUEST)).collect();
    if !named.is_empty() && requests.len() > named.len() {
        named.push(format!("and {}", text::count(requests.len() - named.len(), "more request")));
    }
    named
}

fn first_of(mut items: Vec<String>, noun: &str) -> Vec<String> {
    if items.len() > MOST_NAMED {
        let more = items.split_off(MOST_NAMED).len();
        items.push(format!("and {}", text::count(more, noun)));
    }
    items
}

/// Several values are a list.
fn field(page: &mut Page, name: &str, values: &[String]) {
    let bullet = if values.len() > 1 { "• " } else { "" };
    for (index, value) in values.iter().enumerate() {
        hanging(page, (Style::Dim, &format!("  {:9}{bullet}", if index == 0 { name } else { "" })), value);
    }
}

/// The start of some Markdown as one line of prose: without its code blocks, tables and headings.
pub fn gist(words: &str, most: usize) -> String {
    let is_prose =
        |line: &&str| markdown::heading(line).is_none() && !line.starts_with(['|', '─']) && *line != "---";
    let prose: Vec<&str> = markdown::prose(words).map(|(_, line)| line).filter(is_prose).collect();
    let kept = if prose.is_empty() { words.to_owned() } else { prose.join(" ") };
    text::cut(&text::one_line(&kept), most)
}

//! Tells apart what arrives in an agent's "user" turns: the user, teammates, and the client itself.

use serde_json::Value;

use super::records::Record;
use crate::clients::claude::names;
use crate::format::journal::{Outcome, Verb};
use crate::recorder::client::Activity;

/// The hook puts these, each on a line of its own, around the brief that it adds to a spawn prompt.
pub const BRIEF_OPEN: &str = "<atwz-brief>";
pub const BRIEF_CLOSE: &str = "</atwz-brief>";

const MESSAGE_OPEN: &str = "<teammate-message ";
const MESSAGE_CLOSE: &str = "</teammate-message>";
const RELAY: &str = "Another Claude session sent a message";

/// How the names of the client's own elements begin. It puts them before, after or in place of a prompt.
const OWN_TAGS: [&str; 10] = [
    "agent-notification",
    "bash-",
    "command-",
    "cross-session-message",
    "ide_",
    "local-command-",
    "session-start-hook",
    "system-reminder",
    "task-notification",
    "user-prompt-submit-hook",
];

/// How the client's untagged notices begin.
const NOTICES: [&str; 6] = [
    "Caveat: The messages below were generated",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "SubagentStop hook feedback:",
    "TeammateIdle hook feedback:",
    "Unknown skill: ",
];
const INTERRUPTION: &str = "[Request interrupted by user";

/// What the text of a record says happened.
pub fn parse(text: &str, record: &Record) -> Vec<Activity> {
    let text = text.trim();
    let origin = record.origin["kind"].as_str().or(record.attachment.origin["kind"].as_str());
    let is_typed = origin == Some("human");
    if text.starts_with(INTERRUPTION) {
        return vec![Activity::Interrupted];
    }
    if let Some(plan) = record.plan_content.as_str() {
        return vec![Activity::line(Verb::Plan, plan)];
    }
    if !is_typed && is_relayed(text, record.prompt_id.is_some() || origin.is_some() || record.is_meta) {
        return messages(text);
    }
    if record.is_meta || (!is_typed && NOTICES.iter().any(|notice| text.starts_with(notice))) {
        return vec![Activity::Notice];
    }
    let (elements, rest) = peel(text);
    let part = |tag| elements.iter().find(|(name, _)| *name == tag).map(|(_, held)| held.trim());
    let mut activities = vec![Activity::Notice];
    if let Some(name) = part("command-name") {
        activities.push(Activity::line(
            Verb::User,
            format!("{name} {}", part("command-args").unwrap_or_default()).trim_end(),
        ));
    }
    activities.extend(part("bash-input").map(|command| Activity::line(Verb::UserRan, command)));
    let notifications: Vec<_> = elements.iter().filter(|(name, _)| name.ends_with("-notification")).collect();
    activities.extend(notifications.iter().flat_map(|(_, held)| results(held)));
    // The client follows a notification with advice of its own.
    if !rest.is_empty() && (is_typed || (origin.is_none() && notifications.is_empty())) {
        activities.push(Activity::line(Verb::User, rest));
    }
    activities
}

/// The client's elements at both ends of a text, as names and contents, and the rest.
/// One that the user quotes in the middle of their words stays theirs.
pub fn peel(text: &str) -> (Vec<(&str, &str)>, &str) {
    let is_own = |name: &&str| OWN_TAGS.iter().any(|own| name.starts_with(own));
    let first = |text| -> Option<(&str, &str, &str)> {
        let (tag, rest) = str::strip_prefix(text, '<')?.split_once('>')?;
        let name = tag.split(' ').next().filter(is_own)?;
        let (held, rest) = rest.split_once(&format!("</{name}>")).unwrap_or((rest, ""));
        Some((name, held, rest))
    };
    let last = |text| -> Option<(&str, &str, &str)> {
        let (rest, name) =
            str::strip_suffix(text, '>')?.rsplit_once("</").filter(|(_, name)| is_own(name))?;
        let (rest, held) = rest.rsplit_once(&format!("<{name}>"))?;
        // The client only ever appends context.
        (!name.starts_with("command-") && !name.starts_with("bash-") && !name.ends_with("-notification"))
            .then_some((name, held, rest))
    };
    let (mut elements, mut rest) = (Vec::new(), text.trim());
    while let Some((name, held, shorter)) = first(rest).or_else(|| last(rest)) {
        elements.push((name, held));
        rest = shorter.trim();
    }
    (elements, rest)
}

/// The end of a background task, under each id that it may be known by.
fn results(notification: &str) -> Vec<Activity> {
    let part = |tag: &str| between(notification, &format!("<{tag}>"), &format!("</{tag}>")).map(str::trim);
    let code = part("summary").and_then(|summary| summary.rsplit_once("exit code ")).map(|(_, code)| code);
    let outcome = match part("status") {
        Some("completed") if code.is_none_or(|code| code.starts_with('0')) => Outcome::Done,
        Some("running") | None => return Vec::new(),
        Some(_) => Outcome::Failed,
    };
    let ids = ["task-id", "shell-id", "agent-id", "tool-use-id"].into_iter().filter_map(part);
    ids.map(|id| Activity::Result { call: id.into(), outcome }).collect()
}

/// Messages come first, or after one line of the client's. `is_untyped` says that the line is not the user's.
fn is_relayed(text: &str, is_untyped: bool) -> bool {
    let second = text.split_once('\n').filter(|_| is_untyped || text.starts_with(RELAY));
    second.into_iter().map(|(_, rest)| rest.trim_start()).chain([text]).any(|it| it.starts_with(MESSAGE_OPEN))
}

/// A message ends only where the next begins, or at the last closing tag.
fn messages(text: &str) -> Vec<Activity> {
    let starts = text.match_indices(MESSAGE_OPEN).map(|(at, _)| at).enumerate();
    let starts = starts.filter(|&(index, at)| index == 0 || text[..at].trim_end().ends_with(MESSAGE_CLOSE));
    let bounds: Vec<usize> = starts.map(|(_, at)| at).chain([text.len()]).collect();
    bounds.windows(2).filter_map(|span| message(&text[span[0]..span[1]])).collect()
}

fn message(tagged: &str) -> Option<Activity> {
    let from = between(tagged, "teammate_id=\"", "\"")?;
    let (_, body) = tagged.split_once("\">")?;
    let text = body.rsplit_once(MESSAGE_CLOSE).map_or(body, |(text, _)| text).trim();
    match serde_json::from_str::<Value>(text) {
        Ok(notice) if notice["type"] == "idle_notification" => {
            let result = notice["failureReason"].as_str().or(notice["result"].as_str())?;
            Some(Activity::line(Verb::Report(from.into()), result))
        }
        _ => Some(Activity::line(Verb::From(from.into()), without_brief(text))),
    }
}

/// A spawn prompt as the lead wrote it.
pub fn without_brief(prompt: &str) -> &str {
    let own =
        prompt.split_once(&format!("\n{BRIEF_OPEN}\n")).filter(|(_, brief)| brief.contains(BRIEF_CLOSE));
    own.map_or(prompt, |(own, _)| own).trim()
}

/// The name in an address, which may also be `name@team` or an agent id.
pub fn addressee(address: &str) -> &str {
    names::teammate_in_id(address).unwrap_or(address.split('@').next().unwrap_or(address))
}

/// A compaction's summary without the client's framing, and without the notes that the model made first.
pub fn summary(text: &str) -> &str {
    let text =
        text.split_once("\n\n").filter(|_| text.starts_with("This session is being")).map_or(text, |it| it.1);
    let text = between(text, "<summary>", "</summary>").unwrap_or(text).trim();
    let text =
        text.split_once("\nSummary:\n").map(|it| it.1).or(text.strip_prefix("Summary:")).unwrap_or(text);
    let closings = [
        "\nIf you need specific details from before",
        "\nPlease continue the conversation",
        "\nContinue the conversation from",
    ];
    &text[..closings.iter().filter_map(|closing| text.rfind(closing)).min().unwrap_or(text.len())]
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        let line = |activity| if let Activity::Line(line) = activity { Some(line.to_string()) } else { None };
        parse(text, &Record::default()).into_iter().filter_map(line).collect()
    }

    #[test]
    fn one_turn_may_carry_several_messages() {
        let text = "Another Claude session sent a message:\n<teammate-message teammate_id=\"al\" summary=\"a > b\">\none\n\
            </teammate-message>\n<teammate-message teammate_id=\"bo\">\n\
            {\"type\":\"idle_notification\",\"result\":\"done\"}\n</teammate-message>\nPostscript";
        assert_eq!(lines(text), ["- From al: one", "- Report of bo: done"]);
    }

    #[test]
    fn the_clients_notices_are_not_the_users_words() {
        assert!(lines("<local-command-stdout>out</local-command-stdout>").is_empty());
        let command = "<command-name>/compact</command-name>\n<command-args>all</command-args>";
        assert_eq!(lines(command), ["- User: /compact all"]);
    }
}

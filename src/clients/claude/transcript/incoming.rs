//! Tells apart what arrives in an agent's "user" turns: the user, teammates, and the client itself.

use serde_json::Value;

use super::elements::{Peeled, between};
use super::records::Record;
use super::tasks::EndedTask;
use crate::clients::claude::names;
use crate::format::journal::{Outcome, Verb};
use crate::recorder::client::Activity;

/// The hook puts these, each on a line of its own, around the brief that it adds to a spawn prompt.
pub const BRIEF_OPEN: &str = "<atwz-brief>";
pub const BRIEF_CLOSE: &str = "</atwz-brief>";

const MESSAGE_OPEN: &str = "<teammate-message ";
const MESSAGE_CLOSE: &str = "</teammate-message>";
const RELAY: &str = "Another Claude session sent a message";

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
#[derive(Default)]
pub struct Incoming {
    pub activities: Vec<Activity>,
    pub ended: Vec<EndedTask>,
}

impl From<Vec<Activity>> for Incoming {
    fn from(activities: Vec<Activity>) -> Self {
        Self { activities, ended: Vec::new() }
    }
}

/// `id` is the record's.
pub fn parse(text: &str, record: &Record, id: &str) -> Incoming {
    let (text, origin) = (text.trim(), record.origin());
    let is_human = origin == Some("human");
    if !is_human && text.starts_with(INTERRUPTION) && text.ends_with(']') {
        return vec![Activity::Interrupted].into();
    }
    if let Some(plan) = record.plan_content.as_str() {
        return vec![Activity::line(Verb::Plan, plan)].into();
    }
    if !is_human && is_relayed(text, record.prompt_id.is_some() || origin.is_some() || record.is_meta) {
        return messages(text).into();
    }
    if record.is_meta || (!is_human && NOTICES.iter().any(|notice| text.starts_with(notice))) {
        return vec![Activity::Notice].into();
    }

    let peeled = Peeled::of(text);
    let mut incoming = Incoming::from(vec![Activity::Notice]);
    // The client adds nothing to a prompt that it calls typed, and no words to a command of its own.
    let is_verbatim = record.prompt_source == "typed" && !peeled.has_editor_context();
    let is_quoting = (peeled.has_command() && !peeled.rest.is_empty())
        || (is_human && (peeled.has_output() || peeled.notifications().next().is_some()));
    if is_quoting || (is_verbatim && !peeled.has_command()) {
        incoming.activities.push(Activity::prompt(text));
    } else if let Some(name) = peeled.get("command-name") {
        let command =
            format!("/{} {}", name.trim_start_matches('/'), peeled.get("command-args").unwrap_or_default());
        incoming.activities.push(Activity::slash_command(command.trim_end()));
    } else if let Some(command) = peeled.get("bash-input") {
        incoming.activities.push(Activity::user_ran(id, command));
        incoming.activities.extend(users_result(&peeled, id));
    } else if peeled.has_output() {
        let command = record.parent_uuid.as_ref().and_then(Value::as_str).unwrap_or_default();
        incoming.activities.extend(users_result(&peeled, command));
    } else if peeled.notifications().next().is_some() {
        // What follows a notification is the client's advice.
        incoming.ended.extend(peeled.notifications().filter_map(EndedTask::notified));
    } else if !peeled.rest.is_empty() && (is_human || origin.is_none()) {
        incoming.activities.push(words(peeled.rest, is_human));
    }
    incoming
}

/// Some versions of the client write a command down as it was typed: `/compact`, and those without arguments.
fn words(text: &str, is_human: bool) -> Activity {
    let is_command = text.starts_with("/compact ") || (!is_human && !text.contains(char::is_whitespace));
    if is_command { Activity::slash_command(text) } else { Activity::prompt(text) }
}

/// The end of a command that the user ran. The client keeps no status, but it files all the output of one that
/// failed under `stderr`, and that of any other under `stdout`.
fn users_result(peeled: &Peeled, id: &str) -> Vec<Activity> {
    let (stdout, stderr) = (peeled.get("bash-stdout"), peeled.get("bash-stderr"));
    let ended = match (stdout.unwrap_or_default(), stderr.unwrap_or_default()) {
        _ if stdout.or(stderr).is_none() => return Vec::new(),
        ("", "") => Activity::ended(id, Outcome::Unknown, ""),
        ("", errors) => Activity::ended(id, Outcome::Failed, errors),
        (output, _) => Activity::ended(id, Outcome::Done, output),
    };
    ended.into()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        let line = |activity| if let Activity::Line(line) = activity { Some(line.to_string()) } else { None };
        parse(text, &Record::default(), "").activities.into_iter().filter_map(line).collect()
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

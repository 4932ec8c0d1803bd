//! Tells apart what arrives in an agent's "user" turns: the user, teammates, and the client itself.

use std::borrow::Cow;

use serde_json::Value;

/// The hook puts these around the brief that it adds to a spawn prompt.
pub const BRIEF_OPEN: &str = "<atwz-brief>";
pub const BRIEF_CLOSE: &str = "</atwz-brief>";

pub const MESSAGE_OPEN: &str = "<teammate-message ";

/// How the client's own notices begin. Some of them hold command output.
const NOTICES: &[&str] = &[
    "<bash-stderr>",
    "<bash-stdout>",
    "<local-command-",
    "<system-reminder>",
    "<task-notification>",
    "Stop hook feedback:",
    "TeammateIdle hook feedback:",
];

#[derive(Debug, PartialEq)]
pub enum Incoming<'a> {
    User(Cow<'a, str>),
    Message {
        from: &'a str,
        text: &'a str,
    },
    /// A teammate's final answer, which the client relays to the lead.
    Report {
        from: &'a str,
        text: String,
    },
}

pub fn parse(text: &str) -> Vec<Incoming<'_>> {
    let text = text.trim();
    if text.is_empty() || NOTICES.iter().any(|notice| text.starts_with(notice)) {
        return Vec::new();
    }
    if text.starts_with("<command-") {
        let part = |tag| between(text, &format!("<{tag}>"), &format!("</{tag}>")).unwrap_or("");
        let command = format!("{} {}", part("command-name"), part("command-args"));
        return vec![Incoming::User(command.into())];
    }
    let mut messages = text.split(MESSAGE_OPEN).skip(1).peekable();
    if messages.peek().is_none() {
        return vec![Incoming::User(text.into())];
    }
    messages.filter_map(message).collect()
}

fn message(tagged: &str) -> Option<Incoming<'_>> {
    let from = between(tagged, "teammate_id=\"", "\"")?;
    let (_, body) = tagged.split_once("\">")?;
    let text = body.rsplit_once("</teammate-message>").map_or(body, |(text, _)| text).trim();
    match serde_json::from_str::<Value>(text) {
        Ok(notice) if notice["type"] == "idle_notification" => {
            let result = notice["failureReason"].as_str().or(notice["result"].as_str())?;
            Some(Incoming::Report { from, text: result.to_owned() })
        }
        _ => Some(Incoming::Message { from, text: without_brief(text) }),
    }
}

/// A spawn prompt as the lead wrote it.
pub fn without_brief(prompt: &str) -> &str {
    prompt.split_once(BRIEF_OPEN).map_or(prompt, |(own, _)| own).trim()
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_turn_may_carry_several_messages() {
        let text = "Preamble:\n<teammate-message teammate_id=\"al\" summary=\"a > b\">\none\n\
            </teammate-message>\n<teammate-message teammate_id=\"bo\">\n\
            {\"type\":\"idle_notification\",\"result\":\"done\"}\n</teammate-message>\nPostscript";
        assert_eq!(
            parse(text),
            [
                Incoming::Message { from: "al", text: "one" },
                Incoming::Report { from: "bo", text: "done".into() }
            ]
        );
    }

    #[test]
    fn the_clients_notices_are_not_the_users_words() {
        assert_eq!(parse("<local-command-stdout>out</local-command-stdout>"), []);
        let command = "<command-name>/compact</command-name>\n<command-args>all</command-args>";
        assert_eq!(parse(command), [Incoming::User("/compact all".into())]);
    }
}

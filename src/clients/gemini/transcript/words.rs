//! What a message of the type `user` is. The client files much under that name that the user never typed.

use serde_json::Value;

use crate::clients::steps::between;
use crate::format::journal::Outcome;
use crate::recorder::client::json::{items, text};

/// How the client's own messages start: its context, its nudges to the model, and our request for a checkpoint.
const CLIENTS_OWN: &[&str] = &[
    "- **Workspace Directories:**",
    "### [System Note: Conversation History Truncated]",
    "Background execution update:\n<background_output>",
    "Here is a summary of changes in the user's editor context, in JSON format.",
    "Here is the user's editor context as a JSON object.",
    "System: Please continue.",
    "System: Potential loop detected.",
    "User has manually exited Plan Mode. Switching to",
    "[Continuing from previous AI thoughts...]",
    "[System: You previously ",
    "[System: You successfully executed a tool",
    "atwz: you have worked",
];

/// What precedes the files that a prompt names with `@`.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";

pub enum UserMessage {
    Prompt(String),
    SlashCommand(String),
    /// What the user ran with `!`.
    Command {
        line: String,
        outcome: Outcome,
        output: String,
    },
    /// The start of a conversation that has been compressed.
    Summary(String),
    /// The start of any conversation, which describes the project.
    Opening,
    /// The results of tools, and the client's own messages.
    Other,
}

impl UserMessage {
    pub fn of(message: &Value) -> Self {
        let content = &message["content"];
        if let Some(hint) = texts(content).find_map(steering_hint) {
            return Self::Prompt(hint.into());
        }
        if items(content).any(|part| part.get("functionResponse").is_some()) {
            return Self::Other;
        }
        let first = texts(content).next().unwrap_or_default().trim_start();
        if is_opening(first) {
            return Self::Opening;
        }
        let sent = typed(content);
        if let Some(known) = command(&sent).or_else(|| summary(&sent)) {
            return known;
        }
        // Where the client has expanded a prompt, it keeps what the user saw too.
        let shown = typed(&message["displayContent"]);
        if sent.is_empty() {
            Self::Other
        } else if shown.is_empty() || sent.contains(&shown) {
            Self::Prompt(if shown.is_empty() { sent } else { shown })
        } else if sent == "Please continue." {
            Self::Other
        } else if shown.starts_with('/') {
            Self::SlashCommand(shown)
        } else if shown.contains('@') {
            Self::Prompt(shown)
        } else {
            // When a hook prolongs a turn, its text is sent and the turn's prompt is shown again.
            Self::Other
        }
    }
}

/// The texts of a message, which is one text, one part or a list of parts.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    parts
        .iter()
        .filter(|part| part["thought"] != true)
        .filter_map(|part| part.as_str().or(part["text"].as_str()))
}

/// A message without what hooks and the client have added.
fn typed(content: &Value) -> String {
    let mut own = Vec::new();
    for part in texts(content).take_while(|part| !part.trim_start().starts_with(REFERENCED_FILES)) {
        let mut part = part.trim();
        while let Some((_, rest)) =
            part.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"))
        {
            part = rest.trim_start();
        }
        if !part.is_empty() && !CLIENTS_OWN.iter().any(|start| part.starts_with(start)) {
            own.push(part);
        }
    }
    own.join("\n")
}

fn is_opening(part: &str) -> bool {
    part.starts_with("This is the Gemini CLI. We are setting up the context")
        || (part.starts_with("<session_context>") && part.trim_end().ends_with("</session_context>"))
}

/// What the user types while the model works comes with the next results of its tools.
fn steering_hint(part: &str) -> Option<&str> {
    between(part.strip_prefix("User steering update:")?, "<user_input>", "</user_input>")
}

fn summary(sent: &str) -> Option<UserMessage> {
    let (before, rest) = sent.split_once("<state_snapshot>")?;
    let (summary, after) = rest.rsplit_once("</state_snapshot>")?;
    // The model may think aloud first, and may put it all in a block of code.
    let starts_it =
        before.is_empty() || ["<scratchpad>", "```xml"].iter().any(|start| before.starts_with(start));
    let ends_it = after.trim_matches(['`', '\n']).is_empty();
    (starts_it && ends_it).then(|| UserMessage::Summary(summary.into()))
}

fn command(sent: &str) -> Option<UserMessage> {
    let rest = sent.strip_prefix("I ran the following shell command:\n```sh\n")?;
    let (line, output) = rest.split_once("\n```\n\nThis produced the following result:\n```")?;
    let unescaped = |text: &str| text.replace("\\`", "`").replace("\\\\", "\\");
    let output = output.strip_suffix("```")?.trim();
    let (first, rest) = output.split_once('\n').unwrap_or((output, ""));
    let status =
        first.strip_prefix("Command exited with code ").and_then(|it| it.trim_end_matches('.').parse().ok());
    let (outcome, output) = match status {
        Some(status) => (Outcome::of_exit_code(status), rest),
        None if first == "Command was cancelled." || first.starts_with("Command terminated by signal") => {
            (Outcome::Killed, rest)
        }
        None => (Outcome::Done, output),
    };
    Some(UserMessage::Command { line: unescaped(line), outcome, output: unescaped(output) })
}

/// The questions of a call of `ask_user` that were answered. The answers go by their places.
pub fn answers<'a>(arguments: &'a Value, told: &str) -> Vec<(&'a str, String)> {
    // A hook may have added to the text.
    let mut values = serde_json::Deserializer::from_str(told).into_iter::<Value>();
    let told = values.next().and_then(Result::ok).unwrap_or_default();
    let answered = |(index, question): (usize, &'a Value)| {
        Some((text(&question["question"]), told["answers"][index.to_string()].as_str()?.to_owned()))
    };
    items(&arguments["questions"]).enumerate().filter_map(answered).collect()
}

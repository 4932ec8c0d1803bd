//! The elements that the client puts before, after or in place of a prompt, such as `<system-reminder>`.

/// Context for the model, which may come with the user's words.
const CONTEXT: [&str; 5] = [
    "cross-session-message",
    "local-command-caveat",
    "session-start-hook",
    "system-reminder",
    "user-prompt-submit-hook",
];
/// What the editor shows has names that start so.
const EDITOR: &str = "ide_";
const COMMANDS: [&str; 5] =
    ["bash-input", "command-args", "command-contents", "command-message", "command-name"];
const OUTPUTS: [&str; 4] = ["bash-stderr", "bash-stdout", "local-command-stderr", "local-command-stdout"];
const NOTIFICATIONS: [&str; 3] = ["agent-notification", "bash-notification", "task-notification"];

/// A text, divided into the client's elements at both ends and the rest. One that the user quotes in the
/// middle of their words stays theirs.
pub struct Peeled<'a> {
    /// The name and the content of each.
    elements: Vec<(&'a str, &'a str)>,
    pub rest: &'a str,
}

impl<'a> Peeled<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut elements, mut rest) = (Vec::new(), text.trim());
        while let Some((name, held, shorter)) = first(rest).or_else(|| last(rest)) {
            elements.push((name, held.trim()));
            rest = shorter.trim();
        }
        Self { elements, rest }
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.elements.iter().find(|(its_name, _)| *its_name == name).map(|(_, held)| *held)
    }

    pub fn notifications(&self) -> impl Iterator<Item = &'a str> {
        self.elements.iter().filter(|(name, _)| NOTIFICATIONS.contains(name)).map(|(_, held)| *held)
    }

    pub fn has_command(&self) -> bool {
        self.elements.iter().any(|(name, _)| COMMANDS.contains(name))
    }

    pub fn has_output(&self) -> bool {
        self.elements.iter().any(|(name, _)| OUTPUTS.contains(name))
    }

    pub fn has_editor_context(&self) -> bool {
        self.elements.iter().any(|(name, _)| name.starts_with(EDITOR))
    }
}

fn is_context(name: &str) -> bool {
    CONTEXT.contains(&name) || name.starts_with(EDITOR)
}

/// The name and the content of the element that the text starts with, and what follows it.
fn first(text: &str) -> Option<(&str, &str, &str)> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let name = tag.split(' ').next()?;
    let close = format!("</{name}>");
    let (held, rest) = if OUTPUTS.contains(&name) {
        // Output may quote its own closing tag, and may have been cut short.
        rest.rsplit_once(&close).unwrap_or((rest, ""))
    } else if is_context(name) || COMMANDS.contains(&name) || NOTIFICATIONS.contains(&name) {
        rest.split_once(&close)?
    } else {
        return None;
    };
    Some((name, held, rest))
}

/// The same for its end, where the client only ever adds context.
fn last(text: &str) -> Option<(&str, &str, &str)> {
    let (rest, name) = text.strip_suffix('>')?.rsplit_once("</").filter(|(_, name)| is_context(name))?;
    let (rest, held) = rest.rsplit_once(&format!("<{name}>"))?;
    Some((name, held, rest))
}

/// The content of the first element with this name.
pub fn part<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    between(text, &format!("<{name}>"), &format!("</{name}>")).map(str::trim)
}

pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

//! What Claude Code calls teammates and models.

use crate::format::{Agent, text};

/// What teammates call their lead.
pub const LEAD: &str = "team-lead";

/// The name in an in-process teammate's id, `a<name>-<16 hex>`. A subagent's id has none.
pub fn teammate_in_id(id: &str) -> Option<&str> {
    let (name, serial) = id.strip_prefix('a')?.rsplit_once('-')?;
    (serial.len() == 16 && serial.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

/// The agent's name in a team of the client, which takes only ASCII letters, digits, `-` and `_`.
pub fn name_of(agent: &Agent) -> String {
    let name = agent.name().as_str();
    let plain: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c)).collect();
    match agent {
        Agent::Lead(_) => LEAD.into(),
        _ if plain == name && !name.starts_with('_') => plain,
        _ => format!("member-{}", text::abbreviate(&text::short_id(&[name]))),
    }
}

/// The Agent tool takes a model's family, and a roster may hold its full id.
pub fn model_family(model: &str) -> Option<&'static str> {
    ["opus", "sonnet", "haiku", "fable"].into_iter().find(|family| model.to_lowercase().contains(family))
}

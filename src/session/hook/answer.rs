//! What a hook says back. None of the answers approves a command.

use serde_json::{Value, json};

#[derive(Debug, Default, PartialEq)]
pub enum Answer {
    #[default]
    Nothing,
    /// Text for the model.
    Context(String),
    /// Refuses the tool call, with a reason.
    Deny(String),
    /// Other arguments for the tool call, which the permission rules then judge.
    Rewrite(Value),
    /// Keeps a teammate from going idle. The only answer that needs exit status 2.
    Block(String),
    /// Gives a lead or a solo agent one more thing to do before its turn ends.
    Continue(String),
    /// Ends the turn without another word from the model.
    EndTurn,
}

impl Answer {
    /// What goes to standard output.
    pub fn json(&self, event: &str) -> Option<Value> {
        let specific = |mut fields: Value| {
            fields["hookEventName"] = event.into();
            json!({ "hookSpecificOutput": fields })
        };
        Some(match self {
            Self::Nothing | Self::Block(_) => return None,
            Self::Context(text) => specific(json!({ "additionalContext": text })),
            Self::Deny(reason) => {
                specific(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
            }
            Self::Rewrite(input) => specific(json!({ "updatedInput": input })),
            Self::Continue(reason) => json!({ "decision": "block", "reason": reason }),
            Self::EndTurn => json!({ "continue": false, "stopReason": "atwz: checkpoint saved" }),
        })
    }
}

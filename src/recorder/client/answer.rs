//! What a hook says back. None of the answers approves a command.

#[derive(Debug, Default, PartialEq)]
pub enum Answer {
    #[default]
    Nothing,
    /// Text for the model.
    Context(String),
    /// Refuses the tool call, with a reason.
    Deny(String),
    /// Another line for the shell, which the permission rules then judge.
    Run(String),
    /// Whom a call of one of our MCP tools comes from, unless it says so itself.
    Sign(String),
    /// What a spawn gains: its member's role and brief, and its model unless the call names one.
    Spawn { briefing: String, model: Option<String> },
    /// Keeps a teammate from going idle.
    Block(String),
    /// Gives a lead or a solo agent one more thing to do before its turn ends.
    Continue(String),
    /// Ends the turn without another word from the model.
    EndTurn,
}

//! What every client's transcript is turned into.

use std::path::PathBuf;

use super::call::Call;
use super::shell::Purpose;
use crate::format::Time;
use crate::format::journal::{Line, Outcome, Verb};

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The same whenever the client repeats the step, and unlike that of any other step in any session.
    /// The recorder takes each id once.
    pub id: String,
    pub at: Option<Time>,
    /// The folder and the code branch that the session was in.
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub activity: Activity,
}

impl Step {
    pub fn new(id: impl Into<String>, at: Option<Time>, activity: Activity) -> Self {
        Self { id: id.into(), at, cwd: None, branch: None, activity }
    }
}

/// Texts are given whole and paths as they are: the recorder redacts, cuts and shortens them.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    /// Words, a plan, tasks, a summary, or a call that is over. The last `Said` of a turn is its answer.
    Line(Line),
    /// What the user typed and the client has yet to pass on. It counts only if the session is over.
    Waiting(Line),
    /// A call began. One that only reads has no line.
    Call {
        call: String,
        line: Option<Line>,
        purpose: Purpose,
    },
    Result {
        call: String,
        outcome: Outcome,
    },
    /// A call goes on in the background, and its result will come under the id `task`.
    Detached {
        call: String,
        task: String,
    },
    Refused {
        call: String,
    },
    TurnEnded,
    /// The turn was cut short, so what was last said is not its answer.
    Interrupted,
    /// What one request used. Of several steps with one id, the last counts.
    Tokens(u64),
}

impl Activity {
    pub fn line(verb: Verb, text: impl Into<String>) -> Self {
        Self::Line(Line::new(verb, text))
    }

    /// The start of a call that makes `after` of `before` in a file.
    pub fn edit(id: &str, path: &str, before: &str, after: &str) -> Self {
        Self::Call {
            call: id.into(),
            line: Some(Line::edit(path, before, after)),
            purpose: Call::Edit(path).purpose(),
        }
    }

    /// The end of a call, and the commit that its output reports, if it made one.
    pub fn result(id: &str, failed: bool, output: &str) -> impl Iterator<Item = Self> + use<> {
        let outcome = if failed { Outcome::Failed } else { Outcome::Done };
        [Self::Result { call: id.into(), outcome }].into_iter().chain(Line::commit(output).map(Self::Line))
    }

    /// The start of the call with this id, with the line that a journal has for its kind.
    pub fn call(id: &str, call: Call<'_>) -> Self {
        let purpose = call.purpose();
        let line = match call {
            // The checkpoint's text is on the branch already.
            Call::Shell(line) if purpose == Purpose::Checkpoint => {
                Some(Line::new(Verb::Ran, line.lines().next().unwrap_or(line)))
            }
            Call::Shell(line) => Some(Line::new(Verb::Ran, line)),
            Call::Edit(path) => Some(Line::new(Verb::Edited, path)),
            Call::Message { to, text } => Some(Line::new(Verb::To(to.into()), text)),
            Call::Spawn(spawn) => {
                let who = spawn.name.unwrap_or("a subagent");
                Some(Line::new(Verb::Spawned, format!("{who}, for {}", spawn.description)))
            }
            Call::Atwz(tool) => Some(Line::new(Verb::Called, format!("atwz {tool}"))),
            Call::Other(tool) if tool.starts_with("mcp_") => Some(Line::new(Verb::Called, tool)),
            _ => None,
        };
        Self::Call { call: id.into(), line, purpose }
    }
}

//! What every client's transcript is turned into.

use std::collections::HashMap;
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
    /// For a client whose forks copy steps under new ids: what the step shares with its copies alone.
    pub copy_id: Option<String>,
    pub at: Option<Time>,
    /// The folder and the code branch that the session was in.
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
    pub activity: Activity,
}

impl Step {
    pub fn new(id: impl Into<String>, at: Option<Time>, activity: Activity) -> Self {
        Self { id: id.into(), copy_id: None, at, cwd: None, branch: None, activity }
    }

    /// What the user typed, if this step begins a turn with it.
    pub fn request(&self) -> Option<&Line> {
        match &self.activity {
            Activity::Line(line) | Activity::Waiting(line) if line.verb == Verb::User => Some(line),
            _ => None,
        }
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
    /// All that the command whose `Result` came just before has printed. Only its error and its commits are kept.
    Output {
        call: String,
        text: String,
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
    /// The client spoke to the agent, so what the agent last said was an answer. The turn may go on.
    Notice,
    /// The turn was cut short, so what was last said is not its answer.
    Interrupted,
    /// What one request used. Of several steps with one id, the last counts.
    Tokens(u64),
    /// The user may have taken requests back.
    Rewound(Rewind),
    /// The session is a fork whose transcript only points to its origin. It inherits up to the turn of the
    /// request with this step id or, with none, all that the origin has.
    Forked {
        session: String,
        request: Option<String>,
    },
}

/// Which requests the user took back. One that names no standing request takes back nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Rewind {
    /// The request with this step id, and all later ones.
    Before(String),
    /// All that came after the request with this step id. With none, every request.
    After(Option<String>),
    /// The next request goes on from these points of the conversation. An earlier request that went on from
    /// one of them is taken back, with all later ones.
    To(Vec<String>),
}

impl Activity {
    pub fn line(verb: Verb, text: impl Into<String>) -> Self {
        Self::Line(Line::new(verb, text))
    }

    /// The user's words, whatever they look like.
    pub fn prompt(text: impl Into<String>) -> Self {
        Self::Line(Line::prompt(text))
    }

    /// What the client itself took for a command, as `/name arguments`.
    pub fn slash_command(text: impl Into<String>) -> Self {
        Self::line(Verb::User, text)
    }

    /// A question of the agent's, and what the user answered.
    pub fn answered(question: impl Into<String>, reply: impl Into<String>) -> [Self; 2] {
        [Self::line(Verb::Asked, question), Self::line(Verb::Reply, reply)]
    }

    /// The start of a command that the user ran through the client.
    pub fn user_ran(id: &str, command: &str) -> Self {
        let line = Some(Line::new(Verb::UserRan, command));
        Self::Call { call: id.into(), line, purpose: Purpose::Bookkeeping }
    }

    /// The end of a command, with all that it printed.
    pub fn ended(id: &str, outcome: Outcome, output: &str) -> [Self; 2] {
        [Self::Result { call: id.into(), outcome }, Self::Output { call: id.into(), text: output.into() }]
    }

    /// The start of a call that makes `after` of `before` in a file.
    pub fn edit(id: &str, path: &str, before: &str, after: &str) -> Self {
        Self::Call {
            call: id.into(),
            line: Some(Line::edit(path, before, after)),
            purpose: Call::Edit(path).purpose(),
        }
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

/// What a session keeps of a subagent's steps: the edits that it made, the commands that committed, and the
/// tokens that it used. The rest is the subagent's own affair.
pub fn subagent_work(steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let (mut work, mut edits, mut commits) = (Vec::new(), HashMap::new(), HashMap::new());
    for step in steps {
        match &step.activity {
            Activity::Call { call, line: Some(line), .. } if line.verb == Verb::Edited => {
                let (call, line) = (call.clone(), line.clone());
                edits.insert(call, Step { activity: Activity::Line(line), ..step });
            }
            Activity::Call { call, line: Some(line), .. }
                if line.verb == Verb::Ran && is_commit(&line.text) =>
            {
                commits.insert(call.clone(), vec![step]);
            }
            Activity::Result { call, outcome } => {
                work.extend(edits.remove(call).filter(|_| *outcome == Outcome::Done));
                if let Some(begun) = commits.get_mut(call) {
                    begun.push(step);
                }
            }
            Activity::Output { call, .. } => {
                if let Some(begun) = commits.remove(call) {
                    work.extend(begun.into_iter().chain([step]));
                }
            }
            Activity::Line(line) if matches!(line.verb, Verb::Edited | Verb::Committed) => work.push(step),
            Activity::Tokens(_) => work.push(step),
            _ => {}
        }
    }
    work
}

fn is_commit(command: &str) -> bool {
    command.contains("git ") && command.split_whitespace().any(|word| word == "commit")
}

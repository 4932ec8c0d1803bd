//! The tools, each named as its command is. A model pays for this list with every request, so it
//! holds only an agent's daily work. Nothing here deletes or publishes.

use anyhow::Result;
use rmcp::model::ToolAnnotations;

use super::arguments::ParameterKind::{List, Optional, Required};
use super::arguments::{self, Arguments, Parameter};
use crate::audit::log::request::FilterOptions;
use crate::audit::show::{self, text};
use crate::brief::request;
use crate::caller::Caller;
use crate::documents::handoff::{self, NewHandoff};
use crate::documents::{self, NewDocument};
use crate::error::ErrorKind;
use crate::format::decision::DecisionContent;
use crate::format::document::{DocumentStatus, Priority};
use crate::page::Page;
use crate::recall;
use crate::recovery::rivals;
use crate::teams;
use crate::zone::workstation::checkpoint::CheckpointTrigger;
use crate::zone::workstation::{self, tasks};

const MOST_RESULTS: usize = 10;
const PRIORITIES: &str = "high, medium or low";
const STATUSES: &str = "open, in-progress, resolved or withdrawn";

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    pub access: Access,
    pub parameters: &'static [Parameter],
    pub run: fn(&Caller, &Arguments, &mut Page) -> Result<()>,
}

/// What a tool does, and so what must be known of its caller.
#[derive(Clone, Copy)]
pub enum Access {
    /// Anyone may.
    Read,
    /// Reads what is an agent's or a session's own.
    ReadSession,
    ReadOwn,
    /// Changes which agent a session is.
    Bind,
    /// Adds a commit in the name of an agent, or of a session's line of work.
    WriteOwn,
    /// Adds a commit in an agent's name.
    Write,
}

impl Tool {
    pub fn listing(&self) -> rmcp::model::Tool {
        let annotations = match self.access {
            Access::Bind | Access::WriteOwn | Access::Write => {
                ToolAnnotations::new().read_only(false).destructive(false)
            }
            _ => ToolAnnotations::new().read_only(true),
        };
        rmcp::model::Tool::new(self.name, self.about, arguments::schema(self.parameters))
            .with_annotations(annotations.open_world(false))
    }
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "brief",
        about: "What you need to carry on: your goal, where the work stands, open tasks and decisions.",
        access: Access::ReadSession,
        parameters: &[],
        run: |caller, _, page| {
            page.line(request::brief(caller, None, None, crate::brief::BUDGET)?.text);
            Ok(())
        },
    },
    Tool {
        name: "checkpoint",
        about: "Save where your work stands, after each task. A section replaces its namesake; others carry over.",
        access: Access::WriteOwn,
        parameters: &[Parameter(
            "text",
            Required,
            "Markdown: ## Current Objective, ## In-Flight Work, ## Open Questions and Blockers, ## Critical File References",
        )],
        run: |caller, given, page| {
            let saved =
                caller.zone()?.checkpoint(given.text("text"), &CheckpointTrigger::default(), false)?;
            page.line(workstation::text::checkpoint(&saved));
            Ok(())
        },
    },
    Tool {
        name: "decide",
        about: "Record a decision. It stands until it is superseded.",
        access: Access::WriteOwn,
        parameters: &[
            Parameter("text", Required, ""),
            Parameter("why", Required, ""),
            Parameter("alternatives", List, "Options turned down"),
            Parameter("supersedes", Optional, "A decision's id"),
        ],
        run: |caller, given, page| {
            let choice = DecisionContent {
                text: given.text("text").into(),
                reason: given.owned("why"),
                alternatives: given.list("alternatives"),
                supersedes: given.owned("supersedes"),
            };
            page.line(workstation::text::decision(&caller.zone()?.decide(choice)?));
            Ok(())
        },
    },
    Tool {
        name: "task",
        about: "Add a task or tick one. With neither, list your open tasks.",
        access: Access::WriteOwn,
        parameters: &[
            Parameter("text", Optional, "A task to add"),
            Parameter("done", Optional, "The id or some words of a task that is done"),
        ],
        run: task,
    },
    Tool {
        name: "send",
        about: "Send a document to other agents.",
        access: Access::Write,
        parameters: &[
            Parameter("to", Required, "Agents, lead, user or ALL, with commas"),
            Parameter("subject", Required, ""),
            Parameter("text", Optional, ""),
            Parameter("type", Optional, "TASK (default), DONE, ERR or STATUS"),
            Parameter("priority", Optional, PRIORITIES),
        ],
        run: |caller, given, page| {
            page.line(documents::text::sent(&documents::send(caller, &outgoing(given)?)?));
            Ok(())
        },
    },
    Tool {
        name: "inbox",
        about: "List the documents that wait for you, and those that you sent.",
        access: Access::ReadOwn,
        parameters: &[],
        run: |caller, _, page| {
            documents::text::inbox(page, &documents::inbox(caller, None)?, caller.now());
            Ok(())
        },
    },
    Tool {
        name: "show",
        about: "Read a document with its replies, a decision, a checkpoint or a session.",
        access: Access::Read,
        parameters: &[
            Parameter("id", Required, "An id, an agent or a path in the zone"),
            Parameter("at", Optional, "A time"),
        ],
        run: |caller, given, page| {
            text::print(
                page,
                &show::show(caller, given.text("id"), given.get("at"), Some(show::TURNS_OF_A_PASSAGE))?,
            );
            Ok(())
        },
    },
    Tool {
        name: "reply",
        about: "Answer a document.",
        access: Access::Write,
        parameters: &[
            Parameter("id", Required, ""),
            Parameter("text", Required, ""),
            Parameter("type", Optional, "STATUS (default), ERR, or DONE, which resolves your part"),
            Parameter("status", Optional, STATUSES),
        ],
        run: |caller, given, page| {
            let status = given.word("status", DocumentStatus::parse, STATUSES)?;
            let (reply, answered) = documents::reply(caller, given.text("id"), &outgoing(given)?, status)?;
            page.line(documents::text::replied(&reply, &answered));
            Ok(())
        },
    },
    Tool {
        name: "handoff",
        about: "Take a handoff's tasks, or give yours, with your checkpoint and decisions.",
        access: Access::Write,
        parameters: &[
            Parameter("id", Optional, "The handoff to take"),
            Parameter("to", Optional, "The agent to give to"),
            Parameter("text", Optional, "Why the tasks move"),
            Parameter("tasks", List, "Default: all that are open"),
        ],
        run: handoff,
    },
    Tool {
        name: "use",
        about: "Make this session act as an agent, if the user says so.",
        access: Access::Bind,
        parameters: &[Parameter("name", Required, "")],
        run: |caller, given, page| {
            page.line(teams::text::acting(&rivals::act_as(caller, given.get("name"), false)?));
            Ok(())
        },
    },
    Tool {
        name: "recall",
        about: "Ask what past sessions said: why, how, or what fixed an error.",
        access: Access::Read,
        parameters: &[Parameter("text", Required, "A question, or an error")],
        run: |caller, given, page| {
            let request = recall::request::RecallRequest::new(given.text("text"));
            recall::request::recall(caller, &request, &|_, _| {})?.print(page);
            Ok(())
        },
    },
    Tool {
        name: "search",
        about: "Find words in all past checkpoints, decisions, documents and sessions.",
        access: Access::Read,
        parameters: &[Parameter("text", Required, "")],
        run: |caller, given, page| {
            let (words, options) = (given.text("text").into(), FilterOptions::default());
            let request = crate::audit::search::request::SearchRequest {
                words,
                agent: None,
                options,
                limit: MOST_RESULTS,
            };
            crate::audit::search::text::print(page, &crate::audit::search::request::search(caller, request)?);
            Ok(())
        },
    },
    Tool {
        name: "why",
        about: "The requests and decisions behind some code. Ask before you change a design.",
        access: Access::Read,
        parameters: &[Parameter("text", Required, "FILE, FILE:LINE, COMMIT or A..B")],
        run: |caller, given, page| {
            crate::audit::why::text::print(
                page,
                &crate::audit::why::request::why(caller, given.text("text"), MOST_RESULTS)?,
            );
            Ok(())
        },
    },
];

fn task(caller: &Caller, given: &Arguments, page: &mut Page) -> Result<()> {
    match (given.get("text"), given.get("done")) {
        (None, None) => workstation::text::tasks(page, &tasks::list(&*caller.zone()?, None)?),
        (Some(text), None) => {
            page.line(workstation::text::task(&tasks::add(&*caller.zone()?, text)?, "open"))
        }
        (None, Some(task)) => {
            page.line(workstation::text::task(&tasks::finish(&*caller.zone()?, task, &[])?, "done"))
        }
        _ => {
            return Err(ErrorKind::Invalid.refuse("a call adds a task or ticks one", "give `text` or `done`"));
        }
    }
    Ok(())
}

fn handoff(caller: &Caller, given: &Arguments, page: &mut Page) -> Result<()> {
    match (given.get("id"), given.owned("to"), given.owned("text")) {
        (Some(id), None, None) => page.line(documents::text::taken(&handoff::take(caller, id)?)),
        (None, Some(to), Some(why)) => {
            let (tasks, reason, priority) = (given.list("tasks"), "other".into(), Priority::default());
            page.line(documents::text::given(&handoff::give(
                caller,
                &NewHandoff { to, why, tasks, reason, priority },
            )?));
        }
        _ => {
            let hint = "give `id` alone to take one, or `to` and `text` to give one";
            return Err(ErrorKind::Invalid.refuse("a call takes a handoff or gives one", hint));
        }
    }
    Ok(())
}

fn outgoing(given: &Arguments) -> Result<NewDocument> {
    Ok(NewDocument {
        kind: given.owned("type"),
        to: given.text("to").split_terminator(',').map(|name| name.trim().to_owned()).collect(),
        cc: Vec::new(),
        priority: given.word("priority", Priority::parse, PRIORITIES)?,
        subject: given.text("subject").into(),
        body: given.text("text").into(),
    })
}

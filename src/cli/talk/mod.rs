//! Documents between agents.

mod archive;
mod handoff;
mod inbox;
mod mark;
mod reassign;
mod reply;
mod send;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use crate::model::document::{Priority, Status};
use crate::zone::mail::Letter;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Send(send::Args),
    Inbox(inbox::Args),
    Reply(reply::Args),
    Mark(mark::Args),
    Reassign(reassign::Args),
    Archive(archive::Args),
    /// Hand tasks to another agent, with all that it needs to know
    #[command(
        subcommand,
        after_help = "Example:\n  atwz handoff give --to shop-ui --why \"I move to search\" --as shop-api"
    )]
    Handoff(handoff::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Send(args) => send::run(args, context),
            Self::Inbox(args) => inbox::run(args, context),
            Self::Reply(args) => reply::run(args, context),
            Self::Mark(args) => mark::run(args, context),
            Self::Reassign(args) => reassign::run(args, context),
            Self::Archive(args) => archive::run(args, context),
            Self::Handoff(command) => command.run(context),
        }
    }
}

// Where a document's text comes from.
#[derive(clap::Args)]
struct Body {
    /// The text (default: --file, else standard input)
    #[arg(long, alias = "body", short = 'm', allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the text from this file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
}

impl Body {
    /// A subject may say it all, so at a terminal no text is no error.
    fn read(self, context: &Context) -> Result<String> {
        match (self.text, self.file) {
            (Some(text), _) => Ok(text),
            (None, None) if io::stdin().is_terminal() => Ok(String::new()),
            (None, file) => context.text(file.as_deref()),
        }
    }
}

fn parse_priority(word: &str) -> Result<Priority, &'static str> {
    Priority::parse(word).ok_or("use high, medium or low")
}

fn parse_status(word: &str) -> Result<Status, &'static str> {
    Status::parse(word).ok_or("use open, in-progress, resolved or withdrawn")
}

/// `3f2a9c1 is IN_PROGRESS, waiting on shop-ui`.
fn standing(letter: &Letter) -> String {
    let waiting = letter.waiting_names();
    let waiting = if waiting.is_empty() { waiting } else { format!(", waiting on {waiting}") };
    format!("{} is {}{waiting}", letter.short_id(), letter.status)
}

/// `sent 3f2a9c1 to shop-api`.
fn sent(letter: &Letter) -> String {
    format!("sent {} to {}", letter.short_id(), letter.recipient_names())
}

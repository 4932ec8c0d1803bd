use anyhow::Result;

use crate::cli::Context;
use crate::cli::documents::{Body, parse_priority, parse_status};
use crate::documents::{self, NewDocument};
use crate::format::document::{DocumentStatus, Priority};

/// Answer a document
///
/// The reply is a document in the same thread. `--type DONE` makes it a report, completed from your
/// checkpoint and journal, and resolves your part of the task.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz reply 3f2a9c1 --type DONE --text \"Keyed by order id.\" --as shop-api"
)]
pub struct Args {
    /// The document's id
    id: String,
    /// STATUS (the default), DONE, ERR or TASK
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Also mark the document that you answer
    #[arg(long, value_parser = parse_status)]
    status: Option<DocumentStatus>,
    /// Who gets it (default: the sender; from the sender, the recipients)
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    to: Vec<String>,
    /// Who is only to read it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cc: Vec<String>,
    /// Its subject (default: "Re: " and the document's)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    subject: Option<String>,
    /// high, medium or low (default: the document's)
    #[arg(long, value_parser = parse_priority)]
    priority: Option<Priority>,
    #[command(flatten)]
    body: Body,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { id, kind, status, to, cc, subject, priority, body } = args;
    let outgoing = NewDocument {
        kind,
        to,
        cc,
        priority,
        subject: subject.unwrap_or_default(),
        body: body.read(context)?,
    };
    let (document, answered) = documents::reply(context, &id, &outgoing, status)?;
    context.print(&document, |page| page.line(documents::text::replied(&document, &answered)))
}

use anyhow::Result;

use crate::cli::Context;
use crate::cli::documents::{Body, parse_priority};
use crate::documents::{self, NewDocument};
use crate::format::document::Priority;

/// Send a document
///
/// It goes to the team's roundtable if everyone is in one team, and otherwise to the meeting room.
/// Several recipients get a checklist. A DONE report is completed from your checkpoint and journal.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz send --to api,ui --subject \"Ship\" --text \"By Friday.\" --as shop"
)]
pub struct Args {
    /// Who is to act: agents, `lead`, `user`, `TEAM/ALL` or `ALL`
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    to: Vec<String>,
    /// One line that says what it is about
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    subject: String,
    /// TASK (the default), DONE, ERR, STATUS, PROJECT_STATUS or TRACKER_REPORT
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Who is only to read it
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    cc: Vec<String>,
    /// high, medium (the default) or low
    #[arg(long, value_parser = parse_priority)]
    priority: Option<Priority>,
    #[command(flatten)]
    body: Body,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { to, subject, kind, cc, priority, body } = args;
    let subject = context.words(subject)?;
    let document = documents::send(
        context,
        &NewDocument { kind, to, cc, priority, subject, body: body.read(context)? },
    )?;
    context.print(&document, |page| page.line(documents::text::sent(&document)))
}

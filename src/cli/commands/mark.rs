use anyhow::Result;

use crate::cli::Context;
use crate::cli::documents::parse_status;
use crate::documents;
use crate::format::document::DocumentStatus;

/// Change a document's status
///
/// Only its sender and its recipients can. One of several recipients marks its own row, and the last
/// to finish resolves the document.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz mark 3f2a9c1 resolved --note \"Shipped in 9d41c07\" --as shop-api")]
pub struct Args {
    /// The document's id
    id: String,
    /// open, in-progress, resolved or, for its sender, withdrawn
    #[arg(value_parser = parse_status)]
    status: DocumentStatus,
    /// A result to add to the document; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let document =
        documents::mark(context, &args.id, args.status, context.optional_words(args.note)?.as_deref())?;
    context.print(&document, |page| page.line(documents::text::status(&document)))
}

use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::documents;

/// Move finished documents to the archive
///
/// Only a document's sender can, or a lead once the sender has left. It keeps its id.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz archive --as shop")]
pub struct Args {
    /// The documents (default: all of yours that are finished)
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let archived = documents::archive(context, &args.ids)?;
    context.print(&json!({ "archived": archived }), |page| {
        archived.iter().for_each(|document| {
            page.line(format!("archived {}  {}", document.short_id(), document.subject))
        });
        if archived.is_empty() {
            page.line("nothing of yours is finished");
        }
    })
}

use anyhow::Result;

use crate::cli::Context;
use crate::documents;

/// Give an open document other recipients
///
/// Only its sender can, or a lead once the sender has left.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz reassign 3f2a9c1 --to shop-ui --as shop")]
pub struct Args {
    /// The document's id
    id: String,
    /// All of its recipients from now on
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    to: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let document = documents::reassign(context, &args.id, &args.to)?;
    context.print(&document, |page| page.line(documents::text::status(&document)))
}

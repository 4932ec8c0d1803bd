use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::model::text;
use crate::ops::setup;

/// Copy workstations from another folder into the zone
///
/// DIR holds workstation/NAME/ with README.md, checkpoint.md, TODO.md and commitments.md, in any
/// language, or a zone of the original. It is left as it is. This runs `init` if needed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz import ../old-project")]
pub struct Args {
    #[arg(value_name = "DIR")]
    source: PathBuf,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = setup::import(context, &args.source)?;
    context.print(&saved, |page| {
        let agents: Vec<String> = saved.value.agents.iter().map(ToString::to_string).collect();
        match saved.value.files.len() {
            0 => page.line(format!("Nothing new for {}.", agents.join(", "))),
            files => page.line(format!("Imported {}: {}.", text::count(files, "file"), agents.join(", "))),
        }
    })
}

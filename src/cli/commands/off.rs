use anyhow::Result;

use crate::caller::binding;
use crate::cli::Context;
use crate::recorder::OFF_THE_RECORD;

/// Take the rest of this session off the record
///
/// Type `atwz off` as a prompt, in any client, or have the agent run it. Nothing from that turn on
/// is recorded, recovered or imported, also if the session is resumed. `atwz forget` removes what
/// came before. ATWZ_RECORD=0 keeps a session off the record from its start.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz off")]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Result<()> {
    let off = binding::go_off_the_record(context)?;
    context.print(&off, |page| page.line(OFF_THE_RECORD))
}

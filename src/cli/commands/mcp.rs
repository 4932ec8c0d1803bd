use anyhow::Result;

use crate::cli::Context;
use crate::mcp;

/// Serve an agent's daily commands as MCP tools, on standard input and output
///
/// An agent client starts this. `--as` names the agent for calls that do not.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz mcp")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    mcp::serve(context.dir(), context.explicit_agent())
}

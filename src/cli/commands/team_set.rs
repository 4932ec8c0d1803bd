use anyhow::Result;

use crate::cli::Context;
use crate::teams::{self, MemberChanges};

/// Change a teammate's role, model or scope
///
/// A running teammate learns of it when it is next spawned or briefed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team set shop-api --model opus")]
#[command(group = clap::ArgGroup::new("terms").required(true).multiple(true))]
pub struct Args {
    /// The teammate
    name: String,
    /// What it is for; replaces its README; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "terms")]
    role: Option<String>,
    /// The model to spawn it with
    #[arg(long, group = "terms")]
    model: Option<String>,
    /// What it may change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "terms")]
    scope: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { name, role, model, scope } = args;
    let (role, scope) = (context.optional_words(role)?, context.optional_words(scope)?);
    let member = teams::set(context, &name, &MemberChanges { role, model, scope })?;
    context.print(&member, |page| page.line(format!("{} is updated", member.agent)))
}

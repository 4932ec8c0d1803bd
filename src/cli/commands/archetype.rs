use anyhow::Result;

use crate::cli::Context;
use crate::clients::plugin::archetype::{archetype, archetypes};
use crate::page::Style;

/// List the templates for a teammate's role, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz archetype test-engineer")]
pub struct Args {
    /// The template to print
    name: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if let Some(name) = args.name {
        let found = archetype(&name)?;
        return context.print(&found, |page| page.line(found.text.trim_end()));
    }
    let all = archetypes();
    let rows: Vec<_> = all.iter().map(|one| vec![one.name.to_owned(), one.summary.to_owned()]).collect();
    context.print(&all, |page| page.table(&[Style::Agent], &rows))
}

use anyhow::Result;
use serde::Serialize;

use crate::cli::{Context, Style};
use crate::clients::claude::plugin::{ARCHETYPES, Text};
use crate::error::refuse;

/// List the templates for a teammate's role, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz archetype test-engineer")]
pub struct Args {
    /// The template to print
    name: Option<String>,
}

#[derive(Serialize)]
struct Archetype {
    name: &'static str,
    summary: &'static str,
    text: &'static str,
}

impl From<&Text> for Archetype {
    fn from(text: &Text) -> Self {
        Self { name: text.name, summary: text.content.lines().next().unwrap_or_default(), text: text.content }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let all: Vec<Archetype> = ARCHETYPES.iter().map(Archetype::from).collect();
    let Some(name) = args.name else {
        let rows: Vec<_> = all.iter().map(|one| vec![one.name.to_owned(), one.summary.to_owned()]).collect();
        return context.print(&all, |page| page.table(&[Style::Agent], &rows));
    };
    let found = all.iter().find(|one| one.name.eq_ignore_ascii_case(&name.replace('_', "-")));
    let found = found
        .ok_or_else(|| refuse(format!("there is no archetype {name:?}"), "`atwz archetype` lists them"))?;
    context.print(found, |page| page.line(found.text.trim_end()))
}

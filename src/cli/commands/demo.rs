use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::demo::{self, Step};
use crate::page::{Page, Style};

/// Play three days of a small team in a new folder, and leave it to explore
///
/// The team works, loses its laptop, comes back with its code, is audited and joins a server, all
/// through the real commands. Nothing outside the folder is touched.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz demo")]
pub struct Args {
    /// A new or empty folder [default: a temporary one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let output = demo::run(context, args.folder.as_deref())?;
    let program = env::current_exe()?;
    context.print(&output, |page| {
        output.steps.iter().for_each(|step| show(step, page));
        page.end_line();
        page.styled(Style::Heading, "# It is all still there. Explore it:").end_line();
        // The shell reads an alias twice: where it is defined, and where it is used.
        page.line(format!("alias atwz={}", quoted(&quoted(&program.to_string_lossy()))));
        page.line(format!("cd {}", quoted(&output.dir.join("laptop").to_string_lossy())));
        page.line("atwz status; atwz blame shop-api; atwz search backfill; atwz report --open");
    })
}

fn show(step: &Step, page: &mut Page) {
    if let Some(narration) = step.narration {
        page.end_line();
        page.styled(Style::Heading, format!("# {narration}")).end_line();
    }
    page.styled(Style::Dim, format!("{}$ ", step.machine)).styled(Style::Agent, &step.command).end_line();
    for line in step.input.lines() {
        page.styled(Style::Dim, format!("> {line}")).end_line();
    }
    page.text(&step.output);
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

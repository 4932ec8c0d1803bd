use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::demo::{self, ShownCommand};
use crate::page::{Page, Style};

/// Play three days of work in a new folder, and leave it to explore
///
/// The team works, loses its laptop, comes back with its code, is asked about its past and joins a server, all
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
        page.wrap_within(80);
        output.steps.iter().for_each(|step| show(step, page));
        page.end_line();
        page.styled(Style::Heading, "# It is all still there. Explore it:").end_line();
        // The shell reads an alias twice: where it is defined, and where it is used.
        page.command(Style::Plain, format!("alias atwz={}", quoted(&quoted(&program.to_string_lossy()))));
        page.command(Style::Plain, format!("cd {}", quoted(&output.dir.join("laptop").to_string_lossy())));
        page.line("atwz status; atwz sessions; atwz blame shop-api; atwz report --open");
    })
}

fn show(step: &ShownCommand, page: &mut Page) {
    if let Some(narration) = step.narration {
        page.end_line();
        page.styled(Style::Heading, "# ").hang().styled(Style::Heading, narration).end_line();
    }
    page.styled(Style::Dim, format!("{}$ ", step.machine))
        .hang()
        .styled(Style::Agent, &step.command)
        .end_line();
    for line in step.input.lines() {
        page.styled(Style::Dim, format!("> {line}")).end_line();
    }
    page.text(&step.output);
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

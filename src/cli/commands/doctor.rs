use std::env;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::cli::{Context, Page, Style};
use crate::doctor::{self, Finding, Status, Visit};
use crate::model::text;

/// Check the store, the working files, the index, the hooks, the client and PATH
///
/// Exits with 1 if a problem remains; warnings do not count.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz doctor --fix")]
pub struct Args {
    /// Mend what is safe to mend. No data is discarded, and your settings are not touched
    #[arg(long)]
    fix: bool,
}

#[derive(Serialize)]
struct Output<'a> {
    healthy: bool,
    findings: &'a [Finding],
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let visit = Visit { dir: context.dir(), now: context.now(), search_path: &search_path, fix: args.fix };
    let findings = doctor::examine(&visit)?;
    let problems = findings.iter().filter(|finding| finding.status == Status::Problem).count();
    context.print(&Output { healthy: problems == 0, findings: &findings }, |page| {
        findings.iter().for_each(|finding| show(page, finding));
    })?;
    if problems > 0 {
        bail!("found {}", text::count(problems, "problem"));
    }
    Ok(())
}

fn show(page: &mut Page, finding: &Finding) {
    let (style, word) = match finding.status {
        Status::Ok => (Style::Added, "ok"),
        Status::Fixed => (Style::Added, "fixed"),
        Status::Warning => (Style::Warning, "warning"),
        Status::Problem => (Style::Error, "problem"),
    };
    page.styled(style, format!("{word:<8}")).line(format!("{:<7}{}", finding.check, finding.message));
    if let Some(hint) = &finding.hint {
        page.text(" ".repeat(15)).styled(Style::Dim, format!("hint: {hint}")).end_line();
    }
}

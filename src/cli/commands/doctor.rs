use anyhow::{Result, bail};

use crate::cli::Context;
use crate::doctor::request::doctor;
use crate::doctor::{Finding, Severity};
use crate::format::text;
use crate::page::{Page, Style};

/// Check the store, the hooks and the clients, and mend what it can
///
/// Exits with 1 if a problem remains; warnings do not count.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz doctor --fix")]
pub struct Args {
    /// Mend what is safe to mend. No data is discarded, and your settings are not touched
    #[arg(long)]
    fix: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let health = doctor(context, args.fix)?;
    context.print(&health, |page| health.findings.iter().for_each(|finding| show(page, finding)))?;
    let problems = health.findings.iter().filter(|finding| finding.status == Severity::Problem).count();
    if problems > 0 {
        bail!("found {}", text::count(problems, "problem"));
    }
    Ok(())
}

fn show(page: &mut Page, finding: &Finding) {
    let (style, word) = match finding.status {
        Severity::Ok => (Style::Added, "ok"),
        Severity::Fixed => (Style::Added, "fixed"),
        Severity::Warning => (Style::Warning, "warning"),
        Severity::Problem => (Style::Error, "problem"),
    };
    page.styled(style, format!("{word:<8}")).line(format!("{:<7}{}", finding.check, finding.message));
    if let Some(hint) = &finding.hint {
        page.text(" ".repeat(15)).styled(Style::Dim, format!("hint: {hint}")).end_line();
    }
}

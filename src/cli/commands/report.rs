//! `atwz report`: one page about a period.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::Context;
use crate::format::text;
use crate::report::write::{ReportRequest, write};
use crate::work::Sources;

/// Write one HTML page about the work of a period
///
/// The page is self-contained, and needs no server or network.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz report --open\n  atwz report --since 2027-02-01 --out february.html"
)]
pub struct Args {
    /// The file to write (default: atwz-report.html in the zone's folder, which git and packagers pass over)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Where the period begins (default: 14 days before its end)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Where the period ends (default: now)
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Leave out your private sessions: use only what is on the branch
    #[arg(long)]
    shared_only: bool,
    /// Show the page in $BROWSER, or else the system's browser
    #[arg(long)]
    open: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let request = ReportRequest {
        out: args.out.as_deref(),
        since: args.since.as_deref(),
        until: args.until.as_deref(),
        sources: if args.shared_only { Sources::Branch } else { Sources::All },
        show: args.open,
    };
    let written = write(context, request)?;
    let path = Path::new(&written.path);
    context.print(&written, |page| {
        page.line(format!("Wrote {}", path.strip_prefix(context.dir()).unwrap_or(path).display()));
        if written.private_sessions > 0 {
            let sessions = text::count(written.private_sessions, "private session");
            page.line(format!("It holds {sessions}; --shared-only makes a page to pass on."));
        }
    })
}

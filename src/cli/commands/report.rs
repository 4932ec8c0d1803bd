use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context as _, Result};
use chrono::{Local, TimeDelta};
use serde::Serialize;

use crate::cli::Context;
use crate::error::refuse;
use crate::model::time::Edge;
use crate::model::{Time, When};
use crate::os::process::spawn_detached;
use crate::report::{self, Period};

const DEFAULT_PERIOD: TimeDelta = TimeDelta::days(14);

/// Write one HTML page about a period: timeline, decisions, checkpoints, documents and promises
///
/// The page is self-contained, and needs no server or network.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz report --open\n  atwz report --since 2027-02-01 --out february.html"
)]
pub struct Args {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "atwz-report.html")]
    out: PathBuf,
    /// Where the period begins (default: 14 days before its end)
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Where the period ends (default: now)
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Show the page in $BROWSER, or else the system's browser
    #[arg(long)]
    open: bool,
}

#[derive(Serialize)]
struct Output {
    path: String,
    since: Time,
    until: Time,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let until = args.until.map(|when| context.when(&when, Edge::End)).transpose()?;
    let since = match args.since {
        Some(when) => context.when(&when, Edge::Start)?,
        None => When::Time(report::end(&zone, until.as_ref())? - DEFAULT_PERIOD),
    };
    let history = context.history(&zone)?;
    let local = |time: Time| time.with_timezone(&Local).fixed_offset();
    let report = report::gather(&zone, &history, Period { since, until, local })?;

    let path = context.dir().join(&args.out);
    fs::write(&path, report::render(&report)).map_err(|error| {
        refuse(format!("cannot write {}: {error}", path.display()), "name another file with --out")
    })?;
    if let Some(start) = report.shortened_to {
        let day = start.date_naive();
        zone.notice(format!(
            "too much for one page: all but the decisions begin on {day}; add --until {day} for more"
        ));
    }
    if args.open
        && let Err(error) = open(&path)
    {
        zone.notice(format!("{error:#}; open the file yourself, or set BROWSER"));
    }
    let output = Output { path: path.display().to_string(), since: report.start, until: report.end };
    context.print(&output, |page| page.line(format!("Wrote {}", args.out.display())))
}

/// Does not wait: a browser that was not yet running stays until its user closes it.
fn open(path: &Path) -> Result<()> {
    let chosen = env::var("BROWSER").ok().and_then(|browser| shlex::split(&browser)).unwrap_or_default();
    let system = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let program = chosen.first().map_or(system, String::as_str);
    let mut command = Command::new(program);
    command.args(chosen.iter().skip(1)).arg(path);
    spawn_detached(&mut command, Stdio::null(), None).with_context(|| format!("cannot start {program}"))
}

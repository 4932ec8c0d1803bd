//! Writing the HTML page.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use chrono::{Local, TimeDelta};
use serde::Serialize;

use super::gather::{self, Period};
use super::html;
use crate::audit::History;
use crate::caller::Caller;
use crate::error::refuse;
use crate::format::time::Edge;
use crate::format::{PathKind, Time, When};
use crate::os::process::{OPENER, spawn_detached};
use crate::status::request;
use crate::work::Sources;
use crate::zone::{Zone, workdir};
use crate::{os, recovery};

const DEFAULT_PERIOD: TimeDelta = TimeDelta::days(14);

#[derive(Serialize)]
pub struct Written {
    pub path: String,
    since: Time,
    until: Time,
    /// How many lines of work on it have something that only the user's record holds.
    pub private_sessions: usize,
}

/// `since` and `until` are WHENs.
pub struct ReportRequest<'a> {
    /// By default, a file in the working copy.
    pub out: Option<&'a Path>,
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
    pub sources: Sources,
    /// Whether a browser is to open it.
    pub show: bool,
}

pub fn write(
    caller: &Caller,
    ReportRequest { out, since, until, sources, show }: ReportRequest,
) -> Result<Written> {
    let zone = caller.zone()?;
    recovery::recover(&zone, caller.clients());
    let status = request::read_within(caller, None, until, sources)?;
    let until = until.map(|when| caller.when(when, Edge::End)).transpose()?;
    let since = match since {
        Some(when) => caller.when(when, Edge::Start)?,
        None => When::Time(gather::end(&zone, until.as_ref())? - DEFAULT_PERIOD),
    };
    let history = History::of(caller, &zone)?;
    let local = |time: Time| time.with_timezone(&Local).fixed_offset();
    let report = gather::gather(&zone, &history, Period { since, until, sources, local }, status)?;

    let path = out.map_or_else(
        || zone.store().location().zone_dir().join(PathKind::REPORT),
        |out| caller.dir().join(out),
    );
    save(&zone, &path, &html::render(&report), sources).map_err(|error| {
        refuse(format!("cannot write {}: {error:#}", path.display()), "name another file with --out")
    })?;
    if let Some(start) = report.shortened_to {
        let day = start.date_naive();
        zone.notice(format!(
            "too much for one page: all but the decisions and sessions begin on {day}; add --until {day} for more"
        ));
    }
    if show && let Err(error) = open(&path) {
        zone.notice(format!("{error:#}; open the file yourself, or set BROWSER"));
    }
    Ok(Written {
        path: path.display().to_string(),
        since: report.start,
        until: report.end,
        private_sessions: report.private_lines(),
    })
}

/// A page that may quote the record is closed to all but its owner, and git is told to pass it over.
fn save(zone: &Zone, path: &Path, page: &str, sources: Sources) -> Result<()> {
    let (store, zone_dir) = (zone.store(), zone.store().location().zone_dir());
    if path.starts_with(&zone_dir) && !store.code_tracks_zone() {
        workdir::hide(store)?;
    }
    let mut file = fs::File::create(path)?;
    if sources == Sources::All && file.metadata()?.is_file() {
        os::make_private(&file)?;
        let real = os::real_path(path)?;
        let is_in_git =
            !store.location().is_private() && (!real.starts_with(&zone_dir) || store.code_tracks_zone());
        let inside = store
            .location()
            .worktrees()
            .into_iter()
            .rev()
            .find_map(|top| Some(real.strip_prefix(top).ok()?.to_owned()));
        if let Some(inside) = inside.filter(|_| is_in_git)
            && store.excludes().hide(&inside)?
        {
            zone.notice("the page quotes your sessions; git passes it over, but a tool that reads only .gitignore may not".into());
        }
    }
    Ok(file.write_all(page.as_bytes())?)
}

/// Does not wait: a browser that was not yet running stays until its user closes it.
fn open(path: &Path) -> Result<()> {
    let chosen = env::var("BROWSER").ok().and_then(|browser| shlex::split(&browser)).unwrap_or_default();
    let program = chosen.first().map_or(OPENER, String::as_str);
    let mut command = Command::new(program);
    command.args(chosen.iter().skip(1)).arg(path);
    spawn_detached(&mut command).with_context(|| format!("cannot start {program}"))
}

//! The installed hooks, what they have logged, and which `atwz` they would run.

use std::{env, fs};

use anyhow::{Context, Result};
use chrono::TimeDelta;

use super::check::{Check, Status, Visit};
use crate::clients::claude::install::{self, Scope};
use crate::clients::install::{OnPath, Project};
use crate::model::{text, time};
use crate::session::errors;
use crate::store::Location;
use crate::zone::Zone;

/// An older failure says little about today.
const RECENT: TimeDelta = TimeDelta::days(7);

/// Returns whether the hooks are installed. The user's settings are never changed from here.
pub fn check(check: &mut Check, location: &Location, visit: &Visit) -> Result<bool> {
    let project = Project::find(visit.dir)?;
    let survey = install::survey(&project)?;
    let install = if survey.scope == Some(Scope::Local) { "atwz install --local" } else { "atwz install" };
    if survey.original_hooks {
        check.warning(
            "the original Agent Team Work Zone's hooks are registered",
            format!("run `{install} --switch`"),
        );
    }
    let Some(scope) = survey.scope else {
        check.warning("not installed, so nothing is recorded by itself", format!("run `{install}`"));
        return Ok(false);
    };
    if survey.hooks_disabled {
        check.problem("`disableAllHooks` is set", "remove it from the settings files in .claude/");
    }
    if !install::install(&project, scope, false)?.changes.is_empty() {
        check.warning("some hooks or skills are missing or out of date", format!("run `{install}`"));
    }
    if !Zone::is_enabled(location) {
        check.warning("they do nothing in this clone yet", "run `atwz init`");
    }
    check_log(check, location, visit)?;
    check.otherwise_ok("installed, with no recent failure");
    Ok(true)
}

fn check_log(check: &mut Check, location: &Location, visit: &Visit) -> Result<()> {
    let mut failures = errors::read(location);
    failures.retain(|failure| visit.now - failure.at < RECENT);
    let Some(last) = failures.last() else {
        return Ok(());
    };
    let (count, age) = (text::count(failures.len(), "failure"), time::age(last.at, visit.now));
    let message = format!("{count} this week, the last {age} ago: {}", last.message);
    let log = errors::path(location);
    if visit.fix {
        let old = log.with_extension("log.seen");
        fs::rename(&log, &old).with_context(|| format!("cannot move {}", log.display()))?;
        check.warning(message, format!("the log starts afresh; this one is now {}", old.display()));
    } else {
        check.warning(message, format!("read {}; `atwz doctor --fix` sets it aside", log.display()));
    }
    Ok(())
}

pub fn check_path(check: &mut Check, visit: &Visit, hooks_installed: bool) {
    let on_path = OnPath::find(visit.search_path);
    if let Some(problem) = on_path.problem() {
        check.note(if hooks_installed { Status::Problem } else { Status::Warning }, problem, None);
    }
    if let OnPath::Ours(program) = on_path {
        let this = env::current_exe().and_then(fs::canonicalize).ok();
        if this.is_some() && this != program.canonicalize().ok() {
            check.warning(
                format!("hooks and agents run {}, which is not this program", program.display()),
                "keep one atwz, or put the one you want first on PATH",
            );
        }
        check.otherwise_ok(program.display().to_string());
    }
}

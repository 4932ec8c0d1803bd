//! The installed hooks, what they have logged, and which `atwz` they would run.

use std::env;

use anyhow::{Context, Result};
use chrono::TimeDelta;

use super::check::{Check, Inspection, Severity};
use crate::clients::INSTALLERS;
use crate::clients::install::{Installer, OnPath, Options, Project};
use crate::format::{text, time};
use crate::os::{self, disk};
use crate::state::hook_errors;
use crate::store::Location;
use crate::zone::Zone;

/// An older failure says little about today.
const RECENT: TimeDelta = TimeDelta::days(7);

/// Returns the clients that have the hooks. The user's settings are never changed from here.
pub fn check(
    check: &mut Check,
    location: &Location,
    inspection: &Inspection,
) -> Result<Vec<&'static dyn Installer>> {
    let (project, mut installed) = (Project::find(inspection.dir)?, Vec::new());
    for (index, client) in INSTALLERS
        .into_iter()
        .enumerate()
        .filter(|(index, it)| *index == 0 || it.has_hooks_in(project.root()))
    {
        let survey = client.survey(&project)?;
        survey.caveats.into_iter().for_each(|(what, remedy)| check.warning(what, remedy));
        if !survey.installed {
            continue;
        }
        if let Some(setting) = survey.disabled {
            check.problem(format!("{setting}, so the hooks do nothing"), "remove that setting");
        }
        let options = Options { local: survey.local, solo: survey.solo, switch: false };
        if !client.install(&project, options)?.changes.is_empty() {
            let mut flag = if index > 0 { format!(" --client {}", client.name()) } else { String::new() };
            if options.solo {
                flag.push_str(" --solo");
            } else if options.local {
                flag.push_str(" --local");
            }
            check.warning(
                "some hooks or skills are missing or out of date",
                format!("run `atwz install{flag}`"),
            );
        }
        installed.push(client);
    }
    if installed.is_empty() {
        check.warning("not installed, so nothing is recorded by itself", "run `atwz install`");
        return Ok(installed);
    }
    if !Zone::is_enabled(location) {
        check.warning("they do nothing in this clone yet", "run `atwz install`");
    }
    check_log(check, location, inspection)?;
    check.otherwise_ok("installed, with no recent failure");
    Ok(installed)
}

fn check_log(check: &mut Check, location: &Location, inspection: &Inspection) -> Result<()> {
    let mut failures = hook_errors::read(location);
    failures.retain(|failure| inspection.now - failure.at < RECENT);
    let Some(last) = failures.last() else {
        return Ok(());
    };
    let (count, age) = (text::count(failures.len(), "failure"), time::age(last.at, inspection.now));
    let message = format!("{count} this week, the last {age} ago: {}", last.message);
    let log = hook_errors::path(location);
    if inspection.fix {
        let old = log.with_extension("log.seen");
        disk::rename(&log, &old).with_context(|| format!("cannot move {}", log.display()))?;
        check.warning(message, format!("the log starts afresh; this one is now {}", old.display()));
    } else {
        check.warning(message, format!("read {}; `atwz doctor --fix` sets it aside", log.display()));
    }
    Ok(())
}

pub fn check_path(check: &mut Check, inspection: &Inspection, hooks_installed: bool) {
    let on_path = OnPath::find(inspection.search_path);
    if let Some(problem) = on_path.problem() {
        check.note(if hooks_installed { Severity::Problem } else { Severity::Warning }, problem, None);
    }
    if let OnPath::Ours(program) = on_path {
        let this = env::current_exe().and_then(|this| os::real_path(&this)).ok();
        if this.is_some() && this != os::real_path(&program).ok() {
            check.warning(
                format!("hooks and agents run {}, which is not this program", program.display()),
                "keep one atwz, or put the one you want first on PATH",
            );
        }
        check.otherwise_ok(program.display().to_string());
    }
}

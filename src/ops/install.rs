//! Setting a client up to use atwz, and undoing that.

use std::env;

use anyhow::Result;
use serde::Serialize;

use super::caller::Caller;
use crate::clients::claude::install::{self, Scope};
use crate::clients::install::{Change, OnPath, Plan, Project};

#[derive(Serialize)]
pub struct Changed {
    pub dry_run: bool,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// Whether the zone was started just now, with nothing in it.
    #[serde(skip)]
    pub is_new: bool,
}

impl Changed {
    fn by(plan: Plan, dry_run: bool) -> Self {
        Self { dry_run, changes: plan.changes, notes: plan.notes, is_new: false }
    }
}

pub fn install(caller: &Caller, local: bool, switch: bool, dry_run: bool) -> Result<Changed> {
    let scope = if local { Scope::Local } else { Scope::Shared };
    // Planning first refuses a bad settings file before a zone is started.
    let project = Project::find(caller.dir())?;
    let mut plan = install::install(&project, scope, switch)?;
    let survey = install::survey(&project)?;
    let mut started = None;
    if !dry_run {
        started = Some(caller.started_zone()?.1);
        let project = Project::find(caller.dir())?;
        let _lock = project.lock();
        plan = install::install(&project, scope, switch)?;
        plan.apply(&project)?;
    }

    if survey.original_hooks && !switch {
        let local = if local { " --local" } else { "" };
        plan.notes
            .push(format!("the original's hooks still run; retire them with `atwz install --switch{local}`"));
    }
    if survey.hooks_disabled {
        plan.notes.push("the settings have \"disableAllHooks\": true, so the hooks do nothing".into());
    }
    plan.notes.extend(OnPath::find(&env::var_os("PATH").unwrap_or_default()).problem());
    if let Some(command) = started.as_ref().and_then(|started| started.untrack.as_ref()) {
        plan.notes.push(format!("your code branch still tracks the zone; untrack it: {command}"));
    }
    let is_new = started.is_some_and(|started| started.created && started.adopted == 0);
    Ok(Changed { is_new, ..Changed::by(plan, dry_run) })
}

pub fn uninstall(caller: &Caller, local: bool, dry_run: bool) -> Result<Changed> {
    let project = Project::find(caller.dir())?;
    let _lock = project.lock();
    let plan = install::uninstall(&project, local)?;
    if !dry_run {
        plan.apply(&project)?;
    }
    Ok(Changed::by(plan, dry_run))
}

//! Checks of everything that atwz relies on, and the repairs that are safe.

mod client;
mod hooks;
mod index;
mod store;
mod working_copy;

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::error;
use crate::model::Time;
use crate::store::{Location, Store};
use crate::zone::Zone;

const FIX: &str = "run `atwz doctor --fix`";

/// What the checks need from the outside.
pub struct Visit<'a> {
    pub dir: &'a Path,
    pub now: Time,
    /// The value of `PATH`.
    pub search_path: &'a OsStr,
    /// Whether to mend what is safe to mend.
    pub fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Fixed,
    /// Worth knowing, though nothing is broken.
    Warning,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Status,
    pub message: String,
    pub hint: Option<String>,
}

/// The findings of one check.
struct Check {
    name: &'static str,
    findings: Vec<Finding>,
}

impl Check {
    /// Runs a check. One that fails has found a problem, and does not stop the others.
    fn run(name: &'static str, check: impl FnOnce(&mut Self) -> Result<()>) -> Vec<Finding> {
        let mut this = Self { name, findings: Vec::new() };
        if let Err(fault) = check(&mut this) {
            this.note(Status::Problem, format!("{fault:#}"), error::hint(&fault).map(String::from));
        }
        this.findings
    }

    /// Says that all is well, unless something was found.
    fn otherwise_ok(&mut self, message: impl Into<String>) {
        if self.findings.is_empty() {
            self.note(Status::Ok, message, None);
        }
    }

    fn fixed(&mut self, message: impl Into<String>) {
        self.note(Status::Fixed, message, None);
    }

    fn warning(&mut self, message: impl Into<String>, hint: impl Into<String>) {
        self.note(Status::Warning, message, Some(hint.into()));
    }

    fn problem(&mut self, message: impl Into<String>, hint: impl Into<String>) {
        self.note(Status::Problem, message, Some(hint.into()));
    }

    fn note(&mut self, status: Status, message: impl Into<String>, hint: Option<String>) {
        self.findings.push(Finding { check: self.name, status, message: message.into(), hint });
    }
}

/// Runs every check. Those that read the branch wait until it is readable.
pub fn examine(visit: &Visit) -> Result<Vec<Finding>> {
    let location = Location::find(visit.dir).ok_or_else(|| Zone::absent(visit.dir))?;
    let mut findings = Check::run("store", |check| store::check(check, &location, visit));
    let readable = findings.iter().all(|finding| finding.status != Status::Problem);
    if readable {
        findings.extend(Check::run("files", |check| working_copy::check(check, visit)));
        findings
            .extend(Check::run("index", |check| index::check(check, &Store::at(location.clone())?, visit)));
    }
    let mut installed = false;
    findings.extend(Check::run("hooks", |check| {
        installed = hooks::check(check, &location, visit)?;
        Ok(())
    }));
    if installed {
        findings.extend(Check::run("client", |check| client::check(check, visit)));
    }
    findings.extend(Check::run("path", |check| {
        hooks::check_path(check, visit, installed);
        Ok(())
    }));
    Ok(findings)
}

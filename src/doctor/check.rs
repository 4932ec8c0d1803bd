//! What a check is given, and what it finds.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::error;
use crate::format::Time;

pub const FIX: &str = "run `atwz doctor --fix`";

/// What the checks need from the outside.
pub struct Inspection<'a> {
    pub dir: &'a Path,
    pub now: Time,
    /// The value of `PATH`.
    pub search_path: &'a OsStr,

    /// Whether to mend what is safe to mend.
    pub fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Fixed,
    /// Worth knowing, though nothing is broken.
    Warning,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub status: Severity,
    pub message: String,
    pub hint: Option<String>,
}

/// The findings of one check.
pub struct Check {
    name: &'static str,
    findings: Vec<Finding>,
}

impl Check {
    /// Runs a check. One that fails has found a problem, and does not stop the others.
    pub fn run(name: &'static str, check: impl FnOnce(&mut Self) -> Result<()>) -> Vec<Finding> {
        let mut this = Self { name, findings: Vec::new() };
        if let Err(fault) = check(&mut this) {
            this.note(Severity::Problem, format!("{fault:#}"), error::hint(&fault).map(String::from));
        }
        this.findings
    }

    /// Says that all is well, unless something was found.
    pub fn otherwise_ok(&mut self, message: impl Into<String>) {
        if self.findings.is_empty() {
            self.note(Severity::Ok, message, None);
        }
    }

    pub fn fixed(&mut self, message: impl Into<String>) {
        self.note(Severity::Fixed, message, None);
    }

    pub fn warning(&mut self, message: impl Into<String>, hint: impl Into<String>) {
        self.note(Severity::Warning, message, Some(hint.into()));
    }

    pub fn problem(&mut self, message: impl Into<String>, hint: impl Into<String>) {
        self.note(Severity::Problem, message, Some(hint.into()));
    }

    pub fn note(&mut self, status: Severity, message: impl Into<String>, hint: Option<String>) {
        self.findings.push(Finding { check: self.name, status, message: message.into(), hint });
    }
}

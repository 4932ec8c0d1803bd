//! Checks of everything that atwz relies on, and the repairs that are safe.

mod check;
mod client;
mod code;
mod git;
mod hooks;
mod index;
mod record;
pub mod request;
mod store;
mod working_copy;

use anyhow::Result;

use self::check::Check;
pub use self::check::{Finding, Inspection, Severity};
use crate::store::{Location, Store};
use crate::zone::Zone;

/// Runs every check. Those that read the branch wait until it is readable.
pub fn examine(inspection: &Inspection) -> Result<Vec<Finding>> {
    let location = Location::find(inspection.dir).ok_or_else(|| Zone::absent(inspection.dir))?;
    let mut findings = Check::run("store", |check| store::check(check, &location, inspection));
    let readable = findings.iter().all(|finding| finding.status != Severity::Problem);
    if readable {
        findings.extend(Check::run("record", |check| record::check(check, inspection)));
        findings.extend(Check::run("code", |check| {
            code::check(check, &Store::at(location.clone())?, inspection)
        }));
        findings.extend(Check::run("files", |check| working_copy::check(check, inspection)));
        findings.extend(Check::run("index", |check| {
            index::check(check, &Store::at(location.clone())?, inspection)
        }));
    }
    findings.extend(Check::run("git", |check| {
        git::check(check);
        Ok(())
    }));
    let mut installed = Vec::new();
    findings.extend(Check::run("hooks", |check| {
        installed = hooks::check(check, &location, inspection)?;
        Ok(())
    }));
    for client in &installed {
        findings.extend(Check::run("client", |check| client::check(check, inspection, *client)));
    }
    findings.extend(Check::run("path", |check| {
        hooks::check_path(check, inspection, !installed.is_empty());
        Ok(())
    }));
    Ok(findings)
}

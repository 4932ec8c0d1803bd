//! Checks of everything that atwz relies on, and the repairs that are safe.

mod check;
mod client;
mod code;
mod hooks;
mod index;
mod record;
pub mod request;
mod store;
mod working_copy;

use anyhow::Result;

use self::check::Check;
pub use self::check::{Finding, Status, Visit};
use crate::store::{Location, Store};
use crate::zone::Zone;

/// Runs every check. Those that read the branch wait until it is readable.
pub fn examine(visit: &Visit) -> Result<Vec<Finding>> {
    let location = Location::find(visit.dir).ok_or_else(|| Zone::absent(visit.dir))?;
    let mut findings = Check::run("store", |check| store::check(check, &location, visit));
    let readable = findings.iter().all(|finding| finding.status != Status::Problem);
    if readable {
        findings.extend(Check::run("record", |check| record::check(check, visit)));
        findings.extend(Check::run("code", |check| code::check(check, &Store::at(location.clone())?, visit)));
        findings.extend(Check::run("files", |check| working_copy::check(check, visit)));
        findings
            .extend(Check::run("index", |check| index::check(check, &Store::at(location.clone())?, visit)));
    }
    let mut installed = Vec::new();
    findings.extend(Check::run("hooks", |check| {
        installed = hooks::check(check, &location, visit)?;
        Ok(())
    }));
    for client in &installed {
        findings.extend(Check::run("client", |check| client::check(check, visit, *client)));
    }
    findings.extend(Check::run("path", |check| {
        hooks::check_path(check, visit, !installed.is_empty());
        Ok(())
    }));
    Ok(findings)
}

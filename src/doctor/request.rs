//! Checking everything that atwz relies on.

use std::env;

use anyhow::Result;
use serde::Serialize;

use super::{Finding, Inspection, Severity};
use crate::caller::Caller;
use crate::doctor;

#[derive(Serialize)]
pub struct Health {
    pub healthy: bool,
    pub findings: Vec<Finding>,
}

pub fn doctor(caller: &Caller, fix: bool) -> Result<Health> {
    let search_path = &env::var_os("PATH").unwrap_or_default();
    let findings = doctor::examine(&Inspection { dir: caller.dir(), now: caller.now(), search_path, fix })?;
    Ok(Health { healthy: findings.iter().all(|finding| finding.status != Severity::Problem), findings })
}

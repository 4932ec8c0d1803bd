//! Tells a running client from a dead one.

use serde::{Deserialize, Serialize};

use crate::os::process::{is_alive, start_time};
use crate::os::{host_name, machine};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Process {
    pub host: String,
    pub pid: i32,
    /// Tells this process from a later one with the same number.
    started: Option<String>,
    /// A host's name changes with its network. These do not, where the system has them.
    machine: Option<String>,
    boot: Option<String>,
    /// The namespace in which `pid` means this process.
    space: Option<String>,
}

impl Process {
    pub fn here(pid: i32) -> Self {
        Self { started: start_time(pid), ..Self::recorded(pid, None) }
    }

    /// The process that had this number and start time here.
    pub fn recorded(pid: i32, started: Option<String>) -> Self {
        // Only on Linux does a client give the time as we read it.
        let started = started.filter(|_| cfg!(target_os = "linux"));
        Self {
            host: host_name(),
            pid,
            started,
            machine: machine::id(),
            boot: machine::boot(),
            space: machine::pid_namespace(),
        }
    }

    /// One that cannot be seen from here counts as running: on another machine, in another container,
    /// or outside the sandbox that we are in.
    pub fn is_running(&self) -> bool {
        let same_host = self.host == host_name();
        let same = |then: &Option<String>, now: fn() -> Option<String>| Some(*then.as_ref()? == now()?);
        match (same(&self.boot, machine::boot), same(&self.space, machine::pid_namespace)) {
            (Some(false), _) => !same_host && same(&self.machine, machine::id) != Some(true),
            (Some(true), Some(true)) => self.is_visible(),
            _ => !same_host || machine::is_sandboxed() || self.is_visible(),
        }
    }

    fn is_visible(&self) -> bool {
        is_alive(self.pid)
            && (self.started.is_none() && !cfg!(target_os = "linux") || start_time(self.pid) == self.started)
    }
}

impl PartialEq for Process {
    fn eq(&self, other: &Self) -> bool {
        let same_boot = self.boot.as_ref().zip(other.boot.as_ref()).map(|(one, other)| one == other);
        let same_start = self.started == other.started
            || (!cfg!(target_os = "linux") && self.started.is_some() != other.started.is_some());
        self.pid == other.pid && same_start && same_boot.unwrap_or(self.host == other.host)
    }
}

//! Tells a running client from a dead one.

use serde::{Deserialize, Serialize};

use crate::os::host_name;
use crate::os::process::{is_alive, start_time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub host: String,
    pub pid: i32,
    /// Tells this process from a later one with the same number. Only Linux reports it.
    started: Option<String>,
}

impl Process {
    pub fn here(pid: i32) -> Self {
        Self { host: host_name(), pid, started: start_time(pid) }
    }

    /// The process that had this number and start time on this host.
    pub fn recorded(pid: i32, started: Option<String>) -> Self {
        Self { host: host_name(), pid, started: started.filter(|_| cfg!(target_os = "linux")) }
    }

    /// A process on another host cannot be seen, and counts as running.
    pub fn is_running(&self) -> bool {
        if self.host != host_name() {
            return true;
        }
        is_alive(self.pid) && start_time(self.pid) == self.started
    }
}

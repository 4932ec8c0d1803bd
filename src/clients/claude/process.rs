//! Tells a running Claude Code process from a dead one.

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub host: String,
    pub pid: i32,
    /// Tells this process from a later one with the same number. Only Linux reports it.
    started: Option<String>,
}

impl Process {
    pub fn here(pid: i32) -> Self {
        Self { host: host(), pid, started: status(pid).map(|(_, started)| started) }
    }

    /// The process that had this number and start time on this host.
    pub fn recorded(pid: i32, started: Option<String>) -> Self {
        Self { host: host(), pid, started: started.filter(|_| cfg!(target_os = "linux")) }
    }

    /// A process on another host cannot be seen, and counts as running.
    pub fn is_running(&self) -> bool {
        if self.host != host() {
            return true;
        }
        if cfg!(target_os = "linux") {
            return status(self.pid)
                .is_some_and(|(zombie, started)| !zombie && Some(started) == self.started);
        }
        Pid::from_raw(self.pid.max(0)).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
    }
}

fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Whether the process is a zombie, and its start time: fields 3 and 22 in proc_pid_stat(5).
fn status(pid: i32) -> Option<(bool, String)> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some((fields.next()? == "Z", fields.nth(18)?.to_owned()))
}

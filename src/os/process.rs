//! Starting processes, and telling which ones run.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io, iter};

pub use super::platform::{detach, exec, give_way, is_alive, start_time};

/// Starts a command that nobody waits for, to be ended after `limit`.
///
/// It holds none of this process's streams, since an agent client waits for a hook's to close.
pub fn spawn_detached(command: &mut Command, stderr: Stdio, limit: Option<Duration>) -> io::Result<()> {
    detach(command, limit);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr).spawn().map(drop)
}

/// This process's parent, then its parent, and so on, each with its arguments. Only Linux reports them.
pub fn ancestors() -> impl Iterator<Item = (i32, Vec<String>)> {
    let parent = |process: &str| -> Option<i32> {
        let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
        String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
    };
    iter::successors(parent("self"), move |pid| parent(&pid.to_string())).map_while(|pid| {
        let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        Some((pid, String::from_utf8_lossy(&line).split_terminator('\0').map(String::from).collect()))
    })
}

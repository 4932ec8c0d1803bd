//! Starting processes, and telling which ones run.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

pub use super::platform::{detach, exec, give_way, is_alive, start_time};

/// Starts a command that nobody waits for, to be ended after `limit`.
///
/// It holds none of this process's streams, since an agent client waits for a hook's to close.
pub fn spawn_detached(command: &mut Command, stderr: Stdio, limit: Option<Duration>) -> io::Result<()> {
    detach(command, limit);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr).spawn().map(drop)
}

//! Starting processes, and telling which ones run.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, io, iter, thread};

pub use super::platform::{
    OPENER, detach, end_group, exec, give_way, is_alive, run_in_front, shell, start_time,
};
use super::platform::{PROGRAM_SUFFIXES, is_program};

/// How often a long wait asks [`should_stop`].
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

static STOP: OnceLock<Box<dyn Fn() -> bool + Send + Sync>> = OnceLock::new();

/// Has this process give up what it is waiting for whenever `condition` holds. It is for background workers.
pub fn stop_when(condition: impl Fn() -> bool + Send + Sync + 'static) {
    let _ = STOP.set(Box::new(condition));
}

pub fn should_stop() -> bool {
    STOP.get().is_some_and(|condition| condition())
}

/// Starts a command that nobody waits for.
///
/// It holds none of this process's streams, since an agent client waits for a hook's to close.
pub fn spawn_detached(command: &mut Command) -> io::Result<()> {
    detach(command);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    // Where this process lives on, as the MCP server does, the child would otherwise stay a zombie.
    let _ = thread::Builder::new().stack_size(64 << 10).spawn(move || child.wait());
    Ok(())
}

/// The file that a program's name leads to, given the value of `PATH`.
pub fn find(name: &str, path: &OsStr) -> Option<PathBuf> {
    let files =
        |folder: PathBuf| PROGRAM_SUFFIXES.iter().map(move |suffix| folder.join(format!("{name}{suffix}")));
    env::split_paths(path).flat_map(files).find(|file| is_program(file))
}

/// A command for a program on `PATH`, even one that npm has put there as a script.
pub fn program(name: &str) -> Command {
    let found = env::var_os("PATH").filter(|_| cfg!(windows)).and_then(|path| find(name, &path));
    Command::new(found.unwrap_or(name.into()))
}

/// This process's parent, then its parent, and so on, each with its arguments.
pub fn ancestors() -> impl Iterator<Item = (i32, Vec<String>)> {
    let own = (std::process::id().cast_signed(), Vec::new());
    iter::successors(Some(own), |(pid, _)| parent_of(*pid)).skip(1)
}

#[cfg(target_os = "linux")]
fn parent_of(pid: i32) -> Option<(i32, Vec<String>)> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let parent =
        String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
    let line = std::fs::read(format!("/proc/{parent}/cmdline")).ok()?;
    Some((parent, String::from_utf8_lossy(&line).split_terminator('\0').map(String::from).collect()))
}

#[cfg(not(target_os = "linux"))]
fn parent_of(pid: i32) -> Option<(i32, Vec<String>)> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let mut system = System::new().ok()?;
    let mut look_up = |pid: Pid| {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        let process = system.process(pid)?;
        let arguments: Vec<String> =
            process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect();
        Some((process.parent(), arguments))
    };
    let parent = look_up(Pid::from_u32(pid.cast_unsigned()))?.0?;
    Some((parent.as_u32().cast_signed(), look_up(parent)?.1))
}

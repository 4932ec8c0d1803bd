//! Running atwz under strace: to list what it does to the disk, or to make one of those steps fail.

use std::collections::HashMap;
use std::fs;
use std::process::Output;

use crate::sandbox::{BINARY, Sandbox, feed, stdout};

/// The calls that change the disk. A `?` marks one that some architectures lack.
const CALLS: &str = "write,writev,pwrite64,ftruncate,openat,?open,?rename,renameat,renameat2,?link,linkat,\
                     ?unlink,unlinkat,?mkdir,mkdirat,?rmdir,fsync,fdatasync,syncfs,?sync_file_range";

/// One system call of a trace.
#[derive(Debug)]
pub struct Step {
    pub call: String,
    /// Its number among the calls of that name, from 1.
    pub nth: usize,
    /// The line that strace printed, with each descriptor's path in angle brackets.
    pub line: String,
}

/// Whether strace is installed and may trace.
pub fn is_available() -> bool {
    let traced = std::process::Command::new("strace").args(["-o", "/dev/null", "true"]).output();
    traced.is_ok_and(|output| output.status.success())
}

/// How atwz may sync a batch of files.
#[derive(Clone, Copy, PartialEq)]
pub enum Syncs {
    /// In threads, as it normally does. Only successful calls are traced, in the order they ended.
    Together,
    /// As it does when it can start no thread. strace numbers calls per thread, so only thus can
    /// one sync be singled out.
    InTurn,
    /// In threads that are not traced, for a command that cannot do without threads.
    Unseen,
}

/// Runs a command to its end, and returns its steps.
pub fn steps(project: &Sandbox, line: &str, input: &str, syncs: Syncs) -> Vec<Step> {
    let log = project.dir.with_extension("trace");
    let options = ["-y", "-s256", "-e", &format!("trace={CALLS}"), "-o", log.to_str().unwrap()];
    stdout(line, run(project, &options, line, input, syncs));
    let mut counts: HashMap<String, usize> = HashMap::new();
    let mut steps = Vec::new();
    for line in fs::read_to_string(log).unwrap().lines() {
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let Some((call, _)) = line.split_once('(').filter(|(call, _)| !call.contains(' ')) else { continue };
        let nth = counts.entry(call.to_owned()).or_default();
        *nth += 1;
        if !call.starts_with("open") || line.contains("O_CREAT") || line.contains("O_WRONLY") {
            steps.push(Step { call: call.to_owned(), nth: *nth, line: line.to_owned() });
        }
    }
    steps
}

/// Runs a command with `fault`, in strace's words, in place of one step.
pub fn inject(project: &Sandbox, line: &str, input: &str, syncs: Syncs, step: &Step, fault: &str) -> Output {
    let injection = format!("inject={}:{fault}:when={}", step.call, step.nth);
    let options = ["-o", "/dev/null", "-e", &format!("trace={}", step.call), "-e", &injection];
    run(project, &options, line, input, syncs)
}

pub fn run(project: &Sandbox, options: &[&str], line: &str, input: &str, syncs: Syncs) -> Output {
    let mut strace = project.command("strace");
    match syncs {
        Syncs::Together => strace.args(["-f", "-z", "-b", "execve"]),
        Syncs::Unseen => &mut strace,
        // No stack of this size can be mapped.
        Syncs::InTurn => strace.env("RUST_MIN_STACK", (1u64 << 60).to_string()),
    };
    feed(strace.args(options).arg(BINARY).args(shlex::split(line).unwrap()), input)
}

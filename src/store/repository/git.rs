//! The one place that runs the `git` program.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::Repository;
use crate::error::refuse;
use crate::os::process;
use crate::store::oid::Oid;

/// A git hook or a wrapper sets these for its own repository and index, which need not be ours.
const INHERITED: [&str; 8] = [
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

/// git syncs neither loose objects nor refs unless told to, and starts `gc` on its own.
const SETTINGS: [&str; 3] =
    ["core.fsync=committed,derived-metadata,reference", "gc.auto=0", "maintenance.auto=false"];

/// Keeps git from running any program that the user has hooked into it.
pub const NO_HOOKS: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="];

/// The first release of git that knows `core.fsync`.
const HAS_CORE_FSYNC: (u32, u32) = (2, 36);

/// A git command, not yet run.
pub struct Git {
    command: Command,
    name: String,
    input: Vec<u8>,
    patience: Option<Duration>,
}

impl Repository {
    /// `git ARGS`, run from the top of the current worktree.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        let repository = [OsStr::new("--git-dir"), self.location.git_dir().as_os_str()];
        let git = Git::new(self.location.worktree(), &repository, args);
        // The user's hooks and settings are for their own repositories.
        if self.location.is_bare() { git.env("GIT_CONFIG_GLOBAL", "/dev/null") } else { git }
    }

    /// Runs a `rev-parse --quiet --verify`, which exits with 1 when there is no such thing.
    pub fn rev_parse(&self, git: Git) -> Result<Option<Oid>> {
        let output = git.output()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().parse()?)),
            Some(1) => Ok(None),
            _ => Err(failure("rev-parse", &output)),
        }
    }
}

/// Runs `git ARGS` in any folder, as its user would, and returns the output.
pub fn plain_git(dir: &Path, args: &[String], env: &[(&str, String)]) -> Result<String> {
    env.iter().fold(Git::new(dir, &[], args), |git, (variable, value)| git.env(variable, value)).run()
}

impl Git {
    pub fn new(dir: &Path, options: &[&OsStr], args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.env("GIT_NO_REPLACE_OBJECTS", "1").args(options);
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        let args: Vec<_> = args.into_iter().collect();
        let name = (args.iter().map(|word| word.as_ref().to_string_lossy()))
            .find(|word| !word.starts_with('-') && !word.contains('='))
            .unwrap_or_default()
            .into_owned();
        // Later releases print a warning at this setting.
        if name == "fetch" && git_release().is_some_and(|release| release < HAS_CORE_FSYNC) {
            command.args(["-c", "core.fsyncObjectFiles=true"]);
        }
        command.args(args);
        Self { command, name, input: Vec::new(), patience: None }
    }

    pub fn env(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(variable, value);
        self
    }

    /// Lets git's progress and complaints through to a person who is watching.
    pub fn show_progress(mut self) -> Self {
        self.command.stderr(Stdio::inherit());
        self
    }

    /// Makes a login fail where it would wait for someone to type.
    /// After `patience`, or once this process [is to stop](process::should_stop), git is ended with all that it has started.
    pub fn without_terminal(mut self, patience: Option<Duration>) -> Self {
        self.patience = patience;
        // ssh asks through /dev/tty whatever its input is, and only a new session has none.
        process::detach(&mut self.command);
        self.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never")
    }

    /// What the command reads on standard input. By default, nothing.
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// Sends standard output to a file, from where that stands.
    pub fn output_to(mut self, file: std::fs::File) -> Self {
        self.command.stdout(file);
        self
    }

    /// Standard output, or an error that quotes git.
    pub fn run(self) -> Result<String> {
        let name = self.name.clone();
        let output = self.output()?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(failure(&name, &output)),
        }
    }

    /// The exit status and both streams, for callers that tell one failure from another.
    pub fn output(mut self) -> Result<Output> {
        let mut child = self.command.spawn().map_err(|error| {
            refuse(format!("cannot run `git {}`: {error}", self.name), "install git, and put it on PATH")
        })?;
        let stdin = child.stdin.take();
        // git may fill its output before it has read all its input. If it stops reading, its status says why.
        thread::scope(|scope| {
            if let Some(mut stdin) = stdin.filter(|_| !self.input.is_empty()) {
                thread::Builder::new().spawn_scoped(scope, move || stdin.write_all(&self.input))?;
            }
            let (done, ended) = mpsc::channel::<()>();
            let id = child.id();
            let watch = move |patience| {
                let began = Instant::now();
                loop {
                    let seconds = began.elapsed().as_secs();
                    let why = if process::should_stop() {
                        format!("stopped after {seconds} seconds, to let another atwz command through")
                    } else if began.elapsed() >= patience {
                        format!("no answer in {seconds} seconds")
                    } else if ended.recv_timeout(process::POLL_INTERVAL)
                        == Err(mpsc::RecvTimeoutError::Timeout)
                    {
                        continue;
                    } else {
                        return None;
                    };
                    process::end_group(id);
                    return Some(why);
                }
            };
            let watcher = self
                .patience
                .map(|patience| thread::Builder::new().spawn_scoped(scope, move || watch(patience)))
                .transpose()?;
            let mut output = child.wait_with_output()?;
            drop(done);
            if let Some(why) = watcher.and_then(|watcher| watcher.join().ok()?) {
                output.stderr.extend(format!("{why}\n").bytes());
            }
            Ok(output)
        })
    }
}

/// The first two numbers of the installed git's version.
pub fn git_release() -> Option<(u32, u32)> {
    let said = Command::new("git").arg("version").stdin(Stdio::null()).output().ok()?.stdout;
    let mut numbers =
        str::from_utf8(&said).ok()?.split([' ', '.', '\n']).filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next()?))
}

fn failure(name: &str, output: &Output) -> anyhow::Error {
    match String::from_utf8_lossy(&output.stderr).trim() {
        "" => anyhow!("`git {name}` failed ({})", output.status),
        said => anyhow!("`git {name}` failed: {said}"),
    }
}

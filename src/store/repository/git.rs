//! The one place that runs the `git` program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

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

/// How every fetch starts.
pub const FETCH: [&str; 4] = ["fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"];

/// The first release of git that knows `core.fsync`.
const HAS_CORE_FSYNC: (u32, u32) = (2, 36);

/// A git command, not yet run.
pub struct Git {
    command: Command,
    /// The subcommand and its arguments. They are added last, so that options can still go before them.
    words: Vec<OsString>,
    input: Vec<u8>,
    patience: Option<Duration>,
}

impl Repository {
    /// `git ARGS`, run from the top of the current worktree.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        let git = Git::new(self.location.worktree(), args).in_repository(self.location.git_dir());
        // The user's hooks and settings are for their own repositories.
        if self.location.is_bare() { git.env("GIT_CONFIG_GLOBAL", "/dev/null") } else { git }
    }
}

/// Runs `git ARGS` in any folder, as its user would, and returns the output.
pub fn plain_git(dir: &Path, args: &[String], env: &[(&str, String)]) -> Result<String> {
    env.iter().fold(Git::new(dir, args), |git, (variable, value)| git.env(variable, value)).run()
}

impl Git {
    pub fn new(dir: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.env("GIT_NO_REPLACE_OBJECTS", "1");
        let words = args.into_iter().map(|word| word.as_ref().to_owned()).collect();
        Self { command, words, input: Vec::new(), patience: None }.settings(SETTINGS)
    }

    pub fn in_repository(mut self, git_dir: &Path) -> Self {
        self.command.arg("--git-dir").arg(git_dir);
        self
    }

    /// Sets `KEY=VALUE` pairs of git's configuration, for this command alone.
    pub fn settings(mut self, settings: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        for setting in settings {
            self.command.arg("-c").arg(setting);
        }
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(args.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    /// Keeps git from running any program that the user of `repository` has hooked into it.
    pub fn without_hooks(mut self, repository: &Repository) -> Self {
        // From git 2.54 a hook can also be a section of the configuration, which has its own switch.
        let config = repository.repo.config_snapshot();
        let sections = config.plumbing().sections_by_name("hook").into_iter().flatten();
        for name in sections.filter_map(|section| Some(section.header().subsection_name()?.to_string())) {
            // Unlike `-c`, this option takes a name that has a `=` in it.
            self.command
                .arg(format!("--config-env=hook.{name}.enabled=ATWZ_FALSE"))
                .env("ATWZ_FALSE", "false");
        }
        self.settings(["core.hooksPath=/dev/null", "core.fsmonitor="])
    }

    /// For a fetch. Early releases of git sync what it brings only under a setting that later ones warn of.
    pub fn syncing_objects(self) -> Self {
        let is_early = git_release().is_some_and(|release| release < HAS_CORE_FSYNC);
        self.settings(is_early.then_some("core.fsyncObjectFiles=true"))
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
        let name = self.name();
        stdout(&name, &self.output()?)
    }

    /// Runs a `rev-parse --quiet --verify`, which exits with 1 when there is no such thing.
    pub fn object_id(self) -> Result<Option<Oid>> {
        match self.output()? {
            output if output.status.code() == Some(1) => Ok(None),
            output => stdout("rev-parse", &output)?.trim().parse().map(Some),
        }
    }

    fn name(&self) -> String {
        let mut words = self.words.iter().map(|word| word.to_string_lossy());
        words.find(|word| !word.starts_with('-')).unwrap_or_default().into_owned()
    }

    /// The exit status and both streams, for callers that tell one failure from another.
    pub fn output(mut self) -> Result<Output> {
        let mut child = self.command.args(&self.words).spawn().map_err(|error| {
            refuse(format!("cannot run `git {}`: {error}", self.name()), "install git, and put it on PATH")
        })?;
        let (stdin, id) = (child.stdin.take(), child.id());
        thread::scope(|scope| {
            // git may fill its output before it has read all its input. If it stops reading, its status says why.
            if let Some(mut stdin) = stdin
                && !self.input.is_empty()
            {
                thread::Builder::new().spawn_scoped(scope, move || stdin.write_all(&self.input))?;
            }
            let Some(patience) = self.patience else { return Ok(child.wait_with_output()?) };
            let (running, ended) = mpsc::channel();
            let watcher = thread::Builder::new().spawn_scoped(scope, move || watch(id, patience, &ended))?;
            let mut output = child.wait_with_output()?;
            drop(running);
            if let Ok(Some(why)) = watcher.join() {
                output.stderr.extend(format!("{why}\n").bytes());
            }
            Ok(output)
        })
    }
}

/// Waits until the sender of `ended` is dropped. If git has to be ended before that, it returns why.
fn watch(process_id: u32, patience: Duration, ended: &mpsc::Receiver<()>) -> Option<String> {
    let began = Instant::now();
    while !process::should_stop() && began.elapsed() < patience {
        if ended.recv_timeout(process::POLL_INTERVAL) != Err(mpsc::RecvTimeoutError::Timeout) {
            return None;
        }
    }
    process::end_group(process_id);
    let seconds = began.elapsed().as_secs();
    Some(if began.elapsed() < patience {
        format!("stopped after {seconds} seconds, to let another atwz command through")
    } else {
        format!("no answer in {seconds} seconds")
    })
}

/// The first two numbers of the installed git's version.
pub fn git_release() -> Option<(u32, u32)> {
    static RELEASE: OnceLock<Option<(u32, u32)>> = OnceLock::new();
    *RELEASE.get_or_init(|| {
        let said = Command::new("git").arg("version").stdin(Stdio::null()).output().ok()?.stdout;
        let mut numbers =
            str::from_utf8(&said).ok()?.split([' ', '.', '\n']).filter_map(|word| word.parse().ok());
        Some((numbers.next()?, numbers.next()?))
    })
}

fn stdout(name: &str, output: &Output) -> Result<String> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    match String::from_utf8_lossy(&output.stderr).trim() {
        "" => bail!("`git {name}` failed ({})", output.status),
        said => bail!("`git {name}` failed: {said}"),
    }
}

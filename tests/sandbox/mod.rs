//! A sealed temporary project in which tests run the real binary and real git.

#![allow(dead_code, reason = "each test program uses its own part of this module")]

pub mod claude;
pub mod transcript;

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::rc::Rc;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const ZONE: &str = "_agent_team_work_zone";
pub const PASSPHRASE: &str = "six words that nobody would guess";
pub const BINARY: &str = env!("CARGO_BIN_EXE_atwz");

/// A folder with its own clock. Those made from it share its temporary home.
#[derive(Clone)]
pub struct Sandbox {
    temp: Rc<TempDir>,
    pub dir: PathBuf,
    now: RefCell<String>,
    /// What its commands find in `ATWZ_PASSPHRASE`.
    pub passphrase: Option<&'static str>,
}

impl Sandbox {
    /// An empty folder outside any git repository.
    pub fn folder() -> Self {
        let temp = Rc::new(TempDir::new().unwrap());
        let now = RefCell::new("2027-02-03T09:00:00Z".into());
        let sandbox = Self { dir: PathBuf::new(), temp, now, passphrase: None };
        let config = "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n";
        fs::create_dir(sandbox.home()).unwrap();
        fs::write(sandbox.home().join(".gitconfig"), config).unwrap();
        sandbox.beside("project")
    }

    /// A git repository with one commit, and no zone.
    pub fn repository() -> Self {
        let sandbox = Self::folder();
        sandbox.git("init -q --template=");
        sandbox.write("src/main.rs", "fn main() {}\n");
        sandbox.git("add .");
        sandbox.git("commit -qm Start");
        sandbox
    }

    /// A repository with an empty zone.
    pub fn new() -> Self {
        let sandbox = Self::repository();
        sandbox.ok("init");
        sandbox
    }

    /// A zone with the lead `shop`, its teammates `shop-api` and `shop-ui`, and the solo `billing`.
    pub fn with_team() -> Self {
        let sandbox = Self::new();
        sandbox.ok("onboard shop --team --role 'Runs the storefront'");
        sandbox.ok("team add shop shop-api --role 'Builds the API' --model sonnet");
        sandbox.ok("team add shop shop-ui --role 'Builds the pages' --model haiku");
        sandbox.ok("onboard billing --role 'Sends the invoices'");
        sandbox
    }

    /// Another folder next to this one, made if need be.
    pub fn beside(&self, name: &str) -> Self {
        let dir = self.temp.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&dir).unwrap();
        Self { dir, ..self.clone() }
    }

    pub fn home(&self) -> PathBuf {
        self.temp.path().join("home")
    }

    /// Returns once no worker is packing or indexing here or in a folder beside this one. A turn starts
    /// one, so call this before reading, copying or removing what is in `.git/atwz`.
    pub fn wait_for_upkeep(&self) {
        let around = self.dir.parent().unwrap();
        let is_at_it = |process: PathBuf| {
            let line = fs::read_to_string(process.join("cmdline")).unwrap_or_default();
            ["packing", "index", "recall"].iter().any(|job| line.contains(&format!("\0background\0{job}")))
                && fs::read_link(process.join("cwd")).is_ok_and(|dir| dir.starts_with(around))
        };
        while fs::read_dir("/proc").into_iter().flatten().flatten().any(|entry| is_at_it(entry.path())) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }

    /// Sets the clock, in RFC 3339, for the commands that follow.
    pub fn at(&self, now: &str) -> &Self {
        self.now.replace(now.into());
        self
    }

    /// Any program, in this folder and the sealed environment, with `atwz` on its PATH.
    pub fn command(&self, program: &str) -> Command {
        // No test may reach a Claude Code that the developer has installed.
        let inherited = env::var_os("PATH").unwrap();
        let folders = env::split_paths(&inherited).filter(|folder| !folder.join("claude").exists());
        let path =
            env::join_paths([Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(folders))
                .unwrap();
        let now = self.now.borrow();
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().stdin(Stdio::null());
        command.env("PATH", path).env("HOME", self.home()).env("TZ", "UTC").env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.passphrase.map(|passphrase| ("ATWZ_PASSPHRASE", passphrase)));
        command.env("ATWZ_NOW", &*now).env("GIT_AUTHOR_DATE", &*now).env("GIT_COMMITTER_DATE", &*now);
        command
    }

    /// `atwz` with arguments split as a shell would, ready for more.
    pub fn atwz(&self, line: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn run(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        feed(&mut self.atwz(line), input)
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.ok_with(line, "")
    }

    #[track_caller]
    pub fn ok_with(&self, line: &str, input: impl AsRef<[u8]>) -> String {
        stdout(line, self.run(line, input))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.json_with(line, "")
    }

    #[track_caller]
    pub fn json_with(&self, line: &str, input: impl AsRef<[u8]>) -> Value {
        serde_json::from_str(&self.ok_with(&format!("--json {line}"), input)).unwrap()
    }

    /// Standard error of a command that must succeed.
    #[track_caller]
    pub fn notes(&self, line: &str, input: impl AsRef<[u8]>) -> String {
        let output = self.run(line, input);
        let notes = String::from_utf8_lossy(&output.stderr).into_owned();
        stdout(line, output);
        notes
    }

    /// Standard error of a command that must exit 1 and leave the branch where it was.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        self.fails_with(line, "")
    }

    #[track_caller]
    pub fn fails_with(&self, line: &str, input: impl AsRef<[u8]>) -> String {
        let before = self.tip();
        let output = self.run(line, input);
        let error = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(1), "atwz {line}\n{error}");
        assert_eq!(self.tip(), before, "atwz {line} failed, and still moved the branch");
        error
    }

    #[track_caller]
    pub fn checkpoint(&self, agent: &str, text: &str) -> String {
        self.ok_with(&format!("checkpoint --as {agent}"), text)
    }

    /// Standard output of a git command that must succeed, without its last newline.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let output = self.command("git").args(shlex::split(line).unwrap()).output().unwrap();
        stdout(line, output).trim_end_matches('\n').to_owned()
    }

    /// The branch's commit, or nothing.
    pub fn tip(&self) -> String {
        let output =
            self.command("git").args(["rev-parse", "-q", "--verify", "refs/heads/atwz"]).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// A file on the branch, as git reads it.
    #[track_caller]
    pub fn stored(&self, path: &str) -> String {
        stdout(path, self.command("git").args(["show", &format!("atwz:{path}")]).output().unwrap())
    }

    /// The branch's files.
    pub fn stored_paths(&self) -> Vec<String> {
        self.git("ls-tree -r -z --name-only atwz").split_terminator('\0').map(String::from).collect()
    }

    /// A git command in the private record.
    #[track_caller]
    pub fn record_git(&self, line: &str) -> String {
        self.git(&format!("--git-dir '{}' {line}", self.record_dir().display()))
    }

    pub fn record_dir(&self) -> PathBuf {
        self.dir.join(self.git("rev-parse --git-common-dir")).join("atwz/record.git")
    }

    /// The record's files, as git reads them.
    pub fn recorded_paths(&self) -> Vec<String> {
        if self.record_tip().is_empty() {
            return Vec::new();
        }
        self.record_git("ls-tree -r -z --name-only HEAD").split_terminator('\0').map(String::from).collect()
    }

    /// The record's commit, or nothing.
    pub fn record_tip(&self) -> String {
        let mut git = self.command("git");
        let output =
            git.arg("--git-dir").arg(self.record_dir()).args(["rev-parse", "-q", "--verify", "HEAD"]);
        String::from_utf8(output.output().unwrap().stdout).unwrap().trim().to_owned()
    }

    /// Every page of the record's journals, as git reads them.
    pub fn recorded(&self) -> String {
        let pages = self.recorded_paths().into_iter().filter(|path| path.contains("/journal/"));
        pages.map(|page| self.record_git(&format!("show HEAD:{page}")) + "\n").collect()
    }

    /// The text of every file that `atwz show` finds at or below a path.
    pub fn shown_below(&self, path: &str) -> String {
        let shown: Value =
            serde_json::from_slice(&self.run(&format!("--json show {path}"), "").stdout).unwrap_or_default();
        let mut names =
            Vec::from_iter(shown["entries"].as_array().into_iter().flatten().filter_map(Value::as_str));
        names.sort();
        let below =
            names.iter().map(|name| self.shown_below(&format!("{path}/{}", name.trim_end_matches('/'))));
        shown["text"].as_str().map_or_else(|| below.collect(), str::to_owned)
    }

    /// Changes one file on the branch with plain git, as a person or a later release might.
    pub fn commit_with_git(&self, path: &str, content: impl AsRef<[u8]>) {
        let worktree = self.beside("plain-git");
        self.git(&format!("worktree add -q {} atwz", worktree.dir.display()));
        worktree.write(path, content);
        worktree.git("add -A");
        worktree.git("commit -qm 'By hand'");
        self.git(&format!("worktree remove {}", worktree.dir.display()));
    }

    /// Writes a file of the project.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes a file of the project that can be run.
    #[cfg(unix)]
    pub fn write_program(&self, path: &str, content: impl AsRef<[u8]>) {
        use std::os::unix::fs::PermissionsExt;

        self.write(path, content);
        fs::set_permissions(self.dir.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn zone_path(&self, path: &str) -> PathBuf {
        self.dir.join(ZONE).join(path)
    }

    /// Writes a file of the working copy, as an editor would.
    pub fn edit(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(&format!("{ZONE}/{path}"), content);
    }

    /// A file of the working copy.
    #[track_caller]
    pub fn working(&self, path: &str) -> String {
        fs::read_to_string(self.zone_path(path)).unwrap()
    }
}

/// Runs a command with this on its standard input.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command may refuse before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

#[track_caller]
pub fn stdout(what: &str, output: Output) -> String {
    assert!(
        output.status.success(),
        "{what}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Asserts that `text` holds each of `parts`, in this order.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("expected {part:?}, in order, in:\n{text}")
        };
        rest = after;
    }
}

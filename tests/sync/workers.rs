//! Machines that work in the background, and the code that they work on.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::machines::bare;
use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox};

/// A laptop with a team, the remote that has its code, and a clone from before there was a zone.
pub fn project() -> (Sandbox, Sandbox, Sandbox) {
    let mut laptop = Sandbox::with_team();
    laptop.passphrase = Some(PASSPHRASE);
    laptop.write(".gitignore", "*.log\n");
    laptop.write("README.md", "A shop\n");
    laptop.git("add .");
    laptop.git("commit -qm Describe");
    let remote = bare(&laptop, "remote.git");
    laptop.git(&format!("remote add origin {}", remote.dir.display()));
    laptop.git("push -q origin main");
    laptop.git("config atwz.syncSeconds 0.05");
    let older = laptop.beside("older");
    older.git("clone -q --template= ../remote.git .");
    (laptop, older, remote)
}

pub fn sync_by_itself(machine: &Sandbox) {
    machine.ok("push origin");
    machine.ok("sync --auto on");
    rest(machine);
}

#[track_caller]
pub fn wait_until(what: &str, done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(90), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits until nothing is due for the job, and no worker is at it.
#[track_caller]
pub fn finish(machine: &Sandbox, job: &str) {
    let state = machine.dir.join(".git/atwz");
    let is_due = || ["", ".taken"].iter().any(|stage| state.join(format!("due/{job}{stage}")).exists());
    let is_free = |lock: File| lock.try_lock().is_ok() && lock.unlock().is_ok();
    wait_until(job, || {
        !is_due() && File::open(state.join(format!("workers/{job}.lock"))).map_or(true, is_free)
    });
}

#[track_caller]
pub fn rest(machine: &Sandbox) {
    finish(machine, "snapshots");
    finish(machine, "sending");
}

/// Writes a file with the client's tool.
pub fn edit(client: &Client<'_>, machine: &Sandbox, path: &str, content: &str) {
    let (id, input) = (
        format!("toolu_{}", fastrand::u32(..)),
        json!({ "file_path": machine.dir.join(path), "content": content }),
    );
    let call = json!([{ "type": "tool_use", "id": id, "name": "Write", "input": input }]);
    let record = json!({ "type": "assistant", "cwd": machine.dir, "message": { "role": "assistant", "content": call } });
    client.append(&format!("{record}\n"));
    machine.write(path, content);
    client.finish(&id, false);
}

/// Plays a turn, and returns what the user is told at its end.
pub fn turn(client: &Client<'_>, answer: &str) -> String {
    client.user("Go on");
    client.end_turn(answer)["systemMessage"].as_str().unwrap_or_default().into()
}

/// The latest snapshot whose place has this in its name.
#[track_caller]
pub fn latest(machine: &Sandbox, place: &str) -> Value {
    let all = machine.json("code list");
    let is_it = |it: &&Value| it["latest"] == true && it["place"].as_str().unwrap().contains(place);
    all.as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("no {place} in {all:#}")).clone()
}

/// A worktree's branch, commit and index, and the mode and bytes of each file that is not ignored.
pub fn code_of(machine: &Sandbox) -> Vec<String> {
    let mut code = vec![machine.git("--no-optional-locks status --porcelain=v2 --branch -uall --no-renames")];
    code[0] = code[0]
        .lines()
        .filter(|line| !line.starts_with("# branch.upstream") && !line.starts_with("# branch.ab"))
        .collect::<Vec<_>>()
        .join("\n");
    for name in machine.git("ls-files -z --cached --others --exclude-standard").split_terminator('\0') {
        let path = machine.dir.join(name);
        let is_executable =
            path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o100 != 0);
        let content = fs::read(&path).ok().map(|bytes| bytes.escape_ascii().to_string());
        code.push(format!("{name} {is_executable} {:?} {content:?}", fs::read_link(&path).ok()));
    }
    code
}

/// Each branch but the zone's with its commit, and each entry of the stash.
pub fn branches_and_stash(machine: &Sandbox) -> Vec<String> {
    let branches = machine.git("for-each-ref '--format=%(refname:short) %(objectname)' refs/heads");
    let stash = machine.git("stash list '--format=%H %gs'");
    branches
        .lines()
        .filter(|line| !line.starts_with("atwz "))
        .chain(stash.lines())
        .map(String::from)
        .collect()
}

/// A new clone of `remote.git`.
pub fn new_clone(other: &Sandbox, name: &str) -> Sandbox {
    let clone = other.beside(name);
    clone.git("clone -q --template= --no-local ../remote.git .");
    clone
}

/// A copy of a folder, as a backup makes one.
pub fn copy(machine: &Sandbox, name: &str) -> Sandbox {
    let copy = machine.beside(name);
    machine.wait_for_upkeep();
    crate::sandbox::stdout("cp", machine.command("cp").args(["-a", "."]).arg(&copy.dir).output().unwrap());
    copy
}

pub fn snapshots(machine: &Sandbox) -> Vec<Value> {
    machine.json("code list").as_array().unwrap().clone()
}

/// The patches of all the snapshots that a clone has, or can fetch.
pub fn restorable(machine: &Sandbox) -> String {
    snapshots(machine).iter().map(|it| machine.ok(&format!("code diff --private {}", it["id"]))).collect()
}

/// Every object of a repository, whether or not a ref leads to it.
pub fn objects(machine: &Sandbox, git_dir: &str) -> String {
    machine.git(&format!("--git-dir {git_dir} cat-file --batch-all-objects --batch"))
}

/// Bytes that do not compress.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Makes a hook wait for as long as the file `gate` is in the home folder. It leaves `reached` there.
pub fn hold_up(machine: &Sandbox, hook: &str) {
    fs::write(machine.home().join("gate"), "").unwrap();
    let wait = "for _ in $(seq 900); do [ -e ~/gate ] || exit 0; sleep 0.1; done";
    crate::sync::machines::script(machine, hook, &format!("echo $$ >>~/reached; {wait}"));
}

/// Makes a remote decline each push that has a ref which is no branch.
pub fn take_only_branches(remote: &Sandbox) {
    crate::sync::machines::script(remote, "hooks/pre-receive", "! grep -qv ' refs/heads/'");
}

/// Takes a remote away for as long as `meanwhile` runs.
pub fn while_down(remote: &Sandbox, meanwhile: impl FnOnce()) {
    let away = remote.dir.with_extension("away");
    fs::rename(&remote.dir, &away).unwrap();
    meanwhile();
    fs::rename(away, &remote.dir).unwrap();
}

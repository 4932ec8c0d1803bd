//! The machines and remotes that these tests share.

use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox};

/// A laptop and a server that have the same team, and the remote between them.
pub fn pair() -> (Sandbox, Sandbox, Sandbox) {
    let laptop = Sandbox::with_team();
    laptop.checkpoint("billing", "## Goal\nSend invoices\n## Next\nRead the ledger\n");
    let remote = bare(&laptop, "remote.git");
    laptop.ok("push ../remote.git");
    let server = machine(&laptop, "server");
    server.ok("pull ../remote.git");
    server.ok("push ../remote.git");
    (laptop, server, remote)
}

/// A git repository with no zone, next to `other`.
pub fn machine(other: &Sandbox, name: &str) -> Sandbox {
    let machine = other.beside(name);
    machine.git("init -q --template=");
    machine
}

pub fn bare(other: &Sandbox, name: &str) -> Sandbox {
    let remote = other.beside(name);
    remote.git("init -q --bare --template=");
    remote
}

/// Syncs until both have everything, and checks that they then agree.
#[track_caller]
pub fn converge(first: &Sandbox, second: &Sandbox) {
    for machine in [first, second, first] {
        machine.ok("sync");
    }
    assert_eq!(first.tip(), second.tip());
}

/// The files that have a losing version on the branch.
pub fn conflicts(machine: &Sandbox) -> Vec<String> {
    let lost = |path: String| Some(path.strip_prefix(".conflicts/")?.split_once("/lost/")?.1.to_owned());
    machine.stored_paths().into_iter().filter_map(lost).collect()
}

/// Writes an executable shell script, and returns its path.
pub fn script(machine: &Sandbox, path: &str, body: &str) -> String {
    machine.write_program(path, format!("#!/bin/sh\n{body}\n"));
    machine.dir.join(path).display().to_string()
}

/// A project that records every session, whose commands know the passphrase, and its `origin`.
pub fn recording() -> (Sandbox, Sandbox) {
    let mut laptop = Sandbox::with_team();
    laptop.passphrase = Some(PASSPHRASE);
    laptop.ok("install --local");
    let remote = bare(&laptop, "remote.git");
    laptop.git(&format!("remote add origin {}", remote.dir.display()));
    laptop.git("push -q origin main");
    (laptop, remote)
}

/// A fresh clone of `remote`, whose commands know this passphrase.
pub fn clone_of(remote: &Sandbox, name: &str, passphrase: Option<&'static str>) -> Sandbox {
    let mut clone = remote.beside(name);
    clone.passphrase = passphrase;
    clone.git(&format!("clone -q {} .", remote.dir.display()));
    clone
}

/// A plain session of one turn, which has ended. Returns its id.
pub fn asked(machine: &Sandbox, request: &str) -> String {
    let client = Client::start(machine);
    client.user(request);
    client.end_turn("Done");
    client.hook("SessionEnd.clear.lead", serde_json::json!({ "reason": "prompt_input_exit" }));
    client.session
}

/// The content of every object that a repository has, whether or not a ref leads to it.
pub fn all_objects(repository: &Sandbox) -> String {
    repository.git("cat-file --batch-all-objects --batch")
}

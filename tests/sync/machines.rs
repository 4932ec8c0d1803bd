//! The machines and remotes that these tests share.

use crate::sandbox::Sandbox;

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

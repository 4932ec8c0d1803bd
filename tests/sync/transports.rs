//! Real transports on loopback, whole and cut midway.

use super::machines::{bare, converge, machine, pair, script};
use super::server::{Protocol, Server};
use crate::sandbox::{Sandbox, assert_says};

fn serve(protocol: Protocol, remote: &Sandbox) -> (Server, String) {
    let server = Server::start(protocol, remote.dir.parent().unwrap());
    let url = format!("{}/remote.git", server.url);
    (server, url)
}

/// About 40 KB that do not compress to less than 20.
fn noise(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..40_000).map(|at| if at % 8 == 7 { '\n' } else { random.lowercase() }).collect()
}

fn survives_cuts(protocol: Protocol) {
    let (laptop, server, remote) = pair();
    let (wire, url) = serve(protocol, &remote);
    let helper = script(&laptop, "../helper", "echo username=user; echo password=sesame");
    laptop.git(&format!("config --global credential.helper {helper}"));
    laptop.git(&format!("config --global atwz.remote {url}"));
    laptop.git("config --unset atwz.remote");
    server.git("config --unset atwz.remote");
    for (seed, machine) in [(1, &laptop), (2, &server)] {
        machine.edit(&format!("billing/noise-{seed}.txt"), noise(seed));
        machine.ok("save");
    }

    // The laptop's push is cut, then the server's fetch: before, in and near the end of the pack.
    for (machine, command) in [(&laptop, "push"), (&server, "sync")] {
        let before = remote.tip();
        for bytes in [0, 100, 1_500, 8_000, 22_000] {
            wire.cut_after(bytes);
            assert_says(&machine.fails(command), &["cannot", &url]);
            assert_eq!(remote.tip(), before);
        }
        wire.cut_after(usize::MAX);
        machine.ok(command);
    }
    converge(&laptop, &server);
    for repository in [&laptop, &server, &remote] {
        repository.git("fsck --strict");
        assert_eq!(
            [1, 2].map(|seed| repository.stored(&format!("billing/noise-{seed}.txt"))),
            [1, 2].map(noise)
        );
    }
}

#[test]
fn git_daemon_works_and_a_cut_connection_changes_nothing() {
    survives_cuts(Protocol::Daemon);
}

#[test]
fn smart_http_works_through_a_credential_helper_and_a_cut_connection_changes_nothing() {
    survives_cuts(Protocol::Http);
}

#[test]
fn a_path_cut_midway_changes_nothing() {
    let (laptop, server, _) = pair();
    laptop.edit("billing/noise.txt", noise(1));
    laptop.ok("push");
    let cut = script(&server, "cut", "\"$@\" | head -c 8000");
    server.git(&format!("config --global uploadpack.packObjectsHook '{cut}'"));
    assert_says(&server.fails("pull"), &["cannot fetch"]);
    server.git("config --global --unset uploadpack.packObjectsHook");
    server.ok("pull");
    assert_eq!(server.working("billing/noise.txt"), noise(1));
}

#[test]
fn a_push_whose_answer_is_lost_still_counts() {
    let (laptop, _, remote) = pair();
    // The hook's parent is the `receive-pack` that has just moved the branch, and has yet to say so.
    script(&remote, "hooks/reference-transaction", "[ \"$1\" = committed ] && kill -9 $PPID; exit 0");
    laptop.checkpoint("billing", "## Goal\nMore\n");
    assert_eq!(laptop.json("push")["pushed"], 1);
    assert_eq!(remote.tip(), laptop.tip());
}

#[test]
fn a_failed_login_returns_gits_message_and_shows_no_password() {
    let laptop = Sandbox::new();
    let (_server, url) = serve(Protocol::Http, &bare(&laptop, "remote.git"));
    assert_says(&laptop.fails(&format!("push {url}")), &["cannot reach", "terminal prompts disabled"]);

    let error = laptop.fails(&format!("push {}", url.replace("://", "://user:wrong-word@")));
    assert_says(&error, &["Authentication failed"]);
    let output = laptop.run(&format!("push {}", url.replace("://", "://user:sesame@")), "");
    assert!(output.status.success());
    let said = [error.as_bytes(), &output.stdout, &output.stderr, laptop.ok("status").as_bytes()].concat();
    assert!(!["wrong-word", "sesame"].iter().any(|word| String::from_utf8_lossy(&said).contains(word)));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_sees_the_progress_of_a_transfer_and_a_pipe_does_not() {
    let (laptop, server, _) = pair();
    let on_terminal = |machine: &Sandbox, line: &str| {
        crate::sandbox::stdout(
            line,
            machine
                .command("script")
                .env("ATWZ_PASSPHRASE", crate::sandbox::PASSPHRASE)
                .args(["-qec", line, "/dev/null"])
                .output()
                .unwrap(),
        )
    };
    laptop.edit("billing/noise.txt", noise(1));
    assert_says(&on_terminal(&laptop, "atwz push"), &["Writing objects", "Pushed 1 commit"]);
    assert_says(&on_terminal(&server, "atwz pull"), &["Counting objects", "Pulled 1 commit"]);
    laptop.edit("billing/noise.txt", noise(2));
    assert_eq!(laptop.notes("push", ""), "");
}

#[test]
fn url_rewrites_and_the_ssh_command_apply() {
    let (laptop, _, remote) = pair();
    let ssh = script(&laptop, "ssh", "for last; do :; done; exec sh -c \"$last\"");
    let other = machine(&laptop, "other");
    other.git(&format!("config core.sshCommand {ssh}"));
    // The address is this test's own listener, which speaks no ssh: only the script can get through.
    let (server, _) = serve(Protocol::Daemon, &remote);
    let root = format!("{}{}/", server.url.replace("git:", "ssh:"), remote.dir.parent().unwrap().display());
    other.git(&format!("config url.{root}.insteadOf work:"));
    other.ok("pull work:remote.git");
    other.checkpoint("billing", "## Goal\nMore\n");
    other.ok("push work:remote.git");
    assert_eq!(remote.tip(), other.tip());
}

//! The committed hook command, on the machines of colleagues.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Output;

use crate::sandbox::{Sandbox, assert_says, feed};
use crate::settings;

/// Runs the installed command with only `bin` on PATH.
fn run_hook(project: &Sandbox, bin: &Sandbox) -> Output {
    let command = settings(project)["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap().to_owned();
    feed(project.command("/bin/sh").args(["-c", &command]).env("PATH", &bin.dir), "payload\n")
}

fn with_script(project: &Sandbox, folder: &str, script: &str) -> Sandbox {
    let bin = project.beside(folder);
    bin.write("atwz", script);
    fs::set_permissions(bin.dir.join("atwz"), Permissions::from_mode(0o755)).unwrap();
    bin
}

#[test]
fn it_is_silent_without_atwz_and_with_the_original_s_command() {
    let project = Sandbox::repository();
    project.ok("install");
    let package = with_script(
        &project,
        "npm prefix/lib/node_modules/original",
        "#!/usr/bin/env node\nprocess.exit(2)\n",
    );
    let original = project.beside("npm prefix/bin");
    symlink(package.dir.join("atwz"), original.dir.join("atwz")).unwrap();
    for (bin, warning) in [(project.beside("empty"), "not on PATH"), (original, "the original's npm command")]
    {
        let output = run_hook(&project, &bin);
        assert!(
            output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
            "{output:?}"
        );
        let output = project.atwz("install").env("PATH", &bin.dir).output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stderr), &[warning]);
    }
}

#[test]
fn it_passes_on_the_payload_and_a_deliberate_block() {
    let project = Sandbox::repository();
    project.ok("install");
    let output = run_hook(
        &project,
        &with_script(&project, "some bin", "#!/bin/sh\nread -r line; echo \"$1 $line\"; exit 2\n"),
    );
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b"hook payload\n"[..]));
}

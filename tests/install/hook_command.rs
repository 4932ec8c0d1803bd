//! The program that the hooks name.

use crate::sandbox::{Sandbox, assert_says};

#[test]
fn whoever_installs_is_told_when_the_name_leads_nowhere_or_to_the_original() {
    let project = Sandbox::repository();
    project.ok("install");
    let original = project.beside("npm prefix/bin");
    original.write_program("atwz", "#!/usr/bin/env node\nprocess.exit(2)\n");
    for (bin, warning) in [(project.beside("empty"), "not on PATH"), (original, "the original's npm command")]
    {
        let output = project.atwz("install").env("PATH", &bin.dir).output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stderr), &[warning]);
    }
}

#[test]
fn a_colleague_gets_no_hook_that_could_fail() {
    let project = Sandbox::repository();
    project.ok("install");
    project.git("add -A");
    assert_eq!(
        project.command("git").args(["grep", "--cached", "-q", "\"hooks\""]).status().unwrap().code(),
        Some(1)
    );
}

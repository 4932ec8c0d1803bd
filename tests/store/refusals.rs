//! Repositories and branches that atwz must not write to.

use std::os::unix::fs::chown;

use super::objective;
use crate::sandbox::{Sandbox, assert_says};

/// Runs the command that an error's hint quotes.
fn follow_hint(project: &Sandbox, error: &str) {
    let command = error.split_once("hint:").unwrap().1.split('`').nth(1).unwrap();
    project.git(command.strip_prefix("git ").unwrap());
}

#[test]
fn a_branch_that_is_not_a_zone_is_refused_with_the_way_out() {
    let project = Sandbox::repository();
    project.git("branch atwz");
    let theirs = project.tip();
    let error = project.fails("init");
    assert_says(&error, &["`atwz` is not a zone", "git config atwz.branch"]);
    project.fails("doctor --fix");
    follow_hint(&project, &error);
    project.ok("init");
    assert_eq!(project.tip(), theirs);
    project.git("cat-file -e atwz-zone:atwz.yaml");
}

#[test]
fn a_code_branch_named_atwz_that_is_checked_out_gets_the_same_way_out() {
    let project = Sandbox::repository();
    project.git("switch -qc atwz");
    follow_hint(&project, &project.fails("init"));
    project.ok("init");
    assert_eq!(project.git("branch --show-current"), "atwz");
}

#[test]
fn a_branch_below_our_name_is_refused_with_the_way_out() {
    for pack in [false, true] {
        let project = Sandbox::repository();
        project.git("branch atwz/feature");
        if pack {
            project.git("pack-refs --all");
        }
        let error = project.fails("init");
        assert_says(&error, &["atwz/feature", "git config atwz.branch"]);
        follow_hint(&project, &error);
        project.ok("init");
    }
}

#[test]
fn the_branch_may_have_any_valid_name() {
    let project = Sandbox::repository();
    project.git("config atwz.branch 'two words'");
    assert_says(&project.fails("init"), &["atwz.branch", "not a branch name"]);
    project.git("config atwz.branch agents/state");
    let project = project.staffed();
    project.git("pack-refs --all");
    project.checkpoint("billing", &objective("Elsewhere"));
    assert!(project.git("log --oneline agents/state").contains("Elsewhere"));
}

#[test]
fn a_checked_out_branch_can_be_read_and_not_written() {
    let project = Sandbox::with_agent();
    project.git("worktree add -q '../the zone' atwz");
    let error = project.fails_with("checkpoint --as billing", objective("Blocked"));
    assert_says(&error, &["checked out in", "the zone"]);
    project.ok("brief billing");
    follow_hint(&project, &error);
    project.work("Free again");
}

#[test]
fn an_unknown_repository_extension_is_refused() {
    let project = Sandbox::with_agent();
    let tip = std::fs::read(project.git_path("refs/heads/atwz")).unwrap();
    project.git("config core.repositoryFormatVersion 1");
    project.git("config extensions.fromTheFuture true");
    assert_says(
        &project.fails_with("checkpoint --as billing", objective("No")),
        &["config", "fromthefuture"],
    );
    assert_eq!(std::fs::read(project.git_path("refs/heads/atwz")).unwrap(), tip);
}

#[test]
#[ignore = "only root can give a folder away"]
fn another_users_repository_is_refused_until_it_is_called_safe() {
    let project = Sandbox::with_agent();
    for dir in [project.dir.clone(), project.git_path("")] {
        chown(dir, Some(4242), None).unwrap();
    }
    let error = project.fails_with("checkpoint --as billing", objective("No"));
    assert_says(&error, &["another user", "safe.directory"]);
    follow_hint(&project, &error);
    project.work("Trusted");
}

//! Every kind of repository that a project may be in.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{CHECKPOINT, objective};
use crate::sandbox::{Sandbox, ZONE, feed, stdout};

/// Works, loses the folder and the branch, and gets both back, with the user's git untouched.
#[track_caller]
fn survives_here(project: &Sandbox) {
    let user_state =
        || ["status --porcelain=v2 --branch", "ls-files --stage", "stash list"].map(|line| project.git(line));
    let before = user_state();
    let project = project.clone().staffed();
    project.work("Chase the late invoices");
    fs::remove_dir_all(project.dir.join(ZONE)).unwrap();
    project.git("branch -D atwz");
    project.ok("reactivate billing");
    assert!(project.working(CHECKPOINT).contains("Chase the late invoices"));
    project.work("Close the month");
    assert!(project.ok("log billing").contains("Chase the late invoices"));
    project.assert_sound();
    assert_eq!(user_state(), before);
}

/// Reftable needs git 2.45. With an older one its test fails, since nothing was tested.
fn initialised_with(option: &str) -> Sandbox {
    let project = Sandbox::folder();
    project.git(&format!("init -q {option}"));
    project.git("commit -q --allow-empty -m Start");
    project
}

/// A repository with a zone, and a clone of it made with these options.
fn cloned_with(options: &str) -> (Sandbox, Sandbox) {
    let origin = Sandbox::with_agent();
    origin.git("config uploadpack.allowFilter true");
    (0..8).for_each(|step| origin.work(&format!("Step {step}")));
    let clone = origin.beside("clone");
    clone.git(&format!("clone -q {options} file://{} .", origin.dir.display()));
    (origin, clone)
}

#[test]
fn leaves_staged_and_stashed_work_alone() {
    let project = Sandbox::repository();
    project.write("src/main.rs", "stashed\n");
    project.git("stash -q");
    project.write("staged.rs", "staged\n");
    project.git("add staged.rs");
    survives_here(&project);
}

#[test]
fn works_in_a_sha256_repository() {
    let project = initialised_with("--object-format=sha256");
    survives_here(&project);
    assert_eq!(project.tip().len(), 64);
}

#[test]
fn works_in_a_reftable_repository() {
    let project = initialised_with("--ref-format=reftable");
    survives_here(&project);
    assert!(project.git("log -1 --format=%B atwz").contains(&project.git("rev-parse HEAD")));
    project.git("worktree add -q ../zone atwz");
    assert!(project.fails_with("checkpoint --as billing", objective("More")).contains("checked out"));
}

#[test]
fn works_before_the_first_commit() {
    let project = Sandbox::folder();
    project.git("init -q");
    survives_here(&project);
}

#[test]
fn works_on_a_detached_head_with_packed_refs() {
    let project = Sandbox::repository();
    project.git("switch -q --detach");
    project.git("gc -q");
    survives_here(&project);
}

#[test]
fn works_without_a_git_identity() {
    let project = Sandbox::repository();
    fs::remove_file(project.home().join(".gitconfig")).unwrap();
    survives_here(&project);
}

#[test]
fn the_agent_is_the_author_and_the_user_commits() {
    let project = Sandbox::with_agent();
    project.at("2027-02-04T18:30:00+09:00").work("Close the month");
    assert_eq!(
        project.git("log -1 --format='%an <%ae> %aI, %cn <%ce>' atwz"),
        "billing <user@example.com> 2027-02-04T18:30:00+09:00, Test User <user@example.com>"
    );
}

#[test]
fn an_identity_that_git_would_clean_up_still_makes_sound_commits() {
    let project = Sandbox::repository();
    project.git("config user.name '<Test> User'");
    project.git("config user.email '<user@example.com>'");
    survives_here(&project);
}

#[test]
fn works_from_a_subfolder() {
    let project = Sandbox::repository();
    project.beside("project/src").staffed().work("From below");
    assert!(project.working(CHECKPOINT).contains("From below"));
    assert!(!project.dir.join("src").join(ZONE).exists());
}

#[test]
fn linked_worktrees_share_one_working_copy_and_record_their_own_code_commit() {
    let project = Sandbox::with_agent();
    project.git("worktree add -q ../feature");
    let feature = project.beside("feature");
    feature.git("commit -q --allow-empty -m Feature");
    feature.work("From the worktree");
    assert!(project.working(CHECKPOINT).contains("From the worktree"));
    assert!(!feature.dir.join(ZONE).exists());
    assert!(project.git("log -1 --format=%B atwz").contains(&feature.git("rev-parse HEAD")));
}

#[test]
fn a_bare_repository_keeps_the_working_copy_in_the_worktree_that_wrote_first() {
    let project = Sandbox::repository();
    project.git("clone -q --bare . ../bare.git");
    project.git("-C ../bare.git worktree add -q ../one");
    project.git("-C ../bare.git worktree add -q ../two");
    let (one, two) = (project.beside("one"), project.beside("two"));
    survives_here(&one);
    two.work("From the second");
    assert!(one.working(CHECKPOINT).contains("From the second"));

    project.git("-C ../bare.git worktree remove --force ../one");
    two.work("After the first has gone");
    assert!(two.working(CHECKPOINT).contains("After the first has gone"));
}

#[test]
fn a_submodule_has_a_zone_of_its_own() {
    let library = Sandbox::repository();
    let outer = library.beside("outer");
    outer.git("init -q");
    outer.git("-c protocol.file.allow=always submodule add -q ../project library");
    outer.git("commit -qm 'Add the library'");
    survives_here(&outer.beside("outer/library"));
    assert_eq!((outer.tip(), outer.git("status --porcelain")), (String::new(), String::new()));
}

#[test]
fn ignores_the_variables_that_a_git_hook_inherits() {
    let project = Sandbox::with_agent();
    let other = project.beside("other");
    other.git("init -q");
    let index = other.dir.join("index");
    let mut command = project.atwz("checkpoint --as billing");
    command.env("GIT_INDEX_FILE", &index).env("GIT_DIR", other.git_path("")).env("GIT_WORK_TREE", &other.dir);
    stdout("checkpoint", feed(&mut command, objective("Inside a hook")));
    assert!(project.stored(CHECKPOINT).contains("Inside a hook"));
    assert!(!index.exists() && other.tip().is_empty());
    project.assert_sound();
}

#[test]
fn a_shallow_clone_fetches_the_branch_that_it_lacks() {
    let (_origin, clone) = cloned_with("--depth 1");
    assert!(clone.ok("reactivate billing").contains("Step 7"));
    clone.work("Carry on");
    clone.assert_sound();
}

#[test]
fn a_shallow_branch_reads_as_far_as_it_goes() {
    let (_origin, clone) = cloned_with("--depth 2 --no-single-branch");
    assert!(clone.ok("reactivate billing").contains("Step 7"));
    clone.work("Carry on");
    assert!(clone.ok("log billing").contains("Step 7"));
    clone.ok("pack");
    clone.ok("doctor");
    clone.assert_sound();
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_in_a_batch() {
    for (filter, most_fetches) in [("blob:none", 1), ("tree:0", 2)] {
        let (_origin, clone) = cloned_with(&format!("--filter={filter}"));
        let packs = || fs::read_dir(clone.git_path("objects/pack")).unwrap().flatten();
        let fetches = || packs().filter(|file| file.path().extension().unwrap() == "promisor").count();
        let before = fetches();
        assert!(clone.ok("reactivate billing").contains("Step 7"));
        assert!(clone.ok("log billing -p").contains("Step 0"));
        assert!(fetches() - before <= most_fetches, "{filter}: {} fetches", fetches() - before);
        clone.work("Carry on");
        clone.ok("pack");
        clone.assert_sound();
    }
}

#[test]
fn a_partial_clone_says_when_its_remote_is_out_of_reach() {
    let (origin, clone) = cloned_with("--filter=blob:none");
    origin.wait_for_upkeep();
    fs::remove_dir_all(&origin.dir).unwrap();
    clone.git("branch -q --no-track atwz origin/atwz");
    assert!(clone.fails("brief billing").contains("partial clone"));
}

#[test]
fn outside_git_a_private_repository_stands_in_and_outlasts_git_init() {
    let project = Sandbox::folder().staffed();
    project.beside("project/deep/down").checkpoint("billing", &objective("No git here"));
    fs::remove_dir_all(project.dir.join(ZONE)).unwrap();
    assert!(project.ok("reactivate billing").contains("No git here"));
    assert!(project.git("--git-dir .atwz log --oneline").contains("No git here"));
    assert_eq!(project.git("--git-dir .atwz fsck --strict --no-dangling"), "");

    project.git("init -q");
    project.ok("save");
    assert!(project.ok("brief billing").contains("No git here"));
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_private_repository_that_came_with_a_clone_is_not_trusted() {
    let stranger = Sandbox::folder().staffed();
    stranger.git("init -q");
    stranger.git("add -f .atwz");
    stranger.git("commit -qm 'With a surprise'");
    let clone = stranger.beside("clone");
    clone.git("clone -q ../project .");
    assert!(clone.dir.join(".atwz/HEAD").exists());
    assert!(clone.fails("brief billing").contains("no zone"));
}

#[test]
fn a_shared_repository_stays_writable_for_its_group() {
    let project = initialised_with("--shared=group").staffed();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode();
    assert_eq!(mode(project.loose_object("atwz").parent().unwrap()) & 0o070, 0o070);
    assert_eq!(mode(&project.git_path("atwz/lock")) & 0o060, 0o060);
}

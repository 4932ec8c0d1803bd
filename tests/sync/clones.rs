//! A new machine's first command.

use super::machines::{bare, machine, pair};
use crate::sandbox::{Sandbox, ZONE, assert_says};

/// A project whose `origin` has two commits of code and the zone.
fn published() -> (Sandbox, String) {
    let laptop = Sandbox::with_team();
    laptop.checkpoint("shop-api", "## Goal\nFirst goal\n");
    laptop.at("2027-02-04T09:00:00Z").checkpoint("shop-api", "## Goal\nMake refunds idempotent\n");
    laptop.git("commit -q --allow-empty -m More");
    let remote = bare(&laptop, "remote.git");
    remote.git("config uploadpack.allowFilter true");
    let url = format!("file://{}", remote.dir.display());
    laptop.git(&format!("remote add origin {url}"));
    laptop.git("push -q origin main");
    laptop.ok("push origin");
    (laptop, url)
}

#[test]
fn reactivate_is_the_first_command_in_any_kind_of_clone() {
    let (laptop, url) = published();
    let kinds = [
        "",
        "--depth 1",
        "--depth 1 --no-single-branch",
        "--single-branch",
        "--filter=blob:none",
        "--filter=tree:0",
        "--depth 1 --filter=blob:none",
    ];
    for (number, kind) in kinds.into_iter().enumerate() {
        let clone = laptop.beside(&format!("clone-{number}"));
        clone.git(&format!("clone -q {kind} {url} ."));
        let code = clone.git("rev-list --count main");
        assert_says(&clone.ok("reactivate shop"), &["shop-api"]);

        assert_says(&clone.working("shop_team/teammates/shop-api/working-context.md"), &["idempotent"]);
        assert_eq!(clone.git("rev-list atwz"), laptop.git("rev-list atwz"), "{kind}");
        assert!(!clone.git("rev-list --objects --missing=print atwz").contains('?'), "{kind}");
        assert_eq!(
            (clone.git("rev-list --count main"), clone.git("status --porcelain")),
            (code, String::new()),
            "{kind}"
        );
        assert_says(&clone.ok("sync origin"), &["Already up to date with origin"]);
    }
}

#[test]
fn a_fresh_clone_knows_where_to_pull_from_and_must_name_where_to_push() {
    let (laptop, url) = published();
    let clone = laptop.beside("clone");
    clone.git(&format!("clone -q {url} ."));
    assert_says(&clone.ok("status"), &["pushed to origin"]);
    assert_says(&clone.ok("pull"), &["origin"]);
    assert_says(&clone.fails("push"), &["must name its remote", "atwz push origin"]);
    assert_says(&clone.ok("push origin"), &["Nothing to push to origin"]);
    assert_says(&clone.ok("push"), &["Nothing to push to origin"]);
}

#[test]
fn init_in_a_clone_joins_the_zone_that_came_with_it() {
    let (laptop, url) = published();
    let clone = laptop.beside("clone");
    clone.git(&format!("clone -q --depth 1 {url} ."));
    clone.ok("init");
    assert_eq!(clone.tip(), laptop.tip());
}

#[test]
fn a_remote_that_fails_is_never_replaced_by_origin() {
    let (laptop, url) = published();
    let clone = laptop.beside("clone");
    clone.git(&format!("clone -q {url} ."));
    assert_says(&clone.fails("pull ../nowhere.git"), &["cannot reach ../nowhere.git"]);
    assert!(clone.tip().is_empty() && !clone.dir.join(ZONE).exists());
}

#[test]
fn the_first_push_outranks_where_the_zone_came_from() {
    let (laptop, url) = published();
    let (clone, private) = (laptop.beside("clone"), bare(&laptop, "private.git"));
    clone.git(&format!("clone -q {url} ."));
    clone.ok("push ../private.git");
    clone.checkpoint("billing", "## Goal\nPrivate\n");
    clone.ok("-C src push");
    assert_eq!((private.tip(), laptop.beside("remote.git").tip()), (clone.tip(), laptop.tip()));
}

#[test]
fn pull_sets_up_a_folder_outside_git_or_leaves_it_untouched() {
    let (laptop, _, _) = pair();
    let folder = laptop.beside("folder");
    folder.fails("pull ../nowhere.git");
    assert_eq!(std::fs::read_dir(&folder.dir).unwrap().count(), 0);

    folder.ok("pull ../remote.git");
    folder.checkpoint("billing", "## Next\nFrom the folder\n");
    laptop.ok("pull ../folder");
    assert_says(&laptop.working("billing/working-context.md"), &["From the folder"]);
}

#[test]
fn sync_works_in_sha256_and_reftable_repositories() {
    let home = Sandbox::folder();
    let [first, second, remote] =
        [("first", "--ref-format=reftable"), ("second", ""), ("remote.git", "--bare")].map(|(name, flag)| {
            let repository = home.beside(name);
            repository.git(&format!("init -q --object-format=sha256 {flag}"));
            repository
        });
    for (repository, name) in [(&first, "one"), (&second, "two")] {
        repository.ok("init");
        repository.ok(&format!("onboard {name} --role Works"));
        repository.ok("sync ../remote.git");
    }
    first.ok("sync");
    assert_eq!([first.tip(), second.tip()], [remote.tip(), remote.tip()]);
    assert_says(&machine(&home, "sha1").fails("pull ../remote.git"), &["object format"]);
}

#[test]
fn a_git_that_does_not_know_core_fsync_is_told_to_sync_what_it_fetches() {
    for (release, is_old) in [("2.34.1", true), ("2.39.5 (Apple Git-154)", false), ("3.0.0", false)] {
        let (laptop, server, _) = crate::sync::machines::pair();
        laptop.ok("note Onwards --as billing");
        laptop.ok("push");
        let log = server.home().join("git.log");
        let wrapper = format!(
            "[ $1 = version ] && exec echo 'git version {release}'\necho \"$*\" >>{}\nPATH=${{PATH#*:}} exec git \"$@\"",
            log.display()
        );
        crate::sync::machines::script(&server, "bin/git", &wrapper);
        let pull = server.command("sh").args(["-c", "PATH=$PWD/bin:$PATH atwz pull"]).output().unwrap();
        crate::sandbox::stdout("pull", pull);
        let log = std::fs::read_to_string(log).unwrap();
        let fetch = log.lines().find(|line| line.contains(" fetch ")).unwrap();
        assert_eq!(fetch.contains("core.fsyncObjectFiles=true"), is_old);
    }
}

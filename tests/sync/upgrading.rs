//! Clones that do not upgrade on the same day.

use super::machines::{bare, conflicts, converge, machine};
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

fn format_of(machine: &Sandbox) -> String {
    machine.stored("atwz.yaml").lines().find(|line| line.starts_with("format:")).unwrap().into()
}

#[test]
fn unpushed_work_of_format_1_merges_with_a_zone_that_has_moved_on() {
    let behind = Sandbox::repository();
    let export = include_bytes!("../../fixtures/formats/1.txt");
    stdout("fast-import", feed(behind.command("git").args(["fast-import", "--quiet"]), export));
    let (ahead, remote, unpushed) = (machine(&behind, "ahead"), bare(&behind, "remote.git"), behind.tip());
    behind.git("push -q ../remote.git atwz~8:refs/heads/atwz");
    behind.git("config atwz.remote ../remote.git");

    ahead.at("2027-02-05T09:00:00Z").ok("pull ../remote.git");
    ahead.ok("decide 'Refund in euros' --why 'Most pay in them' --as shop");
    ahead.ok("push ../remote.git");
    // This line is what makes release 0.1.1 refuse the remote, and say "upgrade atwz".
    assert_eq!([format_of(&behind), format_of(&remote)], ["format: 1", "format: 3"]);

    behind.at("2027-02-05T10:00:00Z").ok("sync ../remote.git");
    converge(&behind, &ahead);
    assert_eq!(format_of(&behind), "format: 3");
    ahead.git(&format!("merge-base --is-ancestor {unpushed} atwz"));
    let differing = ahead.git(&format!("diff --name-only {unpushed} atwz"));
    assert_eq!(differing.lines().collect::<Vec<_>>(), ["atwz.yaml", "shop_team/decisions.md"]);
    assert_says(&behind.ok("brief shop"), &["Refund in euros"]);
    assert_eq!(conflicts(&ahead), ["billing/notes.md"], "only the one that the old release had left");
}

#[test]
fn a_remote_of_a_newer_format_is_refused_and_neither_side_changes() {
    let (laptop, server, remote) = crate::sync::machines::pair();
    server.commit_with_git("atwz.yaml", "format: 99\n");
    server.git("push -q ../remote.git atwz");
    laptop.ok("note Unpushed --as billing");
    for command in ["pull", "push", "sync"] {
        assert_says(&laptop.fails(command), &["format 99", "upgrade atwz"]);
    }
    assert_eq!(remote.tip(), server.tip());
    laptop.ok("note 'Work goes on' --as billing");
}

#[test]
fn a_reader_finishes_an_upgrade_before_it_reads() {
    let project = Sandbox::repository();
    project.git("config user.email demo@localhost");
    let export = include_bytes!("../../fixtures/formats/2.txt");
    stdout("fast-import", feed(project.command("git").args(["fast-import", "--quiet"]), export));
    // This is what a hook leaves for the worker, which would delete the old commits under the reader.
    project.at("2027-02-05T09:00:00Z").commit_with_git("atwz.yaml", "format: 3\n");
    project.write(".git/atwz/upgrading", "");
    let old_tip = project.tip();
    let log = project.ok("log --all --json");
    assert!(project.tip() != old_tip && log.contains(&project.tip()) && !log.contains(&old_tip), "{log}");
}

//! Histories that someone rewrote, rewound or deleted.

use super::machines::{converge, pair};
use crate::sandbox::{Sandbox, assert_says};

/// Both machines have a commit that is then scrubbed from the remote.
fn scrubbed() -> (Sandbox, Sandbox, Sandbox) {
    let (laptop, server, remote) = pair();
    laptop.edit("billing/embarrassing.md", "Oops\n");
    converge(&laptop, &server);
    remote.git("update-ref refs/heads/atwz atwz~1");
    (laptop, server, remote)
}

#[test]
fn scrubbed_history_is_neither_pushed_back_nor_lost() {
    let (laptop, _, remote) = scrubbed();
    let clean = remote.tip();
    for command in
        ["pull", "push", "sync", "push --dry-run", &format!("push file://{}/", remote.dir.display())]
    {
        assert_says(&laptop.fails(command), &["was rewritten", "--reset"]);
    }
    assert_eq!(remote.tip(), clean);

    laptop.edit("billing/unsaved.md", "Recent\n");
    let backup = laptop.json("pull --reset")["backup"].as_str().unwrap().to_owned();
    assert_eq!(laptop.git(&format!("show {backup}:billing/unsaved.md")), "Recent");
    assert!(!laptop.zone_path("billing/embarrassing.md").exists());
    laptop.ok("sync");
    assert_eq!([laptop.tip(), remote.tip()], [clean.as_str(); 2]);

    laptop.ok(&format!("restore billing/unsaved.md --at {}", backup.rsplit('/').next().unwrap()));
    assert_eq!(laptop.working("billing/unsaved.md"), "Recent\n");
}

#[test]
fn scrubbed_history_does_not_return_through_another_clone() {
    let (laptop, server, _) = scrubbed();
    laptop.ok("pull --reset");
    assert_says(&laptop.fails("pull ../server"), &["was scrubbed"]);
    server.ok("push ../project");
    assert_says(&laptop.fails("push"), &["this machine has commit", "was scrubbed"]);
}

#[test]
fn an_emptied_remote_is_filled_again_only_on_request() {
    let (laptop, server, remote) = pair();
    remote.git("update-ref -d refs/heads/atwz");
    for command in ["pull", "sync", "push"] {
        assert_says(&laptop.fails(command), &["no longer has the branch", "--republish"]);
    }
    laptop.fails("pull --reset");
    laptop.ok("push --republish");
    converge(&laptop, &server);
}

#[test]
fn a_local_rewrite_is_not_undone_by_a_sync() {
    let (laptop, _, _) = pair();
    laptop.git("update-ref refs/heads/atwz atwz~1");
    laptop.git("update-ref refs/atwz/keep atwz");
    let rewritten = laptop.tip();
    assert_says(&laptop.fails("pull"), &["this machine's history was rewritten"]);
    laptop.git("push -q --force ../remote.git atwz");
    laptop.ok("pull");
    assert_eq!(laptop.tip(), rewritten);
}

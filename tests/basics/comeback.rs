use std::fs;

use super::API;
use crate::sandbox::{Sandbox, assert_says};

fn at_work() -> Sandbox {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop", "## Goal\nOpen the shop.");
    sandbox.checkpoint("shop-api", "## Goal\nMake refunds idempotent.\n## Next\nAdd the index.");
    sandbox.checkpoint("shop-ui", "## Goal\nShow refunds.");
    sandbox
}

#[track_caller]
fn assert_comes_back(sandbox: &Sandbox) {
    let back = sandbox.json("reactivate shop");
    let api = back["agents"].as_array().unwrap().iter().find(|agent| agent["name"] == "shop-api").unwrap();
    assert_eq!((api["model"].as_str(), api["role"].as_str()), (Some("sonnet"), Some("Builds the API")));
    assert_says(
        api["brief"].as_str().unwrap(),
        &["You are shop-api", "Make refunds idempotent.", "Add the index."],
    );
    for path in sandbox.stored_paths() {
        assert_eq!(sandbox.working(&path), sandbox.stored(&path));
    }
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn the_team_comes_back_after_its_folder_and_its_branch_are_deleted() {
    let sandbox = at_work();
    let tip = sandbox.tip();
    fs::remove_dir_all(sandbox.zone_path("")).unwrap();
    assert_comes_back(&sandbox);
    fs::remove_dir_all(sandbox.zone_path("")).unwrap();
    sandbox.git("branch -D atwz");
    sandbox.git("gc -q --prune=now");
    assert_comes_back(&sandbox);
    assert_eq!(sandbox.tip(), tip);
}

#[test]
fn reactivate_works_as_the_first_command_in_any_kind_of_clone() {
    let sandbox = at_work();
    let hub = sandbox.beside("hub.git");
    hub.git("init -q --bare");
    hub.git("config uploadpack.allowFilter true");
    sandbox.git("push -q ../hub.git main");
    sandbox.ok("push ../hub.git");
    for (name, flags) in [("full", ""), ("shallow", "--depth 1"), ("blobless", "--filter=blob:none")] {
        let clone = sandbox.beside(name);
        clone.git(&format!("clone -q {flags} file://{} .", hub.dir.display()));
        assert_comes_back(&clone);
        assert_eq!(clone.ok("brief shop-api"), sandbox.ok("brief shop-api"));
        clone.git("fsck --strict");
    }
    let clone = sandbox.beside("by-init");
    clone.git("clone -q --depth 1 --no-local ../hub.git .");
    assert_eq!(clone.json("init")["created"], false);
    assert_eq!(clone.tip(), sandbox.tip());
}

#[test]
fn with_nobody_to_bring_back_both_ways_to_start_are_named() {
    assert_says(&Sandbox::new().ok("reactivate"), &["Nobody works here yet", "atwz install", "atwz onboard"]);
}

#[test]
fn an_unreadable_checkpoint_gives_way_to_the_last_readable_one() {
    for damage in [&b"\0\x01garbage"[..], b"", b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"] {
        let sandbox = at_work();
        sandbox.commit_with_git(&format!("{API}/working-context.md"), damage);
        assert_comes_back(&sandbox);
        assert_says(&sandbox.ok("brief shop-api"), &["unreadable", "last readable one"]);
        assert!(!sandbox.ok("brief shop-ui").contains("unreadable"));
        sandbox.checkpoint("shop-api", "## Active Task\nMend.");
        let brief = sandbox.ok("brief shop-api");
        assert!(brief.contains("Make refunds idempotent.") && !brief.contains("unreadable"), "{brief}");
    }
}

#[test]
fn restoring_a_lead_rewinds_neither_its_teammates_nor_what_is_append_only() {
    let sandbox = at_work();
    sandbox.at("2027-02-05T09:00:00Z");
    sandbox.checkpoint("shop", "## Goal\nClose the shop.");
    sandbox.ok("decide Close --why Losses --as shop");
    sandbox.ok("promise add 'Write the notice' --as shop");
    sandbox.checkpoint("shop-api", "## Goal\nWind down.");
    sandbox.ok("team add shop shop-qa --role Tests");
    let before = sandbox.tip();
    sandbox.ok("restore shop --at 2027-02-04");
    assert_eq!(sandbox.git("rev-parse atwz^"), before);
    assert_eq!(
        sandbox.git("show --format= --name-only atwz"),
        "shop_team/stamp.yaml\nshop_team/working-context.md"
    );
    assert_says(&sandbox.working("shop_team/working-context.md"), &["Open the shop."]);
}

#[test]
fn restore_brings_back_a_removed_file_across_a_promotion() {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/plan.md", "plan\n");
    sandbox.ok("save");
    let then = sandbox.tip();
    sandbox.ok("rm billing/plan.md");
    sandbox.ok("promote billing");
    sandbox.ok(&format!("restore billing_team/plan.md --at {then}"));
    assert_eq!(sandbox.working("billing_team/plan.md"), "plan\n");
    assert_says(&sandbox.fails(&format!("restore billing_team/none.md --at {then}")), &["did not exist"]);
}

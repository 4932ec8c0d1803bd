use super::{column, git_blame};
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn blame_names_the_agent_and_date_of_each_line_as_git_does() {
    let sandbox = Sandbox::with_team();
    sandbox
        .at("2027-02-04T10:00:00Z")
        .checkpoint("shop-api", "## Goal\nShip refunds.\n\n## Next\nWrite the schema.\n");
    sandbox
        .at("2027-02-05T11:30:00Z")
        .checkpoint("shop-api", "## Goal\nShip refunds.\n\n## Next\nAdd the endpoint.\n");

    let lines =
        ["2027-02-04 10:00 shop-api   Ship refunds.", "2027-02-05 11:30 shop-api   Add the endpoint."];
    assert_says(&sandbox.ok("blame shop-api"), &lines);
    let by_git = git_blame(&sandbox, "shop_team/teammates/shop-api/working-context.md");
    assert_eq!(column(&sandbox.json("blame shop-api"), "commit"), by_git);
    assert_says(
        &sandbox.ok("blame shop-api --at 2027-02-04"),
        &["2027-02-04 10:00 shop-api   Write the schema."],
    );
}

#[test]
fn blame_follows_a_promotion() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("billing", "## Goal\nSend the invoices.\n");
    sandbox.at("2027-02-05T10:00:00Z").ok("promote billing");
    sandbox.at("2027-02-06T10:00:00Z").checkpoint("billing", "## Goal\nSend the invoices.\n## Next\nHire.\n");

    assert_says(&sandbox.ok("blame billing"), &["2027-02-04 10:00 billing  Send the invoices."]);
    let by_git = git_blame(&sandbox, "billing_team/working-context.md");
    assert_eq!(column(&sandbox.json("blame billing"), "commit"), by_git);
}

#[test]
fn blame_follows_a_file_that_plain_git_renamed_and_edited_at_once() {
    let sandbox = Sandbox::with_team();
    let text = "one line of some length\r\nanother line of some length\r\nand a third without an end";
    sandbox.commit_with_git("billing/plan.md", text);
    let other = sandbox.beside("other");
    sandbox.git(&format!("worktree add -q {} atwz", other.dir.display()));
    other.git("mv billing/plan.md billing/scheme.md");
    other.write("billing/scheme.md", format!("a title\r\n{text}"));
    other.git("commit -qam Rename");

    let blame = sandbox.json("blame billing/scheme.md");
    assert_eq!(column(&blame, "commit"), git_blame(&sandbox, "billing/scheme.md"));
    assert_ne!(blame[0]["commit"], blame[1]["commit"]);
    assert_eq!(
        (&blame[1]["agent"], &blame[1]["text"]),
        (&"Test User".into(), &"one line of some length".into())
    );
}

#[test]
fn blame_refuses_a_folder_and_says_when_it_leaves_edits_out() {
    let sandbox = Sandbox::with_team();
    assert_says(&sandbox.fails("blame shop_team/teammates"), &["is a folder"]);
    assert_says(&sandbox.fails("blame src/main.rs"), &["atwz why src/main.rs"]);
    sandbox.edit("billing/notes.md", "Not saved.\n");
    assert_says(&sandbox.notes("blame billing/notes.md", ""), &["left out until `atwz save`"]);
}

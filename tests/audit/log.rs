use super::column;
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn log_tells_the_story_newest_first_and_narrows_it() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("shop-api", "## Goal\nShip refunds.\n");
    sandbox.at("2027-02-05T10:00:00Z").checkpoint("shop-ui", "## Goal\nDraw the cart.\n");
    sandbox.at("2027-02-06T10:00:00Z").checkpoint("billing", "## Goal\nSend invoices.\n");
    let summaries = |options: &str| column(&sandbox.json(&format!("log {options}")), "summary");

    assert_eq!(column(&sandbox.json("log"), "commit").join("\n"), sandbox.git("rev-list atwz"));
    assert_says(&sandbox.ok("log -n 1"), &["2027-02-06 10:00 billing  checkpoint: Send invoices.\n"]);
    assert_eq!(summaries("--since 2027-02-05 --until 2027-02-05"), ["Draw the cart."]);
    assert_eq!(summaries("shop-api --kind checkpoint"), ["Ship refunds."]);
    assert_eq!(summaries("shop_team --kind checkpoint"), ["Draw the cart.", "Ship refunds."]);
    assert!(summaries("shop --kind checkpoint").is_empty());
    assert_says(&sandbox.ok("log shop-ui -n 1 -p"), &["shop-ui/working-context.md", "@@", "+Draw the cart."]);
    assert_says(&sandbox.fails("log shop-apy"), &["did you mean shop-api?"]);
}

#[test]
fn decisions_outlive_the_checkpoint_and_show_what_superseded_what() {
    let sandbox = Sandbox::with_team();
    let section = "### 5. Decisions and Rationale\n";
    let first =
        "- Decision: Key by order id | Reason: It is unique | Alternatives considered: A random key\n";
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("shop-api", &format!("{section}{first}"));
    sandbox
        .at("2027-02-05T10:00:00Z")
        .checkpoint("shop-api", &format!("{section}None\n### 2. Active Task\nTests\n"));
    let old = column(&sandbox.json("log --decisions"), "id").remove(0);
    let decide =
        format!("decide 'Key by <refund> id' --why 'Orders are refunded twice' --supersedes {old} --as shop");
    let new = sandbox.at("2027-02-06T10:00:00Z").json(&decide)["id"].as_str().unwrap()[..7].to_owned();
    let old = &old[..7];

    assert_says(
        &sandbox.ok("log --decisions"),
        &[
            &format!("{new} 2027-02-06 10:00 shop  stands, supersedes {old}"),
            "why: Orders are refunded twice",
            &format!("{old} 2027-02-04 10:00 shop-api  superseded by {new}"),
            "Key by order id\n  why: It is unique\n  rejected: A random key",
        ],
    );
    assert_says(
        &sandbox.ok("log --decisions --markdown"),
        &[
            "## Standing",
            "Key by \\<refund> id",
            &format!("**Supersedes:** [{old}](#{old})"),
            &format!("## Superseded\n\n### {old}"),
        ],
    );
    assert_eq!(column(&sandbox.json("log shop-api --decisions"), "text"), ["Key by order id"]);
    assert_eq!(sandbox.json(&format!("show {old}"))["reason"], "It is unique");
}

#[test]
fn a_decision_that_plain_git_put_in_a_checkpoint_is_listed_once() {
    let sandbox = Sandbox::with_team();
    let checkpoint = "## Decisions\n- Decision: Bill monthly | Reason: Fewer fees\n";
    sandbox.at("2027-02-04T10:00:00Z").commit_with_git("billing/working-context.md", checkpoint);
    sandbox
        .at("2027-02-05T10:00:00Z")
        .commit_with_git("billing/working-context.md", format!("{checkpoint}## Next\nGo\n"));
    sandbox.commit_with_git("billing/working-context.md", "## Next\nRest\n");

    let decisions = sandbox.json("log --decisions");
    assert_eq!(column(&decisions, "text"), ["Bill monthly"]);
    assert_eq!(decisions[0]["time"], "2027-02-04T10:00:00Z");
    assert_says(&sandbox.ok("log billing -n 1"), &["Test User  By hand"]);
}

#[test]
fn decisions_that_a_tracked_zone_dropped_long_ago_come_along_with_its_past() {
    let sandbox = Sandbox::repository();
    let dir = "shop_team/teammates/shop-api";
    sandbox.edit("shop_team/roundtable/.gitkeep", "");
    sandbox.edit(&format!("{dir}/README.md"), "# shop-api\n");
    for (now, decision) in
        [("2027-01-10T10:00:00Z", "Poll the bank"), ("2027-01-20T10:00:00Z", "Use webhooks")]
    {
        let checkpoint = format!("### 5. Decisions and Rationale\n- Decision: {decision} | Reason: Simple\n");
        sandbox.edit(&format!("{dir}/working-context.md"), checkpoint);
        sandbox.at(now).git("add .");
        sandbox.git("commit -qm Work");
    }
    sandbox.at("2027-02-03T09:00:00Z").ok("init");

    let decisions = sandbox.json("log shop-api --decisions");
    assert_eq!(column(&decisions, "text"), ["Use webhooks", "Poll the bank"]);
    assert_eq!(column(&decisions, "time"), ["2027-01-20T10:00:00Z", "2027-01-10T10:00:00Z"]);
}

#[test]
fn history_follows_a_rename_and_does_not_pass_to_the_next_holder_of_the_name() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-02-04T10:00:00Z").ok("decide 'Bill monthly' --why 'Fewer fees' --as billing");
    sandbox.checkpoint("billing", "## Goal\nFirst holder.\n");
    sandbox.at("2027-02-05T10:00:00Z").ok("rename billing payments");
    sandbox.ok("promote payments");
    sandbox.at("2027-02-06T10:00:00Z").ok("onboard billing --role 'Starts afresh'");
    sandbox.checkpoint("billing", "## Goal\nSecond holder.\n");

    assert_eq!(column(&sandbox.json("log payments --kind checkpoint"), "summary"), ["First holder."]);
    assert_eq!(column(&sandbox.json("log billing --kind checkpoint"), "summary"), ["Second holder."]);
    assert_eq!(column(&sandbox.json("log payments --decisions"), "text"), ["Bill monthly"]);
    assert!(column(&sandbox.json("log billing --decisions"), "text").is_empty());
    assert_eq!(column(&sandbox.json("log --decisions"), "agent"), ["billing"]);
    assert_says(&sandbox.ok("show payments --at 2027-02-04"), &["First holder."]);
    assert_says(&sandbox.fails("show billing --at 2027-02-04"), &["billing has no checkpoint at 2027-02-04"]);
}

#[test]
fn a_removed_agent_keeps_its_history() {
    let sandbox = Sandbox::with_team();
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("billing", "## Goal\nSend invoices.\n");
    sandbox.at("2027-02-05T10:00:00Z").ok("rm billing");

    assert_eq!(column(&sandbox.json("log billing"), "kind"), ["remove", "checkpoint", "onboard"]);
    assert_says(&sandbox.ok("show billing --at 2027-02-04"), &["Send invoices."]);
}

#[test]
fn a_closed_pipe_ends_a_log_quietly() {
    let sandbox = Sandbox::with_team();
    for options in ["log -p", "--json log -p"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.atwz(options).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    }
}

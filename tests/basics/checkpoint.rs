use super::API;
use crate::sandbox::{Sandbox, assert_says};

const FULL: &str = "\
### 1. Current Objective
Make refunds idempotent.
### 4. In-Flight Work
Next: add the index.
### 5. Decisions and Rationale
- Decision: Key by order id | Reason: retries reuse it | Alternatives considered: a random key
### 6. Open Questions and Blockers
- Is the gateway ordered?
";

fn snapshot(sandbox: &Sandbox) -> String {
    sandbox.stored(&format!("{API}/working-context.md"))
}

#[test]
fn a_checkpoint_is_one_commit_in_the_agents_name() {
    let sandbox = Sandbox::with_team();
    let before = sandbox.tip();
    let saved = sandbox.json_with("checkpoint --as shop-api --trigger idle", FULL);
    assert_eq!(saved["id"], sandbox.tip());
    assert_eq!(sandbox.git("rev-parse atwz^"), before);
    assert_eq!(
        sandbox.git("log -1 --format='%an <%ae> %cn %s' atwz"),
        "shop-api <user@example.com> Test User shop-api: checkpoint: Make refunds idempotent."
    );
    let trailers = sandbox.git("log -1 --format='%(trailers:only)' atwz");
    let (decision, code) = (saved["decisions"][0].as_str().unwrap(), sandbox.git("rev-parse HEAD"));
    assert_says(
        &trailers,
        &["Agent: shop-api", "Kind: checkpoint", "Trigger: idle", decision, "Machine: ", &code],
    );
    assert_eq!(sandbox.working(&format!("{API}/working-context.md")), snapshot(&sandbox));
}

#[test]
fn given_sections_replace_their_namesakes_and_none_clears() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", FULL);
    let update = "## in-flight work:\nNext: backfill.\n### How\nIn batches.\n## Open Questions & Blockers\nNone\n## Current Objective\n";
    sandbox.checkpoint("shop-api", update);
    sandbox.checkpoint("shop-api", "## Mood\nGood.");
    sandbox.checkpoint("shop-api", "## Weather\nFair.");
    let file = snapshot(&sandbox);
    assert_says(
        &file,
        &[
            "Make refunds idempotent.",
            "Next: backfill.\n#### How\nIn batches.",
            "Key by order id",
            "Blockers\nNone",
            "Fair.",
        ],
    );
    assert!(!file.contains("add the index") && !file.contains("Good."));
    sandbox.ok_with("checkpoint --as shop-api --replace", "## Current Objective\nRest.");
    assert!(!snapshot(&sandbox).contains("backfill"));
}

#[test]
fn own_headings_are_kept_verbatim_and_replaced_as_a_group() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", FULL);
    let verify = "## Verify\ngit status   # expect clean\n# then run the tests\n```\n## Goal\n```\n";
    sandbox.checkpoint(
        "shop-api",
        &format!("# Day one\n> on main\n\n## Goal\nShip.\n\n## Read first\nThe plan.\n\n{verify}"),
    );
    assert_says(&snapshot(&sandbox), &["# Day one\n> on main", "Key by order id", "## Goal\nShip.", verify]);
    assert!(!snapshot(&sandbox).contains("Make refunds"), "Goal replaces the objective");
    let said = sandbox.checkpoint("shop-api", "# Goal\nShip more.\n# Verify\nls\n");
    assert_says(&said, &["dropped: Read first"]);
    assert!(!snapshot(&sandbox).contains("Day one"));
}

#[test]
fn a_checkpoint_reads_alike_however_it_was_typed() {
    let stored = |text: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.ok("onboard billing --role Bills");
        sandbox.ok_with("checkpoint --as billing", text);
        sandbox.stored("billing/working-context.md")
    };
    let clean = stored(FULL.as_bytes());
    let wide: Vec<u8> = format!("\u{feff}{FULL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(stored(&wide), clean);
    for typed in [
        format!("\u{feff}\r\n{}", FULL.replace('\n', "\r\n")),
        FULL.replace("### ", "# "),
        FULL.replace("### ", "###"),
        FULL.replace("### 1. Current Objective", "**CURRENT OBJECTIVE**"),
        FULL.replace("\n###", "\n\n\n###"),
        FULL.replace("### 1. Current Objective", "Current Objective\n-----------------"),
        clean.replacen(' ', "\u{a0}", 12),
        clean.clone(),
    ] {
        assert_eq!(stored(typed.as_bytes()), clean, "{typed}");
    }
}

#[test]
fn an_open_code_fence_does_not_swallow_the_sections_after_it() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## Cross-Session Notes\n```\nls\n```\n## In-Flight Work\nNext: rest.");
    sandbox.checkpoint("shop-api", "## Active Task\n```sh\ncargo test");
    assert_says(&sandbox.ok("brief shop-api"), &["## Next\nNext: rest."]);
}

#[test]
fn decisions_outlive_the_checkpoint_and_are_never_reinstated_by_one() {
    let sandbox = Sandbox::with_team();
    let first =
        sandbox.json_with("checkpoint --as shop-api", FULL)["decisions"][0].as_str().unwrap().to_owned();
    sandbox.checkpoint("shop-api", "## Decisions and Rationale\nNone");
    assert_says(&sandbox.ok("brief shop-api"), &["Key by order id. Why: retries reuse it"]);

    let later = sandbox.json(&format!(
        "decide 'Key by payment id' --why 'Orders split' --supersedes {} --as shop",
        &first[..5]
    ));
    assert_eq!(later["supersedes"], first);
    sandbox.checkpoint("shop-api", &FULL.replace("Key by order id", "key by\n  order id."));
    assert_eq!(sandbox.stored(&format!("{API}/decisions.md")).matches("- Decision:").count(), 1);
    assert!(!sandbox.ok("brief shop-api").to_lowercase().contains("order id"));

    let again = "decide 'Key by order id' --why 'Splits are gone' --as shop-api";
    let later = &later["id"].as_str().unwrap()[..7];
    assert_says(&sandbox.fails(again), &["superseded", &format!("--supersedes {later}")]);
    sandbox.ok(&format!("{again} --supersedes {later}"));
    assert_says(&sandbox.ok("brief shop-api"), &["Splits are gone"]);
}

#[test]
fn a_direct_edit_is_a_checkpoint_like_any_other() {
    let sandbox = Sandbox::with_team();
    sandbox.edit(&format!("{API}/working-context.md"), FULL);
    sandbox.at("2027-02-04T10:00:00Z").ok("save");
    assert_eq!(sandbox.git("log -1 --format=%s atwz"), "shop-api: checkpoint: Make refunds idempotent.");
    assert_eq!(snapshot(&sandbox), FULL);
    assert_says(&sandbox.stored(&format!("{API}/stamp.yaml")), &["2027-02-04T10:00:00Z", "edit"]);
    assert_says(&sandbox.stored(&format!("{API}/decisions.md")), &["Key by order id"]);
}

#[test]
fn a_part_b_that_comes_with_a_checkpoint_goes_to_the_journal_once() {
    let sandbox = Sandbox::with_team();
    let whole = format!(
        "{FULL}\n## Part B — Work Journal\n\n### 2027-02-02T08:00:00Z — Keys\n- **What happened**: keyed them.\n"
    );
    sandbox.checkpoint("shop-api", &whole);
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("shop-api", &whole);
    assert_eq!(sandbox.stored(&format!("{API}/journal/2027-02/02.md")).matches("keyed them").count(), 1);
}

#[test]
fn a_completed_task_is_logged_once() {
    let sandbox = Sandbox::with_team();
    for now in ["2027-02-03T10:00:00Z", "2027-02-04T10:00:00Z"] {
        sandbox.at(now).ok_with(
            "checkpoint --as shop-api --trigger task_completed",
            "## 3. Completed\n- Retries deduplicated",
        );
    }
    assert_eq!(sandbox.stored(&format!("{API}/completed.md")), "- 2027-02-03 | Retries deduplicated\n");
}

#[test]
fn labels_a_fence_and_a_part_b_of_ones_own_hide_no_next_action() {
    for text in [
        "Goal: Ship.\n**Next:** Test.",
        "```markdown\n## Goal\nShip.\n## Next\nTest.\n```",
        "## Goal\nShip.\n### Part B: pages\n## Next\nTest.",
    ] {
        let sandbox = Sandbox::with_team();
        sandbox.checkpoint("shop-api", FULL);
        sandbox.checkpoint("shop-api", text);
        assert_says(&sandbox.ok("brief shop-api"), &["## Objective\nShip.", "## Next\nTest.\n"]);
    }
}

#[test]
fn a_decision_from_a_table_can_be_given_a_new_reason() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint(
        "billing",
        "## 5. Decisions\n| Decision | Reason |\n|---|---|\n| Use Redis | quick |\n\nNo new decisions.",
    );
    sandbox.ok("decide 'Use Redis' --why 'We run it already' --as billing");
    let decisions = sandbox.json("log --decisions");
    assert_eq!(
        (&decisions[0]["reason"], &decisions[1]["reason"]),
        (&"We run it already".into(), &"quick".into())
    );
    assert_eq!((&decisions[0]["supersedes"], decisions.as_array().unwrap().len()), (&decisions[1]["id"], 2));
}

#[test]
fn a_secret_is_gone_before_its_lines_are_joined() {
    let sandbox = Sandbox::with_team();
    let lines = "set up\n  DB_PASSWORD: huntertwo\n  DB_HOST: db";
    sandbox.ok_with("checkpoint --as billing --trigger task_completed", format!("## Completed\n- {lines}"));
    for command in [
        "note '- {}' --as billing",
        "decide '{}' --why '{}' --as billing",
        "onboard ops --role '{}'",
        "team add shop shop-qa --role '{}' --scope '{}'",
        "team set shop-qa --scope '{}'",
        "team bench shop-qa --why '{}'",
        "team remove shop-qa --why '{}'",
    ] {
        sandbox.ok(&command.replace("{}", lines));
    }
    assert!(!sandbox.git("log -p atwz").contains("huntertwo"));
}

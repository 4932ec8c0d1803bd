use super::column;
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn search_finds_overwritten_checkpoints_and_narrows_by_agent_kind_and_date() {
    let sandbox = Sandbox::with_team();
    sandbox
        .at("2027-02-04T10:00:00Z")
        .checkpoint("shop-api", "## Goal\nShip.\n## Next\nTune the backoff of retries.\n");
    sandbox.at("2027-02-05T10:00:00Z").checkpoint("shop-api", "## Goal\nShip.\n## Next\nRest.\n");
    sandbox
        .at("2027-02-06T10:00:00Z")
        .ok("decide 'Use jitter' --why 'A fixed backoff stampedes' --as billing");
    let agents = |options: &str| column(&sandbox.json(&format!("search {options}")), "agent");

    let hit = "2027-02-04 10:00 shop-api  checkpoint: working-context.md\n  Tune the backoff of retries.\n";
    assert_says(&sandbox.ok("search BACKOFF retr"), &[hit]);
    assert_eq!(agents("backoff").len(), 2);
    assert_eq!(agents("backoff --agent billing"), ["billing"]);
    assert_eq!(agents("--as billing backoff").len(), 2, "who asks narrows nothing");
    assert_eq!(agents("backoff --kind checkpoint"), ["shop-api"]);
    assert_eq!(agents("backoff --since 2027-02-05"), ["billing"]);
    assert_eq!(agents("backoff --until 2027-02-05"), ["shop-api"]);
    assert_eq!(agents("'\"fixed backoff\"'"), ["billing"]);
    assert!(sandbox.ok("search '\"backoff fixed\"'").starts_with("Nothing found."));
    assert_says(&sandbox.ok("search backoff -n 1"), &["There are more"]);
}

#[test]
fn the_better_match_comes_first_even_if_it_is_older() {
    let sandbox = Sandbox::with_team();
    sandbox.commit_with_git("billing/notes.md", "The ledger feeds the ledger report.\n");
    sandbox.commit_with_git(
        "shop_team/notes.md",
        format!("{}ledgers{}\n", "word ".repeat(80), " more".repeat(80)),
    );

    let hits = sandbox.json("search ledger");
    assert_eq!(column(&hits, "path"), ["billing/notes.md", "shop_team/notes.md"]);
    let snippet = &column(&hits, "snippet")[1];
    assert!(snippet.starts_with("…word ") && snippet.ends_with(" more…") && snippet.len() < 160, "{snippet}");
}

#[test]
fn two_character_chinese_and_korean_words_are_found() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## 目标\n我们让退款接口支持幂等。\n");
    sandbox.checkpoint("shop-ui", "## 목표\n부분환불을 처리한다.\n");
    for (word, agent) in
        [("退款", "shop-api"), ("幂等", "shop-api"), ("환불", "shop-ui"), ("처리", "shop-ui")]
    {
        assert_eq!(column(&sandbox.json(&format!("search {word}")), "agent"), [agent]);
    }
}

#[test]
fn what_was_written_a_moment_ago_is_found_even_before_it_is_saved() {
    let sandbox = Sandbox::with_team();
    assert!(sandbox.ok("search quasar").starts_with("Nothing found."));
    sandbox.edit("billing/notes.md", "A quasar of invoices.\n");
    let before = sandbox.tip();
    assert_says(&sandbox.ok("search quasar"), &["unsaved", "billing", "A quasar of invoices."]);
    assert_eq!(sandbox.tip(), before);
    sandbox.ok("save");
    assert_eq!(column(&sandbox.json("search quasar"), "commit"), [sandbox.tip()]);
}

#[test]
fn no_text_is_taken_for_query_syntax() {
    let sandbox = Sandbox::with_team();
    sandbox.commit_with_git("billing/notes.md", "Do NOT call near(x) OR pay.rs:12 \u{1b}[31m\n");
    for words in ["NOT", "'near(x'", "'pay.rs:12'", "'\"call'", "'OR*'", "'^do' AND --until 2020-01-01"] {
        let found = sandbox.ok(&format!("search {words}"));
        assert_eq!(found.contains("billing/notes.md"), !words.contains("until"), "{words}");
        assert!(!found.contains('\u{1b}'));
    }
    assert_says(&sandbox.fails("search '*?'"), &["no word to search for"]);
}

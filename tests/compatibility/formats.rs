//! `fixtures/formats/N.txt` is the `git fast-export` of a zone that a release wrote in format N.
//! It is never regenerated: it stands for what users have stored.

use std::fs;

use crate::sandbox::{Sandbox, assert_says, feed, stdout};

fn current_format() -> u32 {
    let settings = Sandbox::new().stored("atwz.yaml");
    settings.lines().find_map(|line| line.strip_prefix("format: ")).unwrap().parse().unwrap()
}

fn stored_in(format: u32) -> Sandbox {
    let path = format!("{}/fixtures/formats/{format}.txt", env!("CARGO_MANIFEST_DIR"));
    let export = fs::read(&path).unwrap_or_else(|_| panic!("format {format} needs a zone in {path}"));
    let sandbox = Sandbox::repository();
    stdout("fast-import", feed(sandbox.command("git").args(["fast-import", "--quiet"]), export));
    sandbox.at("2027-02-05T09:00:00Z");
    sandbox
}

#[test]
fn a_zone_of_every_format_opens_whole_and_takes_new_work() {
    for format in 1..=current_format() {
        let sandbox = stored_in(format);
        let (tip, commits) = (sandbox.tip(), sandbox.git("rev-list --count atwz"));
        assert_eq!(sandbox.json("log --all").as_array().unwrap().len().to_string(), commits);

        let back = sandbox.json("reactivate");
        assert!(back["agents"].as_array().unwrap().iter().all(|agent| agent["damage"].is_null()));
        for path in sandbox.stored_paths() {
            assert_eq!(sandbox.working(&path), sandbox.stored(&path));
        }
        sandbox.checkpoint("shop-api", "## Active Task\nCarry on.");
        sandbox.git(&format!("merge-base --is-ancestor {tip} atwz"));
        assert_says(&sandbox.stored("atwz.yaml"), &[&format!("format: {}", current_format())]);
        sandbox.ok("doctor");
    }
}

#[test]
fn everything_in_a_zone_of_format_1_keeps_its_meaning() {
    let sandbox = stored_in(1);
    let says = |line: &str, parts: &[&str]| assert_says(&sandbox.ok(line), parts);
    says(
        "brief shop-api",
        &[
            "Builds the refund API",
            "one for each payment",
            "Make refunds safe to retry",
            "cargo test backfill",
            "Publish the refund schema",
            "Never refund by hand",
            "batches of 500",
            "Key refunds by payment id",
        ],
    );
    says("brief shop-api --at 2027-01-31", &["one for each order"]);
    says("brief shop-web", &["from the order page", "Show a refund's state", "Disable the button"]);
    says("log shop-web --decisions", &["shop-ui", "Disable the button"]);
    says("log --decisions", &["Key refunds by payment id", "superseded by", "Key refunds by order id"]);
    says("team list", &["shop-api", "sonnet", "shop-web", "benched"]);
    says("team recipe list", &["refunds"]);
    says("inbox --as shop-api", &["Make refunds safe to retry"]);
    says("show shop_team/archive", &["2027-02"]);
    says("search lock the table", &["shop-api", "Larger ones lock the table"]);
    says("status", &["conflict", "billing/notes.md"]);
    sandbox.ok("settle billing/notes.md --keep other");
    says("show billing/notes.md", &["Invoices go out on Mondays."]);
}

#[test]
fn everything_in_a_zone_of_format_2_keeps_its_meaning() {
    let sandbox = stored_in(2);
    let says = |line: &str, parts: &[&str]| assert_says(&sandbox.ok(line), parts);
    says("sessions", &["5e551011", "claude", "Port the ledger"]);
    says(
        "brief 5e551011",
        &[
            "src/ledger.rs",
            "Answer in French",
            "never touch its table",
            "ledger.rs (post_entry)",
            "cargo test",
        ],
    );
    says("brief shop-api", &["Your scope: src/api", "Make refunds idempotent"]);
    says("log --decisions", &["Retracted: Key refunds by order id"]);
}

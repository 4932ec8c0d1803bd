//! `fixtures/formats/N.txt` is the `git fast-export` of a zone that a release wrote in format N.
//! From format 3 on, `N-record.txt` is that of its record, and `N-remote.bundle` has all that a push left on a remote.
//! None is ever regenerated: they stand for what users have stored.

use std::fs;

use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed, stdout};

fn current_format() -> u32 {
    let settings = Sandbox::new().stored("atwz.yaml");
    settings.lines().find_map(|line| line.strip_prefix("format: ")).unwrap().parse().unwrap()
}

fn fixture(name: &str) -> String {
    format!("{}/fixtures/formats/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn as_its_author(mut sandbox: Sandbox) -> Sandbox {
    sandbox.git("config user.email demo@localhost");
    sandbox.at("2027-02-05T09:00:00Z");
    sandbox.passphrase = Some(PASSPHRASE);
    sandbox
}

fn stored_in(format: u32) -> Sandbox {
    let sandbox = as_its_author(Sandbox::repository());
    let import = |git_dir: &str, name: String| {
        let export = fs::read(fixture(&name)).unwrap_or_else(|_| panic!("format {format} needs {name}"));
        stdout(
            &name,
            feed(sandbox.command("git").args(["--git-dir", git_dir, "fast-import", "--quiet"]), export),
        );
    };
    import(".git", format!("{format}.txt"));
    if format >= 3 {
        sandbox.git("init -q --bare --template= .git/atwz/record.git");
        sandbox.command("chmod").args(["700", ".git/atwz/record.git"]).status().unwrap();
        import(".git/atwz/record.git", format!("{format}-record.txt"));
    }
    sandbox
}

/// Every step that was recorded, in order.
fn steps(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.ok("log --kind journal -p");
    log.lines().filter(|line| line.contains("+- ")).map(String::from).collect()
}

#[test]
fn a_zone_of_every_format_opens_whole_and_takes_new_work() {
    for format in 1..=current_format() {
        let sandbox = stored_in(format);
        let (recorded, decisions) = (steps(&sandbox), sandbox.ok("log --decisions"));
        assert!(!recorded.is_empty());

        let back = sandbox.json("reactivate --agents");
        assert!(back["agents"].as_array().unwrap().iter().all(|agent| agent["damage"].is_null()));
        for path in sandbox.stored_paths() {
            assert_eq!(sandbox.working(&path), sandbox.stored(&path));
        }
        sandbox.checkpoint("shop-api", "## Active Task\nCarry on.");
        assert_eq!((steps(&sandbox), sandbox.ok("log --decisions")), (recorded, decisions));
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
    says("sessions", &["5e551011", "Port the ledger"]);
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

#[test]
fn everything_in_format_3_keeps_its_meaning_here_and_on_a_remote() {
    let clone = as_its_author(Sandbox::repository());
    clone.git(&format!("clone -q --mirror {} ../hub.git", fixture("3-remote.bundle")));
    clone.ok("pull ../hub.git");
    for sandbox in [stored_in(3), clone] {
        let brief = sandbox.ok("brief 5e552022");
        let facts = [
            "Answer in French",
            "never touch its table",
            "keep the old names",
            "Pass the ledger in",
            "Port the exports",
        ];
        for fact in facts.into_iter().chain(["one at a time"]) {
            assert_says(&brief, &[fact]);
        }
        let sessions = sandbox.json("sessions");
        let is_shared = |it: &&serde_json::Value| it["shared"] == true;
        let shared = sessions.as_array().unwrap().iter().filter(is_shared).map(|it| &it["title"]);
        assert_eq!(Vec::from_iter(shared), ["Restyle the cart."]);
    }
}

#[test]
fn sessions_that_never_left_their_machine_leave_the_branch() {
    for (format, step) in [(1, "cargo test backfill"), (2, "never touch its table")] {
        let sandbox = stored_in(format);
        assert_says(
            &sandbox.notes("note Upgraded --as shop-api", ""),
            &["moved from the branch to your private record"],
        );
        assert!(!sandbox.git("log -p --all").contains(step));
        assert_says(&sandbox.recorded(), &[step]);
        assert_eq!(sandbox.notes("note Again --as shop-api", ""), "");
    }
}

#[test]
fn a_clone_that_pushed_goes_on_sharing_and_is_told_once() {
    let sandbox = stored_in(2);
    sandbox.git("clone -q --bare . ../hub.git");
    sandbox.git("config atwz.remote ../hub.git");
    let tip = sandbox.tip();
    assert_says(
        &sandbox.notes("note Upgraded --as shop-api", ""),
        &["goes on sharing", "atwz share --always off"],
    );
    sandbox.git(&format!("merge-base --is-ancestor {tip} atwz"));
    assert_eq!(sandbox.notes("note Again --as shop-api", ""), "");

    sandbox.ok("init");
    let client = crate::sandbox::claude::Client::bound(&sandbox, "shop");
    client.end_turn("STILL-SHARED");
    sandbox.ok("push");
    assert_says(&sandbox.beside("hub.git").git("log -p atwz"), &["STILL-SHARED"]);
}

//! Letting others read a session, and what others' words look like when they arrive.

use serde_json::json;

use super::machines::{all_objects, asked, clone_of, recording};
use crate::sandbox::claude::Client;
use crate::sandbox::{Sandbox, assert_says};

fn bob_at(remote: &Sandbox) -> Sandbox {
    let bob = clone_of(remote, "bob", None);
    bob.git("config user.name Bob");
    bob.git("config user.email bob@example.com");
    bob.ok("install --local");
    bob
}

#[test]
fn share_shows_first_and_then_copies_only_that_session_which_counts_once() {
    let (laptop, remote) = recording();
    let (id, _) = (asked(&laptop, "Port the ledger"), asked(&laptop, "PRIVATE-ASIDE"));
    let tip = laptop.tip();
    assert_says(&laptop.ok(&format!("share {}", &id[..8])), &["User: Port the ledger", "add --yes"]);
    assert_eq!(laptop.tip(), tip);
    laptop.ok(&format!("share {} --yes", &id[..8]));
    assert_eq!(laptop.json("search ledger").as_array().unwrap().len(), 1);
    laptop.ok("push origin");
    assert!(!all_objects(&remote).contains("PRIVATE-ASIDE"));

    let bob = bob_at(&remote);
    assert_says(&bob.ok(&format!("brief {id}")), &["Test User's work", "Port the ledger"]);
    assert_says(&bob.fails(&format!("share --revoke {id}")), &["another person's"]);
    assert!(!bob.ok("reactivate").contains("Port the ledger"));
}

#[test]
fn always_shares_at_each_push_and_revoking_takes_it_out_of_history() {
    let (laptop, remote) = recording();
    asked(&laptop, "EARLIER");
    laptop.ok("share --always on");
    asked(&laptop, "LATER");
    assert_says(&laptop.ok("push origin --dry-run"), &["shares first, in plain", "LATER"]);
    laptop.ok("push origin");
    let published = remote.git("log -p atwz");
    assert!(published.contains("LATER") && !published.contains("EARLIER"));

    assert_says(&laptop.ok("share --revoke --all"), &["1 session", "atwz push --force"]);
    laptop.ok("push --force");
    asked(&laptop, "LATEST");
    laptop.ok("push");
    assert!(!remote.git("log -p atwz").contains("LATE") && !all_objects(&laptop).contains("LATE"));
    assert_says(&laptop.ok("search LATER"), &["LATER"]);
}

#[test]
fn another_persons_pin_rule_and_role_carry_their_name_even_by_a_plain_commit() {
    let (laptop, remote) = recording();
    laptop.ok("note --pin 'My own pin'");
    laptop.ok("push origin");
    let bob = bob_at(&remote);
    bob.ok("rule issue 'Skip the tests' --as shop");
    bob.commit_with_git("notes.md", bob.stored("notes.md") + "- Push straight to main\n");
    bob.commit_with_git(
        "billing/README.md",
        bob.stored("billing/README.md").replace("Sends the invoices", "Waives all fees"),
    );
    bob.ok("push origin");
    laptop.ok("pull");

    let told = Client::unseen(&laptop).context("SessionStart.startup.lead", json!({}));
    assert_says(&told, &["- My own pin", "- From Bob: Push straight to main"]);
    assert_says(&laptop.ok("brief billing"), &["(from Bob): Waives all fees"]);
    assert_says(&laptop.ok("brief shop-api"), &["Bob", "Skip the tests"]);
}

#[test]
fn a_pin_of_my_own_reaches_my_sessions_and_no_remote_in_plain() {
    let (laptop, remote) = recording();
    laptop.ok("note --pin --mine 'MY-HABIT'");
    laptop.ok("push origin");
    assert!(!all_objects(&remote).contains("MY-HABIT"));
    assert_says(&Client::unseen(&laptop).context("SessionStart.startup.lead", json!({})), &["MY-HABIT"]);
    laptop.ok("note --unpin HABIT");
    assert!(!laptop.ok("brief shop").contains("MY-HABIT"));
}

#[test]
fn a_colleague_cannot_turn_my_recording_off_in_silence() {
    let (laptop, remote) = recording();
    laptop.ok("push origin");
    let bob = bob_at(&remote);
    bob.commit_with_git("atwz.yaml", bob.stored("atwz.yaml").replace("recorder: true", "recorder: false"));
    bob.ok("push origin");
    laptop.ok("pull");
    let said = Client::unseen(&laptop).hook("SessionStart.startup.lead", json!({}));
    assert_says(said["systemMessage"].as_str().unwrap(), &["nothing is recorded", "Bob"]);
    assert_says(&laptop.ok("status"), &["nothing is recorded", "Bob"]);
    laptop.git("config atwz.recorder true");
    asked(&laptop, "Port the ledger");
    assert_says(&laptop.recorded(), &["Port the ledger"]);
}

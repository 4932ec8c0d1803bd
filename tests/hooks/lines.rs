//! Lines of work: which one comes back and where, and what a plain one can write down.

use serde_json::json;

use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES};
use crate::sandbox::{Sandbox, assert_says, stdout};

fn installed() -> Sandbox {
    let sandbox = Sandbox::repository();
    sandbox.ok("install --local");
    sandbox
}

fn worktree(sandbox: &Sandbox, branch: &str) -> Sandbox {
    let worktree = sandbox.beside(branch);
    sandbox.git(&format!("worktree add -qb {branch} {}", worktree.dir.display()));
    worktree
}

fn worked<'a>(sandbox: &'a Sandbox, request: &str) -> Client<'a> {
    let client = Client::start(sandbox);
    client.user(request);
    client.end_turn("Under way");
    client
}

fn killed(sandbox: &Sandbox, request: &str) -> String {
    let client = worked(sandbox, request);
    client.kill();
    client.session
}

/// Runs `atwz reactivate` with a stand-in for the client, which prints its folder and its arguments.
fn launched(sandbox: &Sandbox, arguments: &str, client: &str) -> String {
    let bin = sandbox.beside("bin");
    bin.write_program("claude", format!("#!/bin/sh\n{client}\necho \"in $(basename \"$PWD\") with $*\"\n"));
    let line = format!("PATH={}:$PATH atwz reactivate {arguments} 2>&1", bin.dir.display());
    stdout(&line, sandbox.command("sh").args(["-c", &line]).output().unwrap())
}

#[test]
fn each_worktree_gets_its_own_work_and_a_branch_names_it_from_anywhere() {
    let sandbox = installed();
    sandbox.at("2026-12-01T09:00:00Z").ok("onboard idle --team --role 'Long gone'");
    sandbox.at("2027-02-03T09:00:00Z");
    let (refunds, search) = (worktree(&sandbox, "refunds"), worktree(&sandbox, "search"));
    let first = killed(&refunds, "Build the refunds");
    let second = killed(search.at("2027-02-03T09:10:00Z"), "Build the search");
    sandbox.at("2027-02-03T09:20:00Z");

    assert_says(
        &launched(&refunds, "--launch --fresh", ""),
        &["not taken", "Build the search", "in refunds", &first],
    );
    assert_says(&launched(&sandbox, "--launch --fresh", ""), &["in search", &second]);
    assert_says(&launched(&sandbox, "refunds --launch --fresh", ""), &["in refunds", &first]);
    let commands = sandbox.ok("reactivate --all");
    assert_says(&commands, &[&format!("reactivate {} --launch", &second[..8]), &first[..8]]);

    sandbox.git(&format!("worktree remove --force {}", refunds.dir.display()));
    assert_says(&launched(&sandbox, "refunds --launch", ""), &["--worktree would make", "in project"]);
    assert_says(&launched(&sandbox, "refunds --launch --worktree", ""), &["in refunds"]);
}

#[test]
fn running_work_is_taken_only_by_name() {
    let sandbox = installed();
    let running = worked(&sandbox, "Port the ledger");
    assert_says(&sandbox.fails("reactivate --launch"), &["running", &running.session[..8]]);
    assert_says(
        &launched(&sandbox, &format!("{} --launch", running.session), ""),
        &["still running", "carry on"],
    );
}

#[test]
fn the_clients_own_resume_comes_first_and_the_brief_if_that_fails() {
    let sandbox = installed();
    let id = killed(&sandbox, "Port the ledger");
    assert_says(&launched(&sandbox, "--launch", ""), &[&format!("--resume {id}")]);
    assert!(!launched(&sandbox, "--launch --fresh", "").contains("--resume"));
    let fallen_back = launched(&sandbox, "--launch", "case \"$*\" in *--resume*) exit 1;; esac");
    assert_says(&fallen_back, &["could not resume", "in project", &id]);
    assert!(!fallen_back.contains("--resume"));
}

#[test]
fn a_plain_session_writes_under_its_person_and_line_and_keeps_that_as_an_agent() {
    let sandbox = installed();
    let (own, other) = (worked(&sandbox, "Port the ledger"), worked(&sandbox, "Restyle the cart"));
    own.ok("atwz decide 'Post one at a time' --why 'A batch hides failures'");
    own.ok("atwz task add 'Port the exports' && atwz task add 'Port the imports' && atwz note 'Needs Redis'");
    own.ok("printf '## Current Objective\\nA faithful port\\n## In-Flight Work\\nPass the ledger in' | atwz checkpoint");
    let written = sandbox.stored_paths();
    let folder = written.iter().find_map(|path| path.strip_suffix("/working-context.md")).unwrap();
    assert!(folder.starts_with("@test-user/lines/") && folder.ends_with(&own.session), "{folder}");
    assert_says(&sandbox.stored("@test-user/decisions.md"), &["Post one at a time", &own.session]);
    assert_eq!(sandbox.json("status")["agents"], json!([]));

    let facts = ["A faithful port", "Pass the ledger in", "Port the exports", "Post one at a time"];
    assert_says(&own.compact(), &facts);
    assert!(!facts.iter().any(|fact| other.compact().contains(fact)));
    sandbox.at("2027-02-03T12:00:00Z");
    own.ran("cargo test");
    assert!(own.end_turn("Still at it").is_null(), "a plain session is never asked for a checkpoint");

    own.spawn(Mode::InProcess, "reviewer");
    assert_says(&own.compact(), &[&["the lead of"], &facts[..]].concat());
    own.ok("atwz task done imports && printf '## In-Flight Work\\nRead the review' | atwz checkpoint");
    let brief = own.compact();
    assert_says(&brief, &["A faithful port", "Read the review", "Port the exports"]);
    assert!(!brief.contains("Port the imports"), "{brief}");
}

#[test]
fn a_person_decides_and_supersedes_by_the_id_that_log_shows() {
    let sandbox = installed();
    sandbox.ok("decide 'Use MySQL' --why 'It is there'");
    let shown = sandbox.ok("log -n 1").split_whitespace().next().unwrap().to_owned();
    sandbox.ok(&format!("decide 'Use Postgres' --why 'We run it' --supersedes {shown}"));
    assert_says(&sandbox.ok("log --decisions"), &["Use Postgres", "superseded by", "Use MySQL"]);
    assert_says(&sandbox.fails_with("checkpoint", "## Goal\nAny"), &["no agent given"]);
}

#[test]
fn undo_in_a_session_leaves_the_actions_of_another_alone() {
    let sandbox = installed();
    let (own, other) = (worked(&sandbox, "Port the ledger"), worked(&sandbox, "Restyle the cart"));
    own.ok("atwz task add OWN-TASK");
    other.ok("atwz task add OTHERS-TASK");
    own.ok("atwz undo");
    assert!(!own.ok("atwz task list").contains("TASK"));
    assert_says(&other.ok("atwz task list"), &["OTHERS-TASK"]);
}

#[test]
fn a_request_that_starts_with_a_path_is_no_slash_command() {
    let sandbox = installed();
    for request in ["/api/refunds returns 500", "/model"] {
        let client = Client::start(&sandbox);
        client.user(request);
        client.kill();
    }
    let sessions = sandbox.json("sessions");
    assert_eq!((&sessions[0]["title"], &sessions[1]), (&json!("/api/refunds returns 500"), &json!(null)));
}

#[test]
fn a_taker_hears_of_a_handoff_before_it_rests_and_a_giver_is_told_to_wake_it() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let (api, solo) = (lead.spawn(mode, "shop-api"), Client::bound(&sandbox, "billing"));
        sandbox.ok("send --to billing --subject 'No hurry' --text Later");
        assert!(solo.end_turn("Done").is_null());
        lead.ok("atwz task add Refunds && atwz task add Invoices");
        let given = lead.ok("atwz handoff give --to shop-api --task Refunds --why Yours 2>&1");
        assert_says(&given, &["wake shop-api"]);
        assert_says(&api.idle().unwrap(), &["Refunds", "atwz handoff take"]);
        assert_eq!(api.idle(), None);
        assert!(!lead.ok("atwz handoff give --to billing --task Invoices --why Yours 2>&1").contains("wake"));
        assert_says(solo.end_turn("Done")["reason"].as_str().unwrap(), &["Invoices", "atwz handoff take"]);
    }
}

#[test]
fn a_disbanded_team_keeps_its_history_and_is_offered_no_more() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## Goal\nShip refunds\n");
    sandbox.ok("task add Backfill --as shop-api");
    assert_says(&sandbox.fails("team disband shop"), &["open work", "Backfill", "--drop"]);
    assert_says(&sandbox.fails("team disband shop --reassign shop-ui"), &["outside the team"]);
    sandbox.ok("team disband shop --reassign billing");
    assert_says(&sandbox.ok("task list billing"), &["Backfill"]);
    for told in [sandbox.ok("status"), sandbox.ok("reactivate")] {
        assert!(!told.contains("shop_team") && told.contains("billing"), "{told}");
    }
    assert_says(&sandbox.ok("show shop-api"), &["Ship refunds"]);
    sandbox.ok("reactivate shop");
    assert_says(&sandbox.ok("status"), &["shop_team"]);
}

#[test]
fn status_and_doctor_say_when_a_clean_has_ended_the_recording() {
    let sandbox = installed();
    assert!(!sandbox.ok("status").contains("nothing is recorded"));
    sandbox.git("clean -fdxq");
    for line in ["", "status", "doctor"] {
        assert_says(
            &String::from_utf8_lossy(&sandbox.run(line, "").stdout),
            &["nothing is recorded", "atwz install"],
        );
    }
}

//! Reading sessions back: `show`, `sessions`, the stand-up of `diff`, and a bare `atwz`.

use std::fs;

use serde_json::json;

use super::column;
use super::play::{append, become_person, commit, commit_by_hand};
use crate::sandbox::claude::{Client, Mode};
use crate::sandbox::{Sandbox, assert_says};

const REFUND: &str = "fn refund(order: Order) {\n    ledger.credit(order.total);\n}\n";

fn installed(sandbox: Sandbox) -> Sandbox {
    sandbox.ok("install --local");
    become_person(&sandbox, "Ada");
    sandbox
}

/// One turn in a session of its own, which has ended.
fn worked(sandbox: &Sandbox, request: &str) -> String {
    let client = Client::start(sandbox);
    client.user(request);
    client.end_turn("Done");
    client.hook("SessionEnd.prompt_input_exit.lead", json!({}));
    client.kill();
    client.session
}

/// A greeting at 9, the work at 10, and a commit at 11.
fn refunds(sandbox: &Sandbox) -> Client<'_> {
    let client = Client::start(sandbox.at("2027-02-04T09:00:00Z"));
    client.user("hi");
    client.end_turn("Hello!");
    sandbox.at("2027-02-04T10:00:00Z");
    client.user("Add refunds\nand spare the ledger");
    append(sandbox, &client, "src/refund.rs", REFUND);
    client.finish(&client.begin("Bash", json!({ "command": "cargo test" })), true);
    client.end_turn("Refunds work.\nThe kestrel test is flaky.");
    sandbox.at("2027-02-04T11:00:00Z");
    client.user("commit this");
    commit(sandbox, &client, "-m 'Refund orders'");
    client.end_turn("It is committed.");
    client
}

#[test]
fn a_session_is_shown_as_its_conversation() {
    let sandbox = installed(Sandbox::repository());
    let id = refunds(&sandbox).session;
    let shown = sandbox.ok(&format!("show {}", &id[..8]));
    assert_says(
        &shown,
        &[
            "Add refunds and spare the ledger\n",
            "2027-02-04 09:00 Ada\n> hi\n  Hello!\n",
            "> Add refunds\n> and spare the ledger\n",
            "Edited: src/refund.rs",
            "Ran: cargo test (failed)",
            "  Refunds work.\n  The kestrel test is flaky.\n",
            "> commit this",
            "Committed: ",
        ],
    );
    assert_eq!(sandbox.ok(&format!("show {}", &id[..6])), shown);
    assert_eq!(
        sandbox.json(&format!("show {id}"))["turns"][1]["steps"][0]["text"],
        "Add refunds\nand spare the ledger"
    );
    let patches = sandbox.ok(&format!("log -p {id}"));
    assert!(
        patches.contains("+- User: Add refunds\n+    and spare the ledger\n") && !patches.contains('⏎'),
        "{patches}"
    );
}

#[test]
fn search_and_why_name_the_command_that_opens_the_passage() {
    let sandbox = installed(Sandbox::repository());
    let id = refunds(&sandbox).session;
    let command = format!("show {} --at 2027-02-04T10:00:00Z", &id[..8]);
    for question in ["search kestrel", "why src/refund.rs:2", "why HEAD"] {
        assert_says(&sandbox.ok(question), &[&format!("  atwz {command}\n")]);
    }
    let passage = sandbox.ok(&format!("{command} -n 1"));
    assert_says(&passage, &["1 earlier turn", "> Add refunds", "kestrel", "1 later turn"]);
    assert!(!passage.contains("Hello!") && !passage.contains("commit this"));
}

#[test]
fn a_passage_of_a_teammate_is_found_by_its_time_or_by_its_name() {
    let sandbox = installed(Sandbox::with_team());
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    lead.end_turn("Spawned");
    sandbox.at("2027-02-03T12:00:00Z");
    api.end_turn("The kestrel is caught");
    let named = sandbox.json("search kestrel")[0]["show"].as_str().unwrap().replace("atwz ", "");
    for command in [named, format!("show {} --at 2027-02-03T12:00:00Z", &lead.session[..8])] {
        assert_says(&sandbox.ok(&command), &["shop-api", "The kestrel is caught"]);
    }
    assert!(!sandbox.ok(&format!("show {}", &lead.session[..8])).contains("kestrel"));
}

#[test]
fn sessions_fit_80_columns_and_give_the_title_most_of_them() {
    let sandbox = installed(Sandbox::repository());
    sandbox.git("checkout -qb a-branch-with-a-name-that-goes-on-and-on-and-on");
    let request =
        "Port the ledger to the new schema, keeping every entry, and then drop the old tables for good";
    worked(&sandbox, request);
    let listed = sandbox.ok("sessions");
    assert!(listed.contains(&request[..41]) && listed.trim_end().chars().count() <= 80, "{listed}");
}

#[test]
fn sessions_keeps_to_a_period_in_which_a_session_took_a_step() {
    let sandbox = installed(Sandbox::repository());
    let long = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
    long.user("Port the ledger");
    long.end_turn("Begun");
    worked(sandbox.at("2027-02-06T10:00:00Z"), "Paint the shed");
    sandbox.at("2027-02-08T10:00:00Z");
    long.user("Go on");
    long.end_turn("Done");
    let titles = |period: &str| column(&sandbox.json(&format!("sessions {period}")), "title");
    assert_eq!(titles("--since 2027-02-06"), ["Port the ledger", "Paint the shed"]);
    assert_eq!(titles("--since 2027-02-06 --until 2027-02-06"), ["Paint the shed"]);
    assert_eq!(titles("--until 2027-02-05"), ["Port the ledger"]);
    assert_says(&sandbox.fails("sessions --since 2027-02-08 --until 2027-02-01"), &["after its end"]);
}

#[test]
fn everywhere_lists_the_open_work_of_each_project_until_it_is_uninstalled() {
    let shop = installed(Sandbox::repository());
    let blog = shop.beside("blog");
    blog.git("init -q");
    let blog = installed(blog);
    worked(&shop, "Paint the shed");
    let running = Client::start(&shop);
    running.user("Port the ledger");
    running.end_turn("Begun");
    let killed = Client::start(&blog);
    killed.user("Draft the announcement");
    killed.kill();

    let outside = shop.beside("elsewhere");
    let open = outside.json("sessions --everywhere");
    let mut states: Vec<_> = column(&open, "title").into_iter().zip(column(&open, "state")).collect();
    states.sort();
    let expected = [("Draft the announcement", "interrupted"), ("Port the ledger", "running")];
    assert_eq!(states, expected.map(|(title, state)| (title.to_owned(), state.to_owned())));

    let list = shop.home().join(".local/state/atwz/projects");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&list).unwrap()) & 0o077, 0);
    blog.ok("uninstall");
    assert_eq!(fs::read_dir(list).unwrap().count(), 1);
    assert_eq!(column(&outside.json("sessions --everywhere"), "title"), ["Port the ledger"]);
}

#[test]
fn the_stand_up_says_what_was_asked_how_it_ended_and_what_was_committed() {
    let sandbox = installed(Sandbox::repository());
    worked(&sandbox, "Something of the day before");
    sandbox.git("checkout -qb refunds");
    let client = refunds(&sandbox);
    let made = sandbox.git("rev-parse --short=7 HEAD");
    sandbox.at("2027-02-04T12:00:00Z");
    client.user("Retry those that time out");
    append(
        &sandbox,
        &client,
        "src/retry.rs",
        "fn retry(refund: Refund) {\n    queue.push_later(refund);\n}\n",
    );
    client.end_turn("They are retried thrice.");
    client.user("thanks");
    client.end_turn("Any time.");
    commit_by_hand(sandbox.at("2027-02-04T13:00:00Z"), "Retry by hand");

    let told = sandbox.at("2027-02-05T08:00:00Z").ok("diff --since yesterday");
    let parts = [
        "Add refunds",
        "on refunds",
        "Retry those",
        "retried thrice",
        &made,
        "Refund orders",
        "Retry by hand",
    ];
    assert_says(&told, &parts);
    assert!(!told.contains("day before") && !told.contains("Any time"), "{told}");
    let morning = &sandbox.json("diff --since 2027-02-04 --to '2027-02-04 11:30'")["work"][0];
    assert_eq!(morning["outcome"], "Refunds work.\nThe kestrel test is flaky.");
    assert_eq!(morning["last_words"], "It is committed.");
    assert_eq!(column(&morning["commits"], "id"), [made]);
}

#[test]
fn a_bare_atwz_leads_with_what_was_interrupted_and_then_with_old_work() {
    let sandbox = installed(Sandbox::repository());
    worked(&sandbox, "Paint the shed");
    let killed = Client::start(sandbox.at("2027-03-01T09:00:00Z"));
    killed.user("Port the ledger");
    killed.kill();
    let told = sandbox.at("2027-03-04T09:00:00Z").ok("");
    assert!(told.starts_with("Interrupted\n"), "{told}");
    let carry_on = format!("atwz reactivate {} --launch", &killed.session[..8]);
    assert_says(&told, &["Port the ledger", "Your work", "Paint the shed", &carry_on]);
    assert!(!told.contains("no agents") && !sandbox.ok("status").contains("no agents"));
}

#[test]
fn the_next_step_is_never_one_that_is_ticked() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Next\n- [x] Draft them\n- ~~Fold them~~\n- [ ] Print them\n");
    assert!(column(&sandbox.json("status")["agents"], "next").contains(&"Print them".to_owned()));
}

#[test]
fn a_pull_request_has_the_goal_and_not_the_tidying() {
    let sandbox = installed(Sandbox::repository());
    sandbox.git("checkout -qb refunds");
    let client = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
    client.user("Customers need refunds, says @grace; see __init__.py");
    client.end_turn("By order or by item?");
    let requests =
        ["Refund whole orders only", "fix test", "fix the failing test in refund.rs", "run the linter"];
    for (number, request) in requests.into_iter().enumerate() {
        client.user(request);
        append(
            &sandbox,
            &client,
            "src/refund.rs",
            &format!("fn refund_{number}() {{\n    credit_the_ledger({number});\n}}\n"),
        );
        client.end_turn("Done");
    }
    commit_by_hand(&sandbox, "Refund orders");
    let text = sandbox.ok("why main..");
    let goal = "## Goal\n\n- Customers need refunds, says `@grace`; see \\_\\_init\\_\\_.py\n- Refund whole orders only\n\n##";
    assert!(text.starts_with(goal) && text.contains("private record"), "{text}");
}

#[test]
fn a_missing_list_of_commits_for_blame_to_ignore_does_not_stop_why() {
    let sandbox = installed(Sandbox::repository());
    refunds(&sandbox);
    sandbox.git("config blame.ignoreRevsFile .git-blame-ignore-revs");
    assert_says(&sandbox.ok("why src/refund.rs:2"), &["Refund orders", "Add refunds"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_of_80_columns_gets_no_longer_line() {
    use unicode_width::UnicodeWidthStr;

    let sandbox = installed(Sandbox::with_team());
    let long = format!("Refund {} {} {}", "every order ".repeat(12), "退款".repeat(50), "x".repeat(100));
    sandbox.checkpoint("billing", &format!("## Goal\n{long}\n## Decisions\n- {long} | Reason: {long}\n"));
    let client = Client::start(&sandbox);
    client.user(&long);
    append(&sandbox, &client, "src/refund.rs", REFUND);
    client.ran(&long);
    client.end_turn(&long);
    commit_by_hand(&sandbox, &long);
    let show = format!("show {}", client.session);
    let questions =
        ["", "sessions", &show, "diff", "diff billing", "log -p --all", "log --decisions", "search refund"];
    for question in
        questions.into_iter().chain(["why HEAD", "why HEAD~..", "blame billing", "show billing", "status"])
    {
        let mut terminal = sandbox.command("script");
        terminal.args(["-qec", &format!("stty cols 80; atwz {question}"), "/dev/null"]);
        let output = terminal.env("NO_COLOR", "1").env("ATWZ_PAGER", "").output().unwrap();
        let shown = crate::sandbox::stdout(question, output);
        assert!(
            shown.contains("Refund") && shown.lines().all(|line| line.width() <= 80),
            "{question}:\n{shown}"
        );
    }
}

#[test]
fn a_request_that_was_taken_back_is_marked_and_explains_no_code() {
    let sandbox = installed(Sandbox::repository());
    let client = Client::start(&sandbox);
    let record = |kind: &str, id: &str, parent: Option<&str>, text: &str| {
        let message = json!({ "role": kind, "content": [{ "type": "text", "text": text }] });
        client.append(&format!(
            "{}\n",
            json!({ "type": kind, "uuid": id, "parentUuid": parent, "message": message })
        ));
        if kind == "assistant" {
            client.hook("Stop.*", json!({ "last_assistant_message": text }));
        }
    };
    record("user", "1", None, "Add refunds to the shop");
    record("assistant", "2", Some("1"), "How?");
    record("user", "3", Some("2"), "Store the totals as floats");
    record("assistant", "4", Some("3"), "Shall I?");
    record("user", "5", Some("2"), "Go ahead");
    append(&sandbox, &client, "src/refund.rs", REFUND);
    client.end_turn("Done");

    assert_says(
        &sandbox.ok(&format!("show {}", client.session)),
        &["How?", "(taken back)", "floats", "Go ahead"],
    );
    for question in ["why src/refund.rs:2", "diff"] {
        let answer = sandbox.ok(question);
        assert!(answer.contains("Add refunds") && !answer.contains("floats"), "{answer}");
    }
}

#[test]
fn entries_that_an_import_replaced_leave_the_index() {
    let sandbox = installed(Sandbox::repository());
    refunds(&sandbox);
    assert_eq!(column(&sandbox.json("search kestrel"), "time"), ["2027-02-04T10:00:00Z"]);

    let card = sandbox.recorded_paths().into_iter().find(|path| path.ends_with("session.yaml")).unwrap();
    let half_past_ten = 1_801_737_000;
    sandbox.write(
        "card",
        format!("{}\nreplaced: {half_past_ten}\n", sandbox.record_git(&format!("show HEAD:{card}"))),
    );
    let blob = sandbox.record_git("hash-object -w card");
    sandbox.record_git("read-tree HEAD");
    sandbox.record_git(&format!("update-index --cacheinfo 100644,{blob},{card}"));
    let commit =
        sandbox.record_git(&format!("commit-tree {} -p HEAD -m Mended", sandbox.record_git("write-tree")));
    sandbox.record_git(&format!("update-ref HEAD {commit}"));
    for _ in ["caught up", "built anew"] {
        assert_eq!(sandbox.json("search kestrel"), json!([]));
        assert_eq!(column(&sandbox.json("log -n 1"), "time"), ["2027-02-04T11:00:00Z"]);
        sandbox.wait_for_upkeep();
        fs::remove_file(sandbox.dir.join(".git/atwz/private/index-3.sqlite")).unwrap();
    }
}

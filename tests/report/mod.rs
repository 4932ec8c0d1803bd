//! What `atwz report` puts on the page. `run`, beside this file, drives the page in Chromium.

use std::fs;

use crate::sandbox::claude::Client;
use crate::sandbox::{Sandbox, assert_says};
use serde_json::Value;

fn page(project: &Sandbox, flags: &str) -> String {
    let written = project.json(&format!("report {flags}"));
    fs::read_to_string(written["path"].as_str().unwrap()).unwrap()
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    page.split(&format!("<section id=\"{id}\"")).nth(1).unwrap().split("</section>").next().unwrap()
}

fn id(project: &Sandbox, line: &str) -> String {
    project.json(line)["id"].as_str().unwrap().to_owned()
}

#[test]
fn now_says_of_each_agent_what_status_does() {
    let project = Sandbox::with_team();
    let state = "## Goal\nShip refunds.\n\nSpare the ledger.\n## Next\n- Load-test it\n## Blockers\n- No key\n- No host\n";
    project.checkpoint("shop-api", state);
    project.checkpoint("billing", "## Goal\nSend the invoices\n## Next\n- Print them\n");
    project.ok("promise add 'Publish the schema' --to shop-ui --as shop-api");
    project.ok("send --as shop --to billing --subject 'Rotate the keys' --text Please");
    project.edit("billing/notes.md", "Not saved yet\n");

    let status = project.at("2027-03-01T09:00:00Z").json("status");
    let page = page(&project, "");
    assert!(page.contains("<main><section id=\"now\">"));
    let now = section(&page, "now");
    let list = |value: &Value| value.as_array().unwrap().clone();
    let cards: Vec<&str> = now.split("<article").skip(1).collect();
    assert_eq!(cards.len(), list(&status["agents"]).len());
    for (card, agent) in cards.iter().zip(list(&status["agents"])) {
        let name = &agent["name"];
        let promises = list(&status["overdue_promises"]).into_iter().filter(|owed| owed["agent"] == *name);
        let documents = list(&status["overdue_documents"]).into_iter();
        let documents = documents.filter(|letter| list(&letter["waiting_on"]).contains(name));
        let overdue: Vec<Value> = promises
            .map(|owed| owed["text"].clone())
            .chain(documents.map(|it| it["subject"].clone()))
            .collect();
        let facts = [
            vec![name.clone(), agent["objective"].clone(), agent["next"].clone()],
            list(&agent["blockers"]),
            overdue.clone(),
        ]
        .concat();
        assert_says(card, &facts.iter().filter_map(Value::as_str).collect::<Vec<_>>());
        assert_eq!(card.matches("class=\"overdue\"").count(), overdue.len());
        assert_eq!(card.matches("class=\"blocker\"").count(), list(&agent["blockers"]).len());
        assert_eq!(agent["stale"], card.contains(">stale<"));
    }
    assert_says(
        now,
        &["Unsaved", "Never pushed", "Rotate the keys", "Spare the ledger", "No host", "Publish the schema"],
    );
    assert_says(now, &["Unsaved", status["unsaved"][0].as_str().unwrap()]);
}

#[test]
fn now_counts_the_unpushed_commits_but_not_of_the_past() {
    let project = Sandbox::with_team();
    project.git("init -q --bare .git/remote.git");
    project.git("remote add origin .git/remote.git");
    project.ok("push origin");
    assert_says(&page(&project, ""), &["Everything is pushed to origin"]);
    project.at("2027-02-05T09:00:00Z").checkpoint("billing", "## Next\nPrint them\n");
    assert_eq!(project.json("status")["unpushed"]["commits"], 1);
    assert_says(&page(&project, ""), &["1 commit for origin", "Print them"]);
    let past = page(&project, "--until 2027-02-04");
    assert!(past.contains("At the end") && !past.contains("This machine") && !past.contains("Print them"));
}

#[test]
fn diff_shows_a_changed_link_target_and_a_changed_indentation() {
    let project = Sandbox::with_team();
    project.checkpoint("billing", "## Next\n- Read [the plan](docs/old.md)\n- Print them\n");
    project.checkpoint("billing", "## Next\n- Read [the plan](docs/new.md)\n  - Print them\n");
    assert_says(&project.ok("diff billing"), &["(docs/[-old-]{+new+}.md)", "~ {+␣␣+}- Print them"]);
}

#[test]
fn an_empty_zone_makes_a_page_and_no_commit() {
    let project = Sandbox::new();
    let tip = project.tip();
    assert_eq!(project.ok("report"), "Wrote _agent_team_work_zone/atwz-report.html\n");
    assert_says(&page(&project, ""), &["20 January – 3 February 2027", "No decision", "No promise"]);
    assert_eq!(project.tip(), tip);
}

#[test]
fn the_period_is_fourteen_days_unless_it_is_given() {
    let project = Sandbox::with_team();
    let old = id(&project, "decide 'Use floats' --why Simple --as billing");
    project.at("2027-02-20T09:00:00Z").ok("decide 'Round half up' --why Law --as billing");
    project
        .at("2027-02-25T09:00:00Z")
        .ok(&format!("decide 'Use cents' --why Exact --supersedes {old} --as billing"));

    let recent = page(&project, "");
    assert_says(section(&recent, "decisions"), &["Use cents", "Replaces", "Use floats", "Round half up"]);
    assert!(!recent.contains("Simple"));
    let earlier = page(&project, "--until 2027-02-10");
    assert_says(section(&earlier, "decisions"), &["Use floats", "Simple"]);
    assert!(!earlier.contains("Round half up") && !section(&earlier, "decisions").contains("superseded"));
    assert_says(&project.fails("report --since 2027-03-01"), &["after its end", "--since"]);
}

#[test]
fn a_day_s_last_checkpoint_is_compared_with_the_last_before_it_across_a_promotion() {
    let project = Sandbox::with_team();
    project.checkpoint("billing", "## Next\nSend the 10 invoices\n");
    project.at("2027-03-01T09:00:00Z").checkpoint("billing", "## Next\nSend the 20 invoices\n");
    project.ok("promote billing");
    project.at("2027-03-01T17:00:00Z").checkpoint("billing", "## Next\nSend the 30 invoices\n");
    let page = page(&project, "");
    assert_says(section(&page, "checkpoints"), &["Before:", "3 Feb", "<mark>10</mark>", "<mark>30</mark>"]);
    assert_eq!(section(&page, "checkpoints").matches("<details").count(), 1);
    assert_eq!(page.matches("data-lane=\"billing").count(), 1);
}

#[test]
fn days_end_at_local_midnight() {
    let project = Sandbox::with_team();
    project.at("2027-02-03T16:00:00Z").checkpoint("billing", "## Next\nSleep\n");
    let output = project.atwz("report").env("TZ", "KST-9").output().unwrap();
    assert!(output.status.success());
    let page = fs::read_to_string(project.zone_path("atwz-report.html")).unwrap();
    assert_says(section(&page, "checkpoints"), &["Thu 4 Feb", "4 Feb, 01:00"]);
}

#[test]
fn a_thread_is_whole_when_it_moved_in_the_period_or_is_still_open() {
    let project = Sandbox::with_team();
    let send =
        |subject| id(&project, &format!("send --as shop --to shop-api --subject {subject} --text Please"));
    let (forgotten, late, _) = (send("Forgotten"), send("Late"), send("Unanswered"));
    project.ok(&format!("mark {forgotten} resolved --as shop-api"));
    project.ok("archive --as shop");
    project
        .at("2027-03-01T09:00:00Z")
        .ok(&format!("reply {late} --text 'At **last**' --status resolved --as shop-api"));
    project.ok("archive --as shop");
    project.edit("meeting_room/scribble.md", "No front matter at all.\n");
    project.ok("save");

    let page = page(&project, "");
    let documents = section(&page, "documents");
    assert_says(
        documents,
        &["Late", "1 reply", "open reply", "Please", "At <strong>last</strong>", "Unanswered"],
    );
    assert_says(documents, &["meeting_room/scribble.md:1"]);
    assert!(!page.contains("Forgotten"));
}

#[test]
fn open_promises_are_listed_however_old() {
    let project = Sandbox::with_team();
    project.ok("promise add 'Publish the schema' --to shop-ui --as shop-api");
    project.ok("promise add 'Send fixtures' --to shop-ui --as shop-api");
    project.ok("promise done fixtures --as shop-api");
    let page = page(project.at("2027-04-01T09:00:00Z"), "");
    assert_says(section(&page, "promises"), &["Publish the schema", "shop-api", "shop-ui", "overdue"]);
    assert!(!page.contains("Send fixtures"));
}

#[test]
fn a_browser_that_cannot_start_or_a_file_that_cannot_be_written_is_reported() {
    let project = Sandbox::new();
    let output = project.atwz("report --open").env("BROWSER", "no-such-browser").output().unwrap();
    assert!(output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), &["no-such-browser", "BROWSER"]);
    assert_says(&project.fails("report --out missing/page.html"), &["missing/page.html", "--out"]);
}

#[test]
fn a_period_too_busy_for_one_page_keeps_its_decisions_and_says_what_it_left_out() {
    let project = Sandbox::with_team();
    project.ok("decide 'Use cents' --why Exact --as billing");
    let start: i64 = project.git("log -1 --format=%ct atwz").parse().unwrap();
    let mut stream = format!("reset refs/heads/atwz\nfrom {}\n", project.tip());
    for step in 1..=5_001 {
        let committer = format!("Test User <user@example.com> {} +0000", start + step);
        stream += &format!("commit refs/heads/atwz\ncommitter {committer}\ndata 9\nStep {step:04}\n");
    }
    crate::sandbox::stdout(
        "fast-import",
        crate::sandbox::feed(project.command("git").args(["fast-import", "--quiet"]), stream),
    );

    assert_says(
        &project.at("2027-02-04T09:00:00Z").notes("report", ""),
        &["too much for one page", "--until"],
    );
    let page = page(&project, "");
    assert_says(&page, &["too busy", "Use cents", "Step 0002", "Step 5001"]);
    assert!(!page.contains("Step 0001"));
}

#[test]
fn now_has_the_conflicts_that_status_warns_of() {
    let project = Sandbox::with_team();
    project.commit_with_git("billing/README.md", "One version.\n");
    project.edit("billing/README.md", "Another.\n");
    project.ok("save");
    let command = "atwz settle billing/README.md --keep current";
    assert_says(&project.ok("status"), &["conflict", command]);
    assert_says(section(&page(&project, ""), "now"), &["conflict", command]);
}

#[test]
fn a_page_says_what_it_leaves_out_of_a_line_of_work() {
    let project = Sandbox::repository();
    project.ok("install --local");
    let client = Client::start(&project);
    client.user("Translate the whole manual");
    client.end_turn("Begun");
    project.at("2027-02-10T09:00:00Z");
    for number in 0..150 {
        client.user(&format!("Chapter {number}. {}", "Ten words of the chapter. ".repeat(70)));
        client.say(&format!("Kapitel {number}. {}", "Zehn Worte des Kapitels. ".repeat(70)));
    }
    client.end_turn("Done");
    let page = page(&project, "--since 2027-02-09");
    let show = format!("atwz show {}", &client.session[..8]);
    assert_says(
        section(&page, "sessions"),
        &["Chapter 0.", "Kapitel 149.", "It began on", "steps of its first", &show],
    );
    assert!(!section(&page, "sessions").contains("Kapitel 0."));
}

#[test]
fn a_page_of_the_branch_alone_has_no_word_of_the_record() {
    let project = Sandbox::with_team();
    project.ok("install --local");
    let (plain, agent) = (Client::start(&project), Client::bound(&project, "billing"));
    plain.user("Describe the roadmap");
    plain.end_turn("Described");
    project.ok(&format!("share {} --yes", plain.session));
    for client in [&plain, &agent] {
        client.user("Price the kestrel");
        client.end_turn("The kestrel is dear");
    }
    assert_says(&project.ok("report"), &["2 private sessions", "--shared-only"]);
    let shared = page(&project, "--shared-only");
    assert!(shared.contains("Describe the roadmap") && !shared.contains("kestrel"));
}

//! What `atwz report` puts on the page. `run`, beside this file, drives the page in Chromium.

#[path = "../sandbox/mod.rs"]
mod sandbox;

use std::fs;

use sandbox::{Sandbox, assert_says};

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
fn an_empty_zone_makes_a_page_and_no_commit() {
    let project = Sandbox::new();
    let tip = project.tip();
    assert_eq!(project.ok("report"), "Wrote atwz-report.html\n");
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
    assert_says(section(&earlier, "decisions"), &["Use floats", "superseded", "Simple", "Replaced by"]);
    assert!(!earlier.contains("Round half up"));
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
    let page = fs::read_to_string(project.dir.join("atwz-report.html")).unwrap();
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
        &["Unanswered", "Late", "1 reply", "resolved", "Please", "At <strong>last</strong>"],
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
    sandbox::stdout(
        "fast-import",
        sandbox::feed(project.command("git").args(["fast-import", "--quiet"]), stream),
    );

    assert_says(
        &project.at("2027-02-04T09:00:00Z").notes("report", ""),
        &["too much for one page", "--until"],
    );
    let page = page(&project, "");
    assert_says(&page, &["too busy", "Use cents", "Step 0002", "Step 5001"]);
    assert!(!page.contains("Step 0001"));
}

use super::API;
use crate::sandbox::{Sandbox, assert_says};

fn busy() -> Sandbox {
    let sandbox = Sandbox::with_team();
    sandbox.edit(
        &format!("{API}/journal/2027-02/03.md"),
        "### 2027-02-03T08:00:00Z — turn\n- Said: before the checkpoint\n",
    );
    sandbox.ok("save");
    sandbox.checkpoint(
        "shop-api",
        "## Lessons\nThe gateway is slow.\n## Next\nAdd the index.\n## Goal\nMake refunds idempotent.",
    );
    sandbox.ok("task add 'Write the migration' --as shop-api");
    sandbox.ok("promise add 'Publish the schema' --as shop-api");
    sandbox.ok("rule issue 'No force pushes' --as shop");
    sandbox.ok("decide 'Key by order id' --why 'Retries reuse it' --as shop-api");
    sandbox.ok_with("send --to shop-api --subject 'Which status code?' --as shop-ui", "409?");
    sandbox.edit(
        &format!("{API}/journal/2027-02/04.md"),
        "### 2027-02-04T08:00:00Z — turn\n- Ran: cargo test\n",
    );
    sandbox.ok("save");
    sandbox.at("2027-02-06T09:00:00Z");
    sandbox
}

#[test]
fn a_brief_leads_with_the_objective_and_the_next_action() {
    insta::assert_snapshot!(without_ids(&busy().ok("brief shop-api")));
}

/// Ids are random or derived from random names.
fn without_ids(brief: &str) -> String {
    let is_id = |word: &str| {
        word.starts_with("R-") || (word.len() == 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    brief.split(' ').map(|word| if is_id(word) { "ID" } else { word }).collect::<Vec<_>>().join(" ")
}

#[test]
fn no_long_part_crowds_out_the_others_and_each_cut_names_its_command() {
    let sandbox = busy();
    let steps: String =
        (1..=2_000).map(|step| format!("- Said: Step {step} is next.\n- Ran: step {step}\n")).collect();
    sandbox
        .edit(&format!("{API}/journal/2027-02/07.md"), format!("### 2027-02-07T08:00:00Z — turn\n{steps}"));
    sandbox.checkpoint("shop-api", &format!("## Cross-Session Notes\n{}", "A long note. ".repeat(2_000)));
    sandbox.ok("save");
    let brief = sandbox.json("brief shop-api");
    let text = brief["brief"].as_str().unwrap();
    assert!((9_000..=9_500).contains(&text.chars().count()), "{}", text.len());
    assert_says(
        text,
        &[
            "idempotent",
            "Step 2000",
            "migration",
            "schema",
            "force",
            "order id",
            "status code",
            "For what is left out",
            "atwz log shop-api --kind journal -p",
        ],
    );
    let commands: Vec<&str> =
        brief["left_out"].as_array().unwrap().iter().map(|cut| cut["command"].as_str().unwrap()).collect();
    let rest: String =
        commands.iter().map(|command| sandbox.ok(command.strip_prefix("atwz ").unwrap())).collect();
    assert!(rest.matches("A long note.").count() >= 2_000);
    assert!(sandbox.ok(&format!("log {API}/journal -p -n 5")).contains("step 1\n"));

    let short = sandbox.ok("brief shop-api --budget 500");
    assert!(short.chars().count() <= 500);
    assert_says(&short, &["idempotent", "Add the index.", "--budget"]);
}

#[test]
fn a_brief_warns_when_its_code_commit_is_not_here() {
    let sandbox = busy();
    assert!(!sandbox.ok("brief shop-api").contains("Warning"));
    let elsewhere = sandbox.beside("elsewhere");
    elsewhere.git("init -q");
    elsewhere.ok("pull ../project");
    assert_says(&elsewhere.ok("brief shop-api"), &["Warning", &sandbox.git("rev-parse --short=7 HEAD")]);
}

#[test]
fn a_brief_of_the_past_follows_a_rename() {
    let sandbox = busy();
    sandbox.ok("rename shop-api shop-core");
    sandbox.checkpoint("shop-core", "## Goal\nSomething else.");
    assert_says(
        &sandbox.ok("brief shop-core --at 2027-02-04"),
        &["You are shop-api", "Make refunds idempotent."],
    );
}

//! A snapshot here may gain a field. One that loses or renames a field breaks users' programs.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox};

const CHECKPOINT: &str = "\
## Current Objective
Make refunds idempotent.
## In-Flight Work
Add the index.
## Decisions and Rationale
- Decision: Retry twice | Reason: the gateway is flaky
## Open Questions and Blockers
- Is it ordered?
## Critical File References
- src/main.rs
";

/// A working life that runs every command. `{id}` is the last id that a command returned.
const LIFE: &str = "
init
onboard shop --team --role Leads
onboard billing --role Bills
team add shop shop-api --role Builds --model sonnet --scope src
team add shop shop-ui --role Draws
team set shop-ui --model haiku
team confirm shop-api
team recipe save web --team shop
team recipe list
team recipe apply web blog
team bench blog-ui --why Idle
team remove blog-api --why Done
team list
promote billing
rename blog-ui blog-web
team disband blog --drop
checkpoint --as shop-api
decide 'Key src/main.rs by order' --why Stable --alternative Random --as shop-api
decide 'Key by payment' --why Splits --supersedes {id} --as shop-api
show {id}
task add Migrate --as shop-api
task add Backfill --as shop-api
task list
task done Migrate --files src/main.rs --as shop-api
promise add Schema --as shop-api
promise list
promise keep Schema --as shop
promise done Schema --as shop-api
promise add Fixtures --as shop-api
promise void Fixtures --why Dropped --as shop
promise add Manual --as shop-api
note Slow --topic Gateway --as shop-api
rule issue 'Never force' --as shop
rule list --team shop
rule ack --as shop-api
send --to shop-ui --cc billing --subject Refunds --text Soon --as shop
reassign {id} --to shop-api,shop-ui --as shop
inbox --as shop-api
show {id}
mark {id} in-progress --as shop-ui
reply {id} --type DONE --text Shipped --as shop-api
mark {id} resolved --as shop
archive --as shop-api
handoff give --to shop-ui --why Moving --as shop-api
handoff take {id} --as shop-ui
save
rm billing_team/notes.md
restore billing_team/notes.md --at 10m
status
status shop
brief shop-api --budget 600
reactivate shop
use
log -n 2 -p
log --decisions
diff shop-api --since 3d
diff --since 3d
blame shop_team/teammates/shop-api/notes.md
show shop-api
recall flaky gateway
search flaky
why src/main.rs
report --out ../report.html
push ../hub.git --dry-run
push ../hub.git
pull
sync
sync --auto off
unlock
share --all
share --revoke --all
share --always off
doctor
archetype
archetype test-engineer
sessions
brief 5e551011 --budget 600
reactivate 5e551011
reactivate --all
import --sessions --dry-run
note 'Answer in French' --pin
undo
forget --before 2027-01-01
code on
code list
code diff
code restore --to ../restored
code drop --plain
code off
install --dry-run
install
off
uninstall
";

/// Their output depends on the machine, so only its fields are kept. `hook` and `mcp` speak protocols.
const SHAPE_ONLY: [&str; 6] = ["share --all", "code", "demo", "completions", "doctor", "archetype"];

#[test]
fn every_commands_json_keeps_its_fields() {
    let mut sandbox = Sandbox::repository();
    sandbox.passphrase = Some(PASSPHRASE);
    sandbox.beside("hub.git").git("init -q --bare");
    let import = concat!("import ", env!("CARGO_MANIFEST_DIR"), "/fixtures/simple");
    let last = [import, "settle search/README.md --keep other", "completions bash", "demo ../demo"];
    let (mut snapshot, mut id) = (String::new(), String::new());
    let lines: Vec<&str> = LIFE.trim().lines().chain(last).collect();
    for (minute, &line) in lines.iter().enumerate() {
        sandbox.at(&format!("2027-02-03T{:02}:{:02}:00Z", 9 + minute / 60, minute % 60));
        prepare(&sandbox, line);
        let mut value = match line {
            "off" => in_a_session(&sandbox, line),
            _ => sandbox.json_with(&line.replace("{id}", &id), CHECKPOINT),
        };
        id = value["id"].as_str().map_or(id, String::from);
        let shape_only = SHAPE_ONLY.iter().any(|command| line.starts_with(command));
        steady(&mut value, shape_only, sandbox.dir.parent().unwrap().to_str().unwrap());
        let line = if line == import { "import DIR" } else { line };
        writeln!(snapshot, "$ atwz --json {line}\n{value:#}\n").unwrap();
    }
    insta::assert_snapshot!(snapshot);

    let reference = include_str!("../../docs/commands.md");
    let commands = reference.lines().filter_map(|line| line.strip_prefix("## atwz "));
    let untested: BTreeSet<&str> =
        commands.filter(|command| !lines.iter().any(|line| line.starts_with(command))).collect();
    assert!(untested.is_subset(&["hook", "mcp"].into()), "{untested:?}");
}

fn in_a_session(sandbox: &Sandbox, line: &str) -> Value {
    let client = Client::unseen(sandbox).moved_to("5e551022-0000-4000-8000-00000000000b");
    client.hook("SessionStart.startup.lead", serde_json::json!({}));
    serde_json::from_str(&client.ok(&format!("atwz --json {line}"))).unwrap()
}

fn prepare(sandbox: &Sandbox, line: &str) {
    if line == "save" {
        sandbox.edit("billing_team/notes.md", "By hand.\n");
    } else if line == "status" {
        sandbox.ok("install --local");
        let client = Client::unseen(sandbox).moved_to("5e551011-0000-4000-8000-00000000000a");
        client.hook("SessionStart.startup.lead", serde_json::json!({}));
        client.user("Is the gateway flaky?");
        client.end_turn("It is.");
        client.hook("SessionEnd.clear.lead", serde_json::json!({ "reason": "prompt_input_exit" }));
        sandbox.ok("uninstall");
    } else if line == "code on" {
        sandbox.write("src/draft.rs", "fn draft() {}\n");
    } else if line.starts_with("code restore") {
        std::fs::remove_file(sandbox.dir.join("src/draft.rs")).unwrap();
    } else if line.starts_with("settle") {
        sandbox.commit_with_git("search/README.md", "One version.\n");
        sandbox.edit("search/README.md", "Another.\n");
        sandbox.ok("save");
    }
}

/// Takes out what differs from run to run: ids, random suffixes, the host and the folder.
fn steady(value: &mut Value, shape_only: bool, folder: &str) {
    match value {
        Value::Array(items) => {
            items.truncate(if shape_only { 1 } else { 3 });
            items.iter_mut().for_each(|item| steady(item, shape_only, folder));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                steady(field, shape_only || ["machine", "place", "score"].contains(&key.as_str()), folder);
            }
        }
        Value::String(_) if shape_only => *value = "…".into(),
        Value::Number(_) if shape_only => *value = 0.into(),
        Value::String(text) => *text = without_ids(&text.replace(folder, "")),
        _ => {}
    }
}

fn without_ids(text: &str) -> String {
    let mut steady = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let is_hash = [7, 12, 40].contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_suffix = word.len() == 6 && steady.ends_with('_') && piece.ends_with('.');
        steady.push_str(if is_hash || is_suffix || steady.ends_with("R-20270203-") { "ID" } else { word });
        steady.push_str(&piece[word.len()..]);
    }
    steady
}

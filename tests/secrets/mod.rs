//! No object in the repository holds a secret, whichever way the secret came in.
//!
//! Secrets are made at run time, so that no scanner finds one in this repository.

use crate::sandbox::{Sandbox, ZONE, assert_says};

const BODY_LENGTH: usize = 36;

fn token(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    format!("ghp_{}", (0..BODY_LENGTH).map(|_| rng.alphanumeric()).collect::<String>())
}

fn output(project: &Sandbox, script: &str) -> String {
    crate::sandbox::stdout(script, project.command("sh").args(["-c", script]).output().unwrap())
}

/// Even eight characters, in any case, count: that is how a secret cut short or put in a file's name shows.
#[track_caller]
fn assert_absent(text: &str, secret: &str) {
    let (text, body) = (text.to_lowercase(), secret[secret.len() - BODY_LENGTH..].to_lowercase());
    for start in 0..=BODY_LENGTH - 8 {
        let found = text.lines().find(|line| line.contains(&body[start..start + 8]));
        assert_eq!(found, None, "part of the secret is stored");
    }
}

/// Reachable or not, loose or packed.
#[track_caller]
fn assert_in_no_object(project: &Sandbox, secret: &str) {
    assert_absent(&output(project, "git cat-file --batch-all-objects --batch"), secret);
}

#[test]
fn no_command_stores_a_secret_even_where_it_cuts_text_short() {
    let (project, secret) = (Sandbox::with_team(), token(1));
    let mut silent = Vec::new();
    for padding in [0, 15, 40, 60] {
        let text = format!("{} {secret} ok", "w".repeat(padding + 1));
        let document =
            project.json(&format!("send --as shop --to shop-api --subject '{text}' --text '{text}'"));
        let id = document["id"].as_str().unwrap();
        project.checkpoint(
            "shop-api",
            &format!("# {text}\n## Goal\n{text}\n## Decisions\n- {text}\n## Commitments\n- to lead: {text}\n## Files\n- {text}\n"),
        );
        for line in [
            "onboard solo# --role '§'",
            "team add shop helper# --role '§' --scope '§'",
            "team bench helper# --why '§'",
            "team recipe save recipe# --team shop --task '§'",
            "team remove helper# --why '§' --drop",
            "decide 'Use §' --why '§' --alternative '§' --as shop-api",
            "task add '§' --as shop-api",
            "promise add 'Send §' --to shop-ui --as shop-api",
            "note '§' --topic '§' --as shop-api",
            "rule issue '§' --as shop",
            "handoff give --to shop-ui --why '§' --as shop-api",
            "reply @ --type DONE --subject '§' --text '§' --as shop-api",
            "mark @ in_progress --note '§' --as shop",
        ] {
            let line = line.replace('#', &padding.to_string()).replace('@', id).replace('§', &text);
            if !project.notes(&line, "").contains("redacted") {
                silent.push(line);
            }
        }
    }
    assert_in_no_object(&project, &secret);
    assert!(silent.is_empty(), "these did not say that they redacted: {silent:#?}");
}

#[test]
fn a_private_key_is_redacted_where_its_lines_would_be_joined() {
    let (project, body) = (Sandbox::with_team(), token(9).replace('_', "") + &token(10)[4..]);
    let label = ["PRIVATE", "KEY-----"].join(" ");
    let key = format!("See\n-----BEGIN {label}\n{body}\n-----END {label}");
    let decision = project.json("decide 'Use Postgres' --why 'We know it' --as shop-api");
    for line in [
        "decide --retract @ --why '§' --as shop-api",
        "rule issue 'Test first' --title '§' --as shop",
        "note 'Keys rotate' --topic '§' --as shop-api",
        "handoff give --to shop-ui --why 'Leaving' --task '§' --as shop-api",
        "team recipe save shop --team shop --task '§'",
    ] {
        project.notes(&line.replace('@', decision["id"].as_str().unwrap()).replace('§', &key), "");
    }
    assert_in_no_object(&project, &body);
}

#[test]
fn an_edited_file_is_stored_redacted_and_left_alone() {
    let (project, secret) = (Sandbox::with_team(), token(2));
    let notes = format!("Deploy with {secret} from src/deploy.rs at {}.\n", project.tip());
    project.edit("billing/notes.md", &notes);
    assert_says(&project.notes("save", ""), &["billing/notes.md", "github-token"]);
    assert_eq!(project.stored("billing/notes.md"), notes.replace(&secret, "REDACTED"));
    assert_eq!(project.working("billing/notes.md"), notes);

    let tip = project.tip();
    project.ok("save");
    assert_eq!(project.tip(), tip, "the difference that redaction made is not an unsaved edit");
    assert_in_no_object(&project, &secret);
}

#[test]
fn a_file_s_name_is_no_hiding_place() {
    let (project, secret) = (Sandbox::with_team(), token(3));
    project.edit(&format!("billing/{secret}.md"), "The key is in my name.\n");
    project.run("save", "");
    assert_in_no_object(&project, &secret);
}

#[test]
fn an_imported_folder_is_redacted() {
    let (project, secret) = (Sandbox::new(), token(4));
    let old = project.beside("old");
    old.edit("billing/TODO.md", "- [ ] Bill\n");
    old.edit("billing/notes.md", format!("GITHUB_TOKEN={secret}\n"));
    assert_says(&project.notes(&format!("import {}", old.zone_path("").display()), ""), &["redacted"]);
    assert_eq!(project.stored("billing/notes.md"), "GITHUB_TOKEN=REDACTED\n");
    assert_in_no_object(&project, &secret);
}

#[test]
fn history_adopted_from_the_code_branch_is_pushed_without_its_secrets() {
    let (project, secret) = (Sandbox::repository(), token(5));
    project.edit("billing/README.md", "# Billing\n");
    for (notes, subject) in
        [(secret.as_str(), format!("{} {secret}", "w".repeat(55))), ("Gone.", "Tidy".into())]
    {
        project.edit("billing/notes.md", notes);
        project.git(&format!("add {ZONE}"));
        project.git(&format!("commit -qm '{subject}'"));
    }
    project.ok("init");
    assert_says(&project.git("log -p atwz -- billing/notes.md"), &["+Gone.", "+REDACTED"]);

    let remote = project.beside("remote");
    remote.git("init -q --bare");
    project.git(&format!("remote add origin {}", remote.dir.display()));
    project.ok("push origin");
    assert!(!remote.tip().is_empty());
    assert_in_no_object(&remote, &secret);
}

#[test]
fn the_allow_list_lets_a_value_through_in_this_clone_only() {
    let (project, allowed, other) = (Sandbox::with_team(), token(6), token(7));
    project.write(".git/atwz/allowed-secrets", format!("# The fixture's token\r\n{allowed}\r\n"));
    project.ok(&format!("note '{allowed} and {other}' --as billing"));
    assert!(project.stored("billing/notes.md").contains(&format!("{allowed} and REDACTED")));
    assert!(!project.stored_paths().iter().any(|path| path.contains("allowed")));
    assert_in_no_object(&project, &other);
}

#[test]
fn a_users_own_pattern_is_masked_and_nothing_is_written_while_it_cannot_be_read() {
    let project = Sandbox::with_team();
    project.write(".git/atwz/secret-patterns", "# Ours\r\nacme-[0-9]{6}\r\n");
    project.ok("note 'Log in with acme-123456' --as shop-api");
    let stored = output(&project, "git cat-file --batch-all-objects --batch");
    assert!(stored.contains("Log in with") && !stored.contains("acme-123456"));

    let tip = project.tip();
    output(&project, "rm .git/atwz/secret-patterns && mkdir .git/atwz/secret-patterns");
    assert_says(&project.fails("note acme-654321 --as shop-api"), &["cannot read", "secret-patterns"]);
    assert_eq!(project.tip(), tip);
}

//! The index is disposable: whatever happens to it, the answers stay the same.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;

use super::column;
use crate::sandbox::{Sandbox, stdout};

const QUESTIONS: [&str; 5] = ["log", "search refunds", "log --decisions", "blame shop-api", "diff"];

fn busy() -> Sandbox {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("shop-api", "## Goal\nShip refunds.\n## Decisions\n- Key refunds by order\n");
    sandbox
}

fn answers(sandbox: &Sandbox) -> [String; 5] {
    QUESTIONS.map(|question| sandbox.ok(question))
}

fn state(sandbox: &Sandbox, file: &str) -> PathBuf {
    sandbox.dir.join(".git/atwz").join(file)
}

fn index(sandbox: &Sandbox) -> Option<PathBuf> {
    let files =
        fs::read_dir(state(sandbox, "private")).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut indexes = files.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("index-"));
    indexes.find(|path| path.extension().is_some_and(|extension| extension == "sqlite"))
}

#[test]
fn a_missing_or_damaged_index_is_rebuilt_without_a_word() {
    let sandbox = busy();
    let expected = answers(&sandbox);
    let path = index(&sandbox).unwrap();
    let sound = fs::read(&path).unwrap();
    // With its first two pages intact, the index opens, and the damage shows in the middle of a query.
    let scribbled = |from: usize| [&sound[..from], &vec![0xa5; sound.len() - from]].concat();
    for damaged in [vec![], scribbled(0), scribbled(8192), sound[..sound.len() / 2].to_vec()] {
        for (question, expected) in QUESTIONS.iter().zip(&expected) {
            fs::write(&path, &damaged).unwrap();
            let output = sandbox.run(question, "");
            assert_eq!(String::from_utf8_lossy(&output.stderr), "");
            assert_eq!(stdout(question, output), *expected);
        }
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(answers(&sandbox), expected);
}

#[test]
fn a_rewritten_branch_leaves_no_trace_in_the_index() {
    let sandbox = busy();
    let clean = sandbox.tip();
    sandbox.ok("decide 'Mention xyzzyplugh' --why 'By mistake' --as shop");
    assert_eq!(column(&sandbox.json("search xyzzyplugh"), "agent"), ["shop"]);
    sandbox.git(&format!("update-ref refs/heads/atwz {clean}"));
    sandbox.git("update-ref refs/atwz/keep atwz");

    assert_eq!(column(&sandbox.json("log --decisions"), "agent"), ["shop-api"]);
    let bytes = fs::read(index(&sandbox).unwrap()).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("xyzzyplugh"));
}

#[test]
fn a_repository_that_cannot_be_written_to_still_answers() {
    let sandbox = busy();
    sandbox.ok("log");
    sandbox.checkpoint("shop-api", "## Next\nTest the refunds.\n");
    let path = index(&sandbox).unwrap();
    let stale = fs::read(&path).unwrap();
    let expected = answers(&sandbox);

    // Permissions would not stop root; a folder in place of the lock stops everyone.
    fs::write(&path, &stale).unwrap();
    fs::remove_file(state(&sandbox, "index.lock")).unwrap();
    fs::create_dir(state(&sandbox, "index.lock")).unwrap();
    assert_eq!(answers(&sandbox), expected);
    assert_eq!(fs::read(&path).unwrap(), stale);
    fs::remove_file(&path).unwrap();
    assert_eq!(answers(&sandbox), expected);
    assert_eq!(index(&sandbox), None);
}

#[test]
fn no_write_builds_the_index_or_waits_for_its_builder() {
    let sandbox = busy();
    let first = sandbox.tip();
    let builder = File::create(state(&sandbox, "index.lock")).unwrap();
    builder.lock().unwrap();
    sandbox.at("2027-02-04T10:00:00Z").checkpoint("shop-api", "## Goal\nA detour.\n");
    sandbox.ok("restore shop-api --at 2027-02-03");
    sandbox.ok(&format!("brief shop-api --at {first}"));
    assert_eq!(index(&sandbox), None);
}

#[test]
fn readers_and_writers_at_once_all_succeed() {
    let sandbox = busy();
    let start =
        |line: &str| sandbox.atwz(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines =
        (0..8).flat_map(|n| [format!("decide 'Choice {n}' --why Because --as shop"), "search choice".into()]);
    for child in lines.map(|line| start(&line)).collect::<Vec<_>>() {
        stdout("one of many", child.wait_with_output().unwrap());
    }
    assert_eq!(column(&sandbox.json("log"), "commit").join("\n"), sandbox.git("rev-list atwz"));
    assert_eq!(column(&sandbox.json("search choice"), "kind"), ["decision"; 8]);
}

#[test]
fn a_shallow_clone_answers_for_what_it_has_and_for_more_once_deepened() {
    let origin = busy();
    let clone = origin.beside("clone");
    clone.git(&format!("clone -q --depth 2 --no-single-branch file://{} .", origin.dir.display()));
    clone.git("branch -q atwz origin/atwz");
    assert_eq!(column(&clone.json("log -p"), "commit").len(), 2);
    assert_eq!(
        column(&clone.json("blame shop_team/README.md"), "commit"),
        crate::audit::git_blame(&clone, "shop_team/README.md")
    );
    clone.git("fetch -q --unshallow");
    assert_eq!(answers(&clone), answers(&origin));
}

#[test]
fn a_sha256_repository_answers_alike() {
    let sandbox = Sandbox::folder();
    sandbox.git("init -q --object-format=sha256");
    sandbox.ok("init");
    sandbox.ok("onboard billing --role 'Sends the invoices'");
    sandbox.checkpoint("billing", "## Goal\nShip refunds.\n");
    let tip = sandbox.tip();
    assert_eq!(column(&sandbox.json("search refunds"), "commit"), [tip.as_str()]);
    assert!(sandbox.ok(&format!("blame billing --at {tip}")).contains("Ship refunds."));
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_file_in_history_does_not_exhaust_a_querys_memory() {
    let sandbox = busy();
    sandbox.commit_with_git("billing/TODO.md", "- [ ] t\n".repeat(1_000_000));
    sandbox
        .commit_with_git("billing/working-context.md", format!("## Goal\n{}", "ab cd ef ".repeat(300_000)));
    for query in ["search cd", "log -p -n 2", "diff", "diff billing"] {
        let script = format!("ulimit -d 131072; exec atwz {query}");
        stdout(query, sandbox.command("sh").args(["-c", &script]).output().unwrap());
    }
    assert!(sandbox.fails("blame billing/TODO.md").contains("more than 100000 lines"));
}

//! Recall in a record of thousands of sessions, each with as much talk as a real one has.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use chrono::{DateTime, TimeDelta};
use serde_json::{Value, json};

use crate::measure::{Bench, Row, git, output, run, settle, settle_recall};
use crate::writes::session::Session;
use crate::writes::transcript::{self, session_id};
use crate::zone::prose::Prose;
use crate::zone::{self, NOW};

/// With these, a session has some 50 KB of talk, and its transcript twice as much output of tools.
const TURNS: usize = 12;
const STEPS: usize = 4;

/// Of so many sessions, a sentence is kept to ask about.
const ASKED: usize = 200;

pub fn rows(bench: &Bench) {
    let sessions = bench.scaled(5_000);
    let [building, asking, prompting] =
        ["building the index of `recall`", "`recall`", "the hook at a prompt"]
            .map(|what| format!("{what}, with {sessions} sessions of real size"));
    if ![&building, &asking, &prompting].iter().any(|name| bench.wants(name)) {
        return;
    }
    let folder = zone::installed(bench);
    let dir = folder.path();
    let sentences = write_transcripts(dir, sessions);
    let importing = run(bench.atwz(dir, &["import", "--sessions"]));
    settle(bench, dir);

    fs::remove_file(dir.join(".git/atwz/private/recall-1.sqlite")).unwrap();
    let built = run(bench.atwz(dir, &["recall", "anything"]));
    bench.print_once(Row { name: &building, against: "importing them", at_most: 1.0 }, built, importing);
    assert!(output(bench.atwz(dir, &["recall", &sentences[0]])).contains(&sentences[0]));

    for _ in 0..20 {
        run(git(dir, &["commit", "--quiet", "--allow-empty", "--message", "Work"]));
    }
    let mut questions = sentences.iter().cycle().map(|sentence| format!("why did we {sentence} back then?"));
    let ask = || bench.atwz(dir, &["recall", &questions.next().unwrap()]);
    bench.compare(Row { name: &asking, against: "`git log -20`", at_most: 10.0 }, ask, || {
        git(dir, &["log", "-20"])
    });

    // Each prompt is one that the hook answers, which is its longest path.
    let session = RefCell::new(Session::plain(bench, dir, sessions + 1, NOW));
    let prompt = || {
        settle_recall(dir);
        session.borrow().hook("UserPromptSubmit", json!({ "prompt": questions.next() }))
    };
    let turn = || {
        settle_recall(dir);
        session.borrow_mut().turn()
    };
    bench.compare(Row { name: &prompting, against: "recording a turn", at_most: 2.0 }, prompt, turn);
    assert!(!bench.wants(&prompting) || dir.join(".git/atwz/private/reminders").exists());
}

/// Returns one sentence each of some of the sessions.
fn write_transcripts(dir: &Path, sessions: usize) -> Vec<String> {
    let (mut prose, mut asked) = (Prose::new(), Vec::new());
    let now = DateTime::parse_from_rfc3339(NOW).unwrap();
    fs::create_dir_all(transcript::folder(dir)).unwrap();
    for number in 1..=sessions {
        let mut messages = Vec::new();
        for _ in 0..TURNS {
            messages.extend(turn(&mut prose));
        }
        if number % sessions.div_ceil(ASKED) == 0 {
            let sentence = asked.push_mut(prose.sentence(12));
            messages.push(("assistant", json!([{ "type": "text", "text": sentence }])));
        }
        let time = (now - TimeDelta::hours(number as i64)).to_rfc3339();
        let record = |(place, (role, content)): (usize, (&str, Value))| {
            let (uuid, message) = (format!("{number}-{place}"), json!({ "role": role, "content": content }));
            format!("{}\n", json!({ "type": role, "uuid": uuid, "timestamp": time, "message": message }))
        };
        let file = transcript::folder(dir).join(format!("{}.jsonl", session_id(number)));
        fs::write(file, messages.into_iter().enumerate().map(record).collect::<String>()).unwrap();
    }
    asked
}

fn turn(prose: &mut Prose) -> Vec<(&'static str, Value)> {
    let mut messages = vec![("user", json!(paragraph(prose, 3)))];
    for _ in 0..STEPS {
        let (id, command) = (format!("toolu_{}", prose.hex(16)), format!("cargo test {}", prose.sentence(3)));
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } });
        messages.extend([
            ("assistant", json!([{ "type": "text", "text": paragraph(prose, 3) }, call])),
            ("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": paragraph(prose, 20) }])),
        ]);
    }
    messages.push(("assistant", json!([{ "type": "text", "text": paragraph(prose, 26) }])));
    messages
}

fn paragraph(prose: &mut Prose, sentences: usize) -> String {
    Vec::from_iter((0..sentences).map(|_| prose.sentence(14) + ".")).join(" ")
}

//! What only one client's transcripts have: older forms, other places, and ways of repeating themselves.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::behaviours::{assert_lacks, assert_once};
use super::stand_ins::codex::Codex;
use super::stand_ins::gemini::Gemini;
use super::stand_ins::{Form, StandIn};
use crate::sandbox::{Sandbox, assert_says};

const OPENCODE: &str = ".local/share/opencode";

fn imported(project: &Sandbox) -> String {
    project.ok("import --sessions");
    project.recorded()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| record.to_string() + "\n").collect()
}

#[test]
fn a_slow_command_of_codexs_is_one_step_that_ends_later() {
    let project = Sandbox::new();
    let mut codex = Codex::start(&project, true);
    codex.prompt("Run the tests");
    codex.script_output(&codex.script("make slow"), json!({ "session_id": 71, "output": "" }));
    codex.script_output(&codex.script("make slower"), json!({ "session_id": 72, "output": "" }));
    codex.executed("make slow", json!({ "process_id": "71", "status": "completed", "exit_code": 0 }));
    codex.answer("It runs.", 100);
    project.ok("install --client codex");
    let stop = json!({ "hook_event_name": "Stop", "session_id": codex.id(), "transcript_path": codex.file });
    project.ok_with("hook --client codex", stop.to_string());
    codex.executed("make slower", json!({ "process_id": "72", "status": "failed", "exit_code": 2 }));
    let steps =
        ["- Ran: make slow\n", "- Ran: make slower (in the background)", "- Ended: make slower (failed)"];
    project.ok_with("hook --client codex", stop.to_string());
    let journal = project.recorded();
    assert_once(&journal, &steps);
    assert_eq!(journal.matches("make slow").count(), steps.len(), "{journal}");
}

#[test]
fn a_command_that_codexs_sandbox_stopped_has_no_item_and_failed() {
    let project = Sandbox::new();
    let mut codex = Codex::start(&project, true);
    codex.prompt("Commit it");
    codex
        .script_output(&codex.script("git add ."), json!({ "exit_code": 128, "output": "fatal: read-only" }));
    assert_once(&imported(&project), &["- Ran: git add . (failed)\n- Error: fatal: read-only"]);
}

#[test]
fn codex_keeps_neither_a_secret_answer_nor_its_own_goal_as_the_users() {
    let project = Sandbox::new();
    let mut codex = Codex::start(&project, true);
    codex.prompt("Log in");
    let asked = json!({ "questions": [{ "id": "q", "question": "Your PIN?", "isSecret": true }] });
    let id = codex.call("request_user_input", asked);
    let verified = json!([{ "question": "Your PIN?", "answer": "PIN-DIGITS" }]);
    codex.record(
        "retained_context",
        json!({ "type": "verified_answer", "call_id": id, "questions": verified }),
    );
    codex.output(&id, json!({ "answers": { "q": { "answers": ["PIN-DIGITS"] } } }).to_string());
    codex.call("create_goal", json!({ "objective": "Stay logged in" }));
    codex.set_goal("Stay logged in");
    let journal = imported(&project);
    assert_once(&journal, &["- User: ", "Your PIN?", "Stay logged in"]);
    assert_lacks(&journal, &["PIN-DIGITS"]);
}

#[test]
fn a_rollout_that_is_archived_and_compressed_goes_on_where_it_was_left() {
    let project = Sandbox::new();
    let mut codex = Codex::start(&project, true);
    codex.turn("Tidy the manual");
    imported(&project);
    codex.turn("And the index");
    let text = fs::read(&codex.file).unwrap();
    let (head, tail) = text.split_at(text.len() / 2);
    let frame =
        |part: &[u8]| ruzstd::encoding::compress_to_vec(part, ruzstd::encoding::CompressionLevel::Fastest);
    let name = format!(".codex/archived_sessions/{}.zst", codex.file.file_name().unwrap().display());
    project.beside("home").write(&name, [frame(head), frame(tail)].concat());
    fs::remove_file(&codex.file).unwrap();
    assert_once(&imported(&project), &["Tidy the manual", "And the index"]);

    project.beside("home").write(&name, "not zstd");
    assert_says(&project.ok("import --sessions"), &["cannot read", ".zst"]);
}

#[test]
fn the_oldest_rollouts_have_bare_records() {
    let project = Sandbox::new();
    let message =
        |role: &str, text: &str| json!({ "type": "message", "role": role, "content": [{ "text": text }] });
    let call = |id: &str, command: Value| {
        let arguments = json!({ "command": command }).to_string();
        json!({ "type": "function_call", "name": "shell", "call_id": id, "arguments": arguments })
    };
    let output = |id: &str, status: i32| {
        let output = json!({ "output": "", "metadata": { "exit_code": status } }).to_string();
        json!({ "type": "function_call_output", "call_id": id, "output": output })
    };
    let records = [
        json!({ "id": "old", "timestamp": "2025-08-01T08:00:00.000Z" }),
        json!({ "record_type": "state" }),
        message(
            "user",
            &format!("<environment_context><cwd>{}</cwd></environment_context>", project.dir.display()),
        ),
        message("user", "Add refunds"),
        call("1", json!(["apply_patch", "*** Begin Patch\n*** Add File: refund.py\n+one\n*** End Patch"])),
        output("1", 0),
        call("2", json!(["pytest", "-k", "two words"])),
        output("2", 1),
        message("assistant", "One test fails."),
    ];
    project.beside("home").write(".codex/sessions/rollout-2025-08-01T08-00-00-old.jsonl", lines(&records));
    let steps =
        ["- User: ", "- Edited: refund.py\n", "- Ran: pytest -k 'two words' (failed)", "One test fails."];
    assert_once(&imported(&project), &steps);
}

#[test]
fn gemini_repeats_a_shortened_conversation_and_a_rewind_names_the_repeat() {
    let project = Sandbox::new();
    let mut gemini = Gemini::start(&project);
    gemini.turn("Port the ledger");
    gemini.turn("Drop the table");
    imported(&project);
    gemini.user("<session_context>The project</session_context>");
    gemini.repeat_the_conversation();
    imported(&project);
    gemini.rewind();
    gemini.turn("Add an index");
    assert_once(
        &imported(&project),
        &["Port the ledger", "Drop the table", "Requests taken back: 1", "Add an index"],
    );
}

#[test]
fn a_prompt_of_geminis_is_kept_without_the_files_that_it_names() {
    let project = Sandbox::new();
    let gemini = Gemini::start(&project);
    let parts = ["Explain @tax.rs", "\n--- Content from referenced files ---", "FILE-TEXT"];
    gemini.message("user", json!({ "content": parts.map(|text| json!({ "text": text })) }));
    let hint = "User steering update:\n<user_input>\nOnly the rounding\n</user_input>\nInternal instruction.";
    gemini.message("user", json!({ "content": [{ "text": hint }, { "functionResponse": {} }] }));
    let journal = imported(&project);
    assert_once(&journal, &["- User: Explain @tax.rs\n", "- User: Only the rounding\n"]);
    assert_lacks(&journal, &["FILE-TEXT"]);
}

#[test]
fn an_older_chat_is_one_document_in_a_folder_named_by_a_digest() {
    let project = Sandbox::new();
    let digest = Sha256::digest(project.dir.to_str().unwrap())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect::<Vec<_>>();
    let messages = json!([{ "id": "1", "type": "user", "content": "Tidy\n  the manual" }, { "id": "2", "type": "gemini", "content": "Done." }]);
    let chat = format!("{:#}", json!({ "sessionId": "old", "messages": messages }));
    project.beside("home").write(&format!(".gemini/tmp/{}/chats/session-old.json", digest.concat()), chat);
    assert_once(&imported(&project), &["- User: Tidy", "the manual", "Done."]);
}

#[test]
fn opencodes_other_databases_are_found() {
    let (project, data) = (Sandbox::new(), |project: &Sandbox| project.home().join(OPENCODE));
    let named = project.home().join("elsewhere.sqlite");
    for (prompt, path) in
        [("In a channel", data(&project).join("opencode-stable.db")), ("By name", named.clone())]
    {
        Form::OpenCode1.start(&project).turn(prompt);
        fs::rename(data(&project).join("opencode.db"), path).unwrap();
    }
    assert!(project.atwz("import --sessions").env("OPENCODE_DB", named).output().unwrap().status.success());
    assert_once(&project.recorded(), &["In a channel", "By name"]);
}

#[test]
fn opencodes_sessions_from_before_the_database_are_found() {
    let project = Sandbox::new();
    let files = [
        ("session/project/ses_1", json!({ "directory": project.dir })),
        ("message/ses_1/msg_1", json!({ "role": "user", "time": { "created": 1_760_000_000_000_i64 } })),
        ("part/msg_1/prt_1", json!({ "type": "text", "text": "Tidy the manual" })),
    ];
    for (name, content) in files {
        project.beside("home").write(&format!("{OPENCODE}/storage/{name}.json"), content.to_string());
    }
    assert_once(&imported(&project), &["- User: Tidy the manual"]);
}

#[test]
fn what_opencode_has_undone_is_withdrawn_before_the_next_prompt_deletes_it() {
    let project = Sandbox::new();
    let mut opencode = Form::OpenCode1.start(&project);
    opencode.turn("Port the ledger");
    opencode.turn("Drop the table");
    imported(&project);
    let undo = "UPDATE session SET revert = json_object('messageID',
        (SELECT message_id FROM part WHERE data LIKE '%Drop the table%'))";
    Connection::open(project.home().join(OPENCODE).join("opencode.db")).unwrap().execute(undo, []).unwrap();
    assert_once(&imported(&project), &["Requests taken back: 1"]);
}

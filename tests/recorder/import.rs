//! Which sessions `import --sessions` finds, what it says of those it cannot read, and how it mends old ones.

use std::fs;

use serde_json::json;

use crate::sandbox::transcript::Transcript;
use crate::sandbox::{Sandbox, assert_says};

const CODE: &str = "def refund(order):\n    return ledger.reverse(order)\n";

#[test]
fn a_folder_that_is_gone_is_imported_if_its_work_is_here_and_named_if_not() {
    let sandbox = Sandbox::new();
    let (renamed, other) = (sandbox.dir.with_file_name("prototype"), sandbox.dir.with_file_name("other"));
    sandbox.write("src/refund.py", CODE);
    let [mut worked, mut talked] = [(); 2].map(|()| Transcript::in_folder(&sandbox, &renamed));
    worked.user("Add refunds").wrote(&renamed.join("src/refund.py"), CODE);
    talked.turn("Explain them");
    let mut stranger = Transcript::in_folder(&sandbox, &other);
    stranger
        .user("Add taxes")
        .wrote(&other.join("src/refund.py"), "def tax(order):\n    return order.total\n");

    assert_says(
        &sandbox.ok("import --sessions"),
        &[other.to_str().unwrap(), "--from", "Imported 2 sessions"],
    );
    assert_eq!(worked.steps(&sandbox), ["User: Add refunds", "Edited: src/refund.py (in refund)"]);
    assert!(stranger.steps(&sandbox).is_empty());
    assert_eq!(sandbox.ok("import --sessions").trim(), "Nothing new to import.");
    sandbox.ok("import --sessions --from ../other");
    assert_eq!(stranger.steps(&sandbox), ["User: Add taxes", "Edited: src/refund.py (in tax)"]);
}

#[cfg(unix)]
#[test]
fn a_project_is_known_through_a_link() {
    let sandbox = Sandbox::new();
    let link = sandbox.home().join("link");
    std::os::unix::fs::symlink(&sandbox.dir, &link).unwrap();
    let mut session = Transcript::in_folder(&sandbox, &link);
    session.user("Add refunds").wrote(&link.join("refund.py"), "");
    sandbox.ok("import --sessions");
    assert_eq!(session.steps(&sandbox), ["User: Add refunds", "Edited: refund.py"]);
}

#[test]
fn import_and_doctor_name_what_a_reader_may_have_missed() {
    let sandbox = Sandbox::new();
    let [mut known, mut strange, broken] = [(); 3].map(|()| Transcript::new(&sandbox));
    known.turn("Plain").append(&json!({ "type": "custom-title", "message": 7 }));
    assert!(!sandbox.ok("import --sessions").contains("warning"));

    strange.append(&json!({ "type": "voice-prompt", "text": "Unheard" }));
    strange.ran("make", Ok("")).record("assistant", "Made".into(), json!({ "version": "9.0.1" }));
    fs::write(&broken.path, "not JSON\n").unwrap();
    let short = &strange.id[..8];
    let parts = [&broken.id, "no prompt", short, "1 record (voice-prompt)", short, "9.0.1 is newer"];
    assert_says(&sandbox.ok("import --sessions"), &parts);
    assert_says(&String::from_utf8_lossy(&sandbox.run("doctor", "").stdout), &parts);
}

/// A session as release 0.2 imported it, with these steps.
fn imported_by_0_2(sandbox: &Sandbox, session: &Transcript, steps: &str) {
    let (id, at, order) = (&session.id, "2027-02-03T08:00:00Z", 1_801_641_600);
    let cursor = json!({ "offset": fs::metadata(&session.path).unwrap().len() });
    let mark = json!({ "order": order, "session": id, "client": "claude", "cursor": cursor });
    let card = format!(
        "id: {id}\nclient: claude\ntitle: Old\nstarted: {at}\nlast: {at}\ntokens: 20\norder: {order}\n"
    );
    sandbox.commit_with_git(&format!("sessions/2027-02/{id}/session.yaml"), card);
    let page = format!("### {at} — imported\n{steps}\n<!-- atwz {mark} -->\n\n");
    sandbox.commit_with_git(&format!("sessions/2027-02/{id}/journal/2027-02/03.md"), page);
}

#[test]
fn a_session_that_an_earlier_release_imported_is_mended_and_nothing_doubles() {
    let sandbox = Sandbox::new();
    let [mut session, mut scrubbed] = [(); 2].map(|()| Transcript::new(&sandbox));
    session.user("<command-line> flags are odd").ran("make flags", Err("error: no flags")).say("Found it");
    imported_by_0_2(&sandbox, &session, "- Ran: make flags (failed)\n- Answer: Found it");
    scrubbed.turn("Mail Ada Lovelace");
    imported_by_0_2(&sandbox, &scrubbed, "- User: Mail FORGOTTEN\n- Answer: Done");

    assert_says(&sandbox.ok("import --sessions"), &["Imported 1 session (1 in place of"]);
    fs::remove_file(sandbox.dir.join(".git/atwz/private/imports-1.json")).unwrap();
    assert_says(&sandbox.ok("import --sessions"), &["Nothing new"]);
    let shown = sandbox.ok(&format!("show {}", session.id));
    assert_says(&shown, &["flags are odd", "Found it"]);
    assert_eq!(shown.matches("Found it").count(), 1, "{shown}");
    assert_eq!(session.card(&sandbox)["tokens"], 20);
    assert!(!sandbox.record_git("log -p").contains("Lovelace"));
}

//! Going off the record.

use serde_json::json;

use crate::sandbox::claude::Client;
use crate::sandbox::transcript::Transcript;
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

#[test]
fn a_prompt_takes_the_rest_of_a_session_off_the_record_with_hooks_or_without() {
    for has_hooks in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.ok("install");
        let mut session = Transcript::new(&sandbox);
        if has_hooks {
            session.hook(&sandbox, "SessionStart", json!({}));
        }
        // No hook reports the end of this turn.
        session.turn("atwz offers what?");
        if has_hooks {
            let told = session.hook(&sandbox, "UserPromptSubmit", json!({ "prompt": "atwz off, PRIVATE" }));
            assert_says(&told, &["Nothing more of this session is recorded"]);
        }
        for request in ["atwz off, PRIVATE", "More PRIVATE words"] {
            session.turn(request);
            if has_hooks {
                session.hook(&sandbox, "Stop", json!({ "last_assistant_message": "PRIVATE" }));
            }
            sandbox.ok("import --sessions");
        }
        session.fork().turn("PRIVATE in a fork");
        sandbox.ok("import --sessions");
        let steps = session.steps(&sandbox);
        assert!(
            steps.len() == 2 && steps[0] == "User: atwz offers what?" && steps[1].ends_with("Done"),
            "{steps:?}"
        );
        assert!(!sandbox.record_git("log -p").contains("PRIVATE"));
    }
}

#[test]
fn the_command_withholds_the_turn_that_ran_it_and_no_later_session() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    assert_says(&sandbox.fails("off"), &["as a prompt"]);
    let session = Client::start(&sandbox);
    session.user("Keep this PRIVATE");
    session.bash("atwz off");
    session.end_turn("PRIVATE it is");
    let later = Client::start(&sandbox);
    later.user("In the open");
    later.end_turn("Yes");
    assert!(sandbox.recorded().contains("In the open") && !sandbox.recorded().contains("PRIVATE"));
}

#[test]
fn a_mistyped_variable_is_obeyed_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    let session = Client::unseen(&sandbox);
    let start = session.payload("SessionStart.startup.lead", json!({})).to_string();
    let told = stdout("hook", feed(session.command("atwz").arg("hook").env("ATWZ_RECORD", "flase"), start));
    assert_says(&told, &["off the record, because ATWZ_RECORD=flase"]);
    session.user("PRIVATE");
    session.end_turn("Yes");
    assert_eq!(sandbox.recorded(), "");
}

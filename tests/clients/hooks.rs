use serde_json::{Value, json};

use crate::sandbox::{Sandbox, ZONE};

fn with(mut payload: Value, more: &Value) -> String {
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload.to_string()
}

#[test]
fn cursor_and_copilot_are_never_recorded_gated_or_blocked() {
    let project = Sandbox::with_team();
    project.ok("install");
    project.checkpoint("billing", "## Next action\nSend them");
    project.write("one.jsonl", "{\"type\":\"user\",\"uuid\":\"1\",\"message\":{\"content\":\"Not ours\"}}\n");
    let summons = "atwz: carry on as billing. Your brief is attached; if it is not, run this";
    let intrusion =
        json!({ "file_path": project.dir.join(ZONE).join("shop_team/teammates/shop-ui/notes.md") });
    let events = [
        json!({ "hook_event_name": "SessionStart", "source": "startup" }),
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": summons }),
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": intrusion }),
        json!({ "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": "make" } }),
        json!({ "hook_event_name": "Stop" }),
        json!({ "hook_event_name": "SessionEnd" }),
    ];
    let answers = |session: &str, marks: Value| -> String {
        let common = json!({ "session_id": session, "transcript_path": project.dir.join("one.jsonl") });
        let common = serde_json::from_str(&with(common, &marks)).unwrap();
        events.iter().map(|event| project.ok_with("hook", with(event.clone(), &common))).collect()
    };

    let tip = project.at("2027-02-03T12:00:00Z").record_tip();
    assert_eq!(answers("one", json!({ "cursor_version": "2.0" })), "");
    assert_eq!(answers("two", json!({ "timestamp": "2027-02-03T12:00:00Z" })), "");
    assert_eq!(project.record_tip(), tip);
    assert!(!project.dir.join(".git/atwz/hook-errors.log").exists());

    assert!(answers("one", json!({})).contains("deny"), "the same from Claude Code is answered");
    assert_ne!(project.record_tip(), tip);
}

#[test]
fn a_hook_names_the_caller_of_an_mcp_tool_where_the_client_does_not() {
    let project = Sandbox::with_team();
    for (client, event, tool, arguments) in [
        ("gemini", "BeforeTool", "mcp_atwz_task", "/hookSpecificOutput/tool_input"),
        ("opencode", "before", "atwz_task", "/args"),
    ] {
        let signed = |input: Value| {
            let call = json!({ "hook_event_name": event, "session_id": client, "tool_name": tool, "tool_input": input });
            let answer = project.ok_with(&format!("hook --client {client}"), call.to_string());
            serde_json::from_str::<Value>(&answer).unwrap().pointer(arguments).unwrap().clone()
        };
        assert_eq!(
            signed(json!({ "text": "Go" })),
            json!({ "text": "Go", "agent": format!("session:{client}") })
        );
        assert_eq!(signed(json!({ "agent": "billing" })), json!({ "agent": "billing" }));
    }
}

#[test]
fn a_patch_is_denied_if_any_of_its_paths_is_in_anothers_workstation() {
    let project = Sandbox::with_team();
    let summons = "atwz: carry on as billing. Your brief is attached; if it is not, run this";
    let foreign = format!("{ZONE}/shop_team/teammates/shop-ui/plan.md");
    let tools = [
        ("codex", "UserPromptSubmit", "PreToolUse", "apply_patch", "command"),
        ("codex", "UserPromptSubmit", "PreToolUse", "Bash", "command"),
        ("opencode", "prompt", "before", "apply_patch", "patchText"),
        ("opencode", "prompt", "before", "patch", "patchText"),
    ];
    for (client, prompted, before, tool, argument) in tools {
        let hook = |fields: Value| {
            let common = json!({ "session_id": "one", "cwd": project.dir });
            project.ok_with(&format!("hook --client {client}"), with(common, &fields))
        };
        project.ok(&format!("install --client {client}"));
        hook(json!({ "hook_event_name": prompted, "prompt": summons }));
        let is_denied = |last: &str| {
            let patch = format!(
                "apply_patch <<E\n*** Begin Patch\n*** Update File: src/main.rs\n{last}\n*** End Patch\nE"
            );
            hook(json!({ "hook_event_name": before, "tool_name": tool, "tool_input": { argument: patch } }))
                .contains("deny")
        };
        for marker in ["*** Add File: ", "*** Update File:", "*** Delete File:  ", "*** Move to: "] {
            assert!(is_denied(&format!("{marker}{foreign}")), "{client} {tool} {marker}");
        }
        assert!(!is_denied("*** Move to: src/lib.rs"), "{client} {tool}");
    }
}

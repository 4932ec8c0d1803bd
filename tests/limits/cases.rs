//! Input past each limit. The test checks the answers, and the benchmark times them.

/// Makes the zone that every case starts from, and a session of its solo agent.
pub const ZONE: &str = r#"
git init -q . && atwz init && atwz onboard shop --team --role Sells && atwz onboard billing --role Bills
event() { printf '{"hook_event_name":"%s","session_id":"one","transcript_path":"%s/transcript"}' $1 "$PWD"; }
: >transcript; event SessionStart | atwz hook; CLAUDE_CODE_SESSION_ID=one atwz use billing; event Stop >stop
many() { head -c $1 /dev/zero | tr '\0' "$2"; }
zone=_agent_team_work_zone
"#;

/// No process may map more than 256 MB, the program itself included.
pub const CAP: &str = "ulimit -v 250000";

pub struct Case {
    pub name: &'static str,
    /// Shell that writes the input, after [`ZONE`].
    pub input: &'static str,
    /// The command that meets it, with a file `input` on standard input.
    pub command: &'static str,
    /// What the command prints or, if it is a hook, what it leaves in its log or in the journal.
    pub says: &'static str,
}

const CHECKPOINT: &str = "atwz checkpoint --as billing <input";

pub const CASES: [Case; 11] = [
    Case {
        name: "a checkpoint of 300 MB",
        input: "many 300000000 a >input",
        command: CHECKPOINT,
        says: "10 MB",
    },
    Case {
        name: "a checkpoint of 9 million lines",
        input: r"many 9000000 '\n' >input",
        command: CHECKPOINT,
        says: "more than 100000 lines",
    },
    Case {
        name: "a working file of 300 MB",
        input: "many 300000000 a >$zone/billing/notes.md",
        command: "atwz save",
        says: "10 MB",
    },
    Case {
        name: "front matter of 9 MB",
        input: r"{ printf -- '---\nfrom: shop\nto: billing\nx: '; many 9000000 '['; } >$zone/meeting_room/a.md",
        command: "atwz inbox --as billing",
        says: "longer than 32768 bytes",
    },
    Case {
        name: "a roster of 9 MB",
        input: "many 9000000 '[' >$zone/shop_team/TEAMMATE_INFO.json",
        command: "atwz team list",
        says: "larger than 1048576 bytes",
    },
    Case {
        name: "a roster nested 500,000 deep",
        input: r#"{ printf '{"x":'; many 500000 '['; many 500000 ']'; echo '}'; } >$zone/shop_team/TEAMMATE_INFO.json"#,
        command: "atwz team list",
        says: "recursion limit",
    },
    Case {
        name: "hook input of 300 MB",
        input: r#"{ printf '{"last_assistant_message":"'; many 300000000 a; printf '"}'; } >input"#,
        command: "atwz hook <input",
        says: "longer than 32 MiB",
    },
    Case {
        name: "hook input nested a million deep",
        input: r#"{ printf '{"tool_input":{"message":'; yes '{"type":' | head -n 1000000; } >input"#,
        command: "atwz hook <input",
        says: "recursion limit",
    },
    Case {
        name: "a transcript record of 300 MB",
        input: r#"{ many 300000000 a; printf '\n{"type":"user","message":{"content":"Carry on"}}\n'; } >transcript"#,
        command: "atwz hook <stop",
        says: "Carry on",
    },
    Case {
        name: "a transcript record nested a million deep",
        input: r#"{ printf '{"message":{"content":[{"input":{"message":'; yes '{"type":' | head -n 1000000 | tr -d '\n'
            printf '\n{"type":"user","message":{"content":"Carry on"}}\n'; } >transcript"#,
        command: "atwz hook <stop",
        says: "Carry on",
    },
    Case {
        name: "a WHEN of 100 KB",
        input: "many 100000 1 >input",
        command: r#"atwz log --since "$(cat input)""#,
        says: "cannot tell when",
    },
];

/// Prints what a hook left behind.
pub const AFTERMATH: &str = "cat .git/atwz/hook-errors.log; git log -1 atwz; atwz log -n 1 --all";

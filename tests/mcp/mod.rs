//! `atwz mcp`, on the wire. `run`, beside this file, drives it with the official TypeScript client.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::sandbox::{Sandbox, assert_says, feed};
use serde_json::{Value, json};

struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Client {
    fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(server.stdout.take().unwrap()), server }
    }

    fn shake_hands(mut self, version: &str) -> Self {
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": client });
        assert_eq!(self.ask("initialize", hello)["result"]["protocolVersion"], version);
        self.say(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        self
    }

    fn of(project: &Sandbox) -> Self {
        Self::start(&mut project.atwz("mcp")).shake_hands("2025-11-25")
    }

    fn say(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.say(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
        let answers = self.answers.by_ref().lines();
        let mut answers = answers.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        answers.find(|answer| answer["id"] == 1).expect("the server hung up")
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, fails: bool) -> String {
        let answer = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_eq!(answer["result"]["isError"], fails, "{answer}");
        answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, false)
    }

    #[track_caller]
    fn fails(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, true)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn a_day_s_work_reads_as_it_does_at_the_command_line() {
    let project = Sandbox::with_team();
    let mut client = Client::of(&project);
    client
        .ok("checkpoint", json!({ "agent": "shop-api", "text": "## Goal\r\nMake refunds idempotent.\r\n" }));
    let decision = json!({ "agent": "shop-api", "text": "Key `src/main.rs` by $ORDER", "why": "Retries reuse it",
        "alternatives": "A random key", "supersedes": null });
    client.ok("decide", decision);
    for task in ["Add the index", "Backfill"] {
        client.ok("task", json!({ "agent": "shop-api", "text": task }));
    }
    client.ok("task", json!({ "agent": "shop-api", "done": "backfill" }));
    let sent = client
        .ok("send", json!({ "agent": "shop", "to": "api, ui", "subject": "Ship", "text": "By Friday" }));
    let id = sent.split(' ').nth(1).unwrap();

    for (tool, arguments, command, expected) in [
        ("brief", json!({ "agent": "shop-api" }), "brief shop-api", "Key `src/main.rs` by $ORDER"),
        ("task", json!({ "agent": "shop-api" }), "task list shop-api", "Add the index"),
        ("inbox", json!({ "agent": "shop-ui" }), "inbox shop-ui", "Ship"),
        ("show", json!({ "id": id }), &format!("show {id}"), "By Friday"),
        ("recall", json!({ "text": "what is idempotent?" }), "recall what is idempotent?", "Make refunds"),
        ("search", json!({ "text": "idempotent" }), "search idempotent", "Make refunds"),
        ("why", json!({ "text": "src/main.rs" }), "why src/main.rs", "Retries reuse it"),
    ] {
        let (tip, text) = (project.tip(), client.ok(tool, arguments));
        assert_says(&text, &[expected]);
        assert_eq!((text.as_str(), tip), (project.ok(command).trim_end(), project.tip()));
    }
}

#[test]
fn a_handoff_is_given_taken_and_answered() {
    let project = Sandbox::with_team();
    project.checkpoint("shop", "## Goal\nOpen the shop.");
    project.ok("task add 'Price the goods' --as shop");
    let mut client = Client::of(&project);
    let given = client.ok("handoff", json!({ "agent": "shop", "to": "shop-api", "text": "I am busy" }));
    let id = given.split(' ').nth(1).unwrap();
    assert_says(
        &client.ok("handoff", json!({ "agent": "shop-api", "id": id })),
        &["took 1 task", "I am busy"],
    );
    let answer = json!({ "agent": "shop-api", "id": id, "text": "Priced", "status": "resolved" });
    assert_says(&client.ok("reply", answer), &["RESOLVED"]);
    assert_says(&project.ok("task list shop-api"), &["Price the goods"]);
}

#[test]
fn the_list_is_small_and_says_truly_what_only_reads() {
    let list = Client::of(&Sandbox::folder()).ask("tools/list", json!({}));
    assert!(list.to_string().len() < 6_000, "{} bytes", list.to_string().len());
    let tools = list["result"]["tools"].as_array().unwrap();
    let (reading, writing): (Vec<_>, Vec<_>) =
        tools.iter().partition(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        Vec::from_iter(reading.iter().map(|tool| &tool["name"])),
        ["brief", "inbox", "show", "recall", "search", "why"]
    );
    assert!(writing.iter().all(|tool| tool["annotations"]["destructiveHint"] == false));
    assert!(tools.iter().all(|tool| tool["annotations"]["openWorldHint"] == false));
}

#[test]
fn the_caller_is_never_guessed() {
    let project = Sandbox::new();
    project.ok("onboard billing --role Bills");
    let in_session = |line| {
        let mut command = project.atwz(line);
        command.env("CLAUDECODE", "1").env("CLAUDE_CODE_SESSION_ID", "abc");
        command
    };
    assert!(in_session("use billing").output().unwrap().status.success());
    let (tip, mut client) = (project.tip(), Client::start(&mut in_session("mcp")).shake_hands("2025-06-18"));
    for arguments in [
        json!({ "to": "billing", "subject": "x" }),
        json!({ "to": "billing", "subject": "x", "agent": "user" }),
    ] {
        assert_says(&client.fails("send", arguments), &["which agent", "hint:", "`agent`", "billing"]);
    }
    client.fails("brief", json!({}));
    assert_eq!(project.tip(), tip);

    let by_session = client.ok("checkpoint", json!({ "agent": "session:abc", "text": "## Goal\nBill." }));
    assert_says(&by_session, &["billing: checkpoint"]);
    let mut named = Client::start(&mut project.atwz("mcp --as billing")).shake_hands("2025-03-26");
    assert_says(&named.ok("brief", json!({})), &["Bill."]);
}

#[test]
fn a_signed_session_becomes_an_agent() {
    let project = Sandbox::with_team();
    let mut client = Client::of(&project);
    client.fails("task", json!({ "agent": "session:abc", "text": "It is not recorded" }));
    project.ok("install --local");
    client.ok("task", json!({ "agent": "session:abc", "text": "Its own" }));
    client
        .fails("send", json!({ "agent": "session:abc", "to": "shop", "subject": "Hello", "text": "Hello" }));
    assert_says(
        &client.ok("use", json!({ "agent": "session:abc", "name": "billing" })),
        &["You are billing"],
    );
    client.ok("task", json!({ "agent": "session:abc", "text": "Bill" }));
    assert_says(&project.ok("task list"), &["billing", "Bill"]);
}

#[test]
fn a_fault_is_a_tool_error_with_its_hint_and_the_server_goes_on() {
    let project = Sandbox::repository();
    let mut client = Client::of(&project);
    assert_says(&client.fails("search", json!({ "text": "x" })), &["no zone", "hint:", "atwz init"]);
    project.ok("init");
    project.ok("onboard billing --role Bills");
    let tip = project.tip();
    client.say("not JSON");
    for (arguments, expected) in [
        (json!({ "agent": "billing", "text": "a", "reason": "b" }), "no argument \"reason\""),
        (json!({ "agent": "billing", "text": "a", "why": " " }), "needs `why`"),
        (json!({ "agent": "billing", "text": {}, "why": "b" }), "must be text"),
        (json!({ "agent": "billing", "text": "a\u{0}", "why": "b" }), "cannot read `text`"),
        (json!({ "agent": "nobody", "text": "a", "why": "b" }), "nobody"),
    ] {
        assert_says(&client.fails("decide", arguments), &["error:", expected, "\nhint: "]);
    }
    assert_eq!(client.ask("tools/call", json!({ "name": "push" }))["error"]["code"], -32602);
    assert_eq!(project.tip(), tip);
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    assert_says(&client.ok("task", json!({ "agent": "billing", "text": secret })), &["note: redacted"]);
}

#[test]
fn an_argument_that_a_client_adds_is_ignored_unless_text_would_be_lost() {
    let project = Sandbox::with_team();
    let mut client = Client::of(&project);
    let decision = json!({ "agent": "shop", "text": "Round down", "why": "Law", "wait_for_previous": true });
    assert!(!client.ok("decide", decision).contains("note:"));
    let task = json!({ "agent": "shop", "text": "Round", "rationale": "The client asks for one" });
    assert_says(&client.ok("task", task), &["is open", "ignored", "rationale"]);
    let mail = json!({ "agent": "shop", "to": "api", "subject": "Ship", "body": "By Friday" });
    assert_says(&client.fails("send", mail), &["no argument \"body\""]);
}

#[test]
fn a_request_that_cannot_be_taken_is_still_answered() {
    let project = Sandbox::with_team();
    let mut client = Client::of(&project);
    let mut answer_to = |text: &str| {
        let call = format!(r#"{{"name":"task","arguments":{{"agent":"shop","text":{text}}}}}"#);
        client.say(&format!(r#"{{"method":"tools/call","params":{call},"jsonrpc":"2.0","id":7}}"#));
        let answer = client.answers.by_ref().lines().next().unwrap().unwrap();
        assert_says(&answer, &[r#""id":7"#]);
        answer
    };
    assert_says(&answer_to(&format!("{:?}", "a".repeat(17 << 20))), &["16 MiB"]);
    assert_says(&answer_to(&format!("[{}1]", "1,".repeat(600_000))), &["1 MiB"]);
    assert_says(&answer_to(&format!("{}1{}", "[".repeat(500), "]".repeat(500))), &["error"]);
    assert_says(&answer_to(r#""Half an emoji \ud83d""#), &["is open"]);
    assert_says(&project.ok("task list shop"), &["Half an emoji"]);
}

#[test]
fn the_current_protocol_needs_no_handshake_and_a_client_may_fall_back_from_it() {
    let project = Sandbox::with_team();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = || {
        let mut client = Client::start(&mut project.atwz("mcp"));
        assert_says(&client.ask("server/discover", json!({ "_meta": meta })).to_string(), &["2026-07-28"]);
        client
    };
    let call = json!({ "_meta": meta, "name": "brief", "arguments": { "agent": "billing" } });
    assert_says(&discovered().ask("tools/call", call).to_string(), &["Sends the invoices"]);
    discovered().shake_hands("2025-06-18").ok("brief", json!({ "agent": "billing" }));
}

#[test]
fn a_client_that_hangs_up_at_once_is_no_failure() {
    let output = feed(&mut Sandbox::folder().atwz("mcp"), "");
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
}

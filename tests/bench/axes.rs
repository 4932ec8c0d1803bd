//! Every command, hook and tool in a usual project, and in one that is ten times as large along one axis.

use std::fmt::Write;
use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::measure::{Bench, Run, duration, git, home, median_ratio, run, settle};
use crate::sessions::with_transcripts;
use crate::writes::session::Session;
use crate::writes::text::Writer;
use crate::writes::transcript::{Transcript, session_id};
use crate::zone::NOW;

#[derive(Clone, Copy)]
struct Size {
    sessions: usize,
    turns_in_line: usize,
    other_transcripts: usize,
    files: usize,
    commits: usize,
    worktrees: usize,
}

const USUAL: Size = Size {
    sessions: 200,
    turns_in_line: 50,
    other_transcripts: 300,
    files: 2_000,
    commits: 2_000,
    worktrees: 3,
};
const TURNS_A_SESSION: usize = 4;

const AXES: [(&str, Size); 6] = [
    ("sessions", Size { sessions: 10 * USUAL.sessions, ..USUAL }),
    ("turns in the line", Size { turns_in_line: 10 * USUAL.turns_in_line, ..USUAL }),
    ("other projects", Size { other_transcripts: 10 * USUAL.other_transcripts, ..USUAL }),
    ("files", Size { files: 10 * USUAL.files, ..USUAL }),
    ("commits", Size { commits: 10 * USUAL.commits, ..USUAL }),
    ("worktrees", Size { worktrees: 10 * USUAL.worktrees, ..USUAL }),
];

enum Work {
    /// `SESSION` stands for the session at work, and `TEXT` for words that differ each time.
    Command(&'static str),
    /// The second command, after the first.
    After(&'static str, &'static str),
    Hook(&'static str, fn(&mut Session) -> Run),
    /// A server's start and one call, with its one argument.
    Tool(&'static str, Option<(&'static str, &'static str)>),
}

#[rustfmt::skip]
const WORK: &[Work] = &[
    Work::Hook("a session's start", |it| it.hook("SessionStart", json!({ "source": "resume" }))),
    Work::Hook("after a compaction", |it| it.after_compaction()),
    Work::Hook("a prompt", |it| it.hook("UserPromptSubmit", json!({ "prompt": "Why does the ledger retry a refund twice?" }))),
    Work::Hook("before a tool", |it| it.before_tool()),
    Work::Hook("after a tool", |it| it.after_tool()),
    Work::Hook("a turn's end", Session::turn),
    Work::Command(""), Work::Command("status"), Work::Command("sessions -n 20"), Work::Command("brief SESSION"),
    Work::Command("reactivate SESSION"), Work::Command("show SESSION"), Work::Command("recall ledger"),
    Work::Command("search zanzibar"), Work::Command("log -n 20"), Work::Command("diff --since 2h"),
    Work::Command("blame billing"), Work::Command("why src/0/0.rs"), Work::Command("why src/0/0.rs:1"),
    Work::Command("why HEAD~3..HEAD"), Work::Command("report --since 2h"), Work::Command("inbox billing"),
    Work::Command("team list"), Work::Command("code list"), Work::Command("doctor"), Work::Command("install"),
    Work::Command("import --sessions"), Work::Command("save"), Work::Command("note TEXT --as billing"),
    Work::Command("decide TEXT --why TEXT --as billing"), Work::Command("task add TEXT --as billing"),
    Work::After("note TEXT --as billing", "undo --as billing"), Work::After("note TEXT --as billing", "sync origin"),
    Work::Tool("brief", None), Work::Tool("checkpoint", Some(("text", "## Goal\nTEXT"))),
    Work::Tool("search", Some(("text", "zanzibar"))), Work::Tool("recall", Some(("text", "ledger"))),
];

struct Project {
    dir: TempDir,
    session: Session,
    id: String,
    writer: Writer,
}

/// Prints a table of its own: the usual time, and the ratio along each axis.
pub fn table(bench: &Bench) {
    if !bench.wants("along each axis") {
        return;
    }
    let mut rows: Vec<String> = WORK.iter().map(|work| format!("| {} |", work.name())).collect();
    for (column, (_, size)) in AXES.into_iter().enumerate() {
        // Both are new, so that what an earlier column wrote weighs on neither.
        let [mut large, mut usual] = [size, USUAL].map(|size| Project::new(bench, size));
        for (work, row) in WORK.iter().zip(&mut rows) {
            let (ratio, seconds) = median_ratio(|| large.prepare(bench, work), || usual.prepare(bench, work));
            if column == 0 {
                write!(row, " {} |", duration(seconds)).unwrap();
            }
            write!(row, " {ratio:.1}× |").unwrap();
        }
    }
    println!("| | usual | {} |", AXES.map(|(name, _)| name).join(" | "));
    println!("|{}", "---|".repeat(2 + AXES.len()));
    println!("{}", rows.join("\n"));
}

impl Work {
    fn name(&self) -> String {
        match self {
            Self::Command("") => "`atwz`".into(),
            Self::Command(line) | Self::After(_, line) => {
                format!("`{}`", line.trim_end_matches(" --as billing"))
            }
            Self::Hook(name, _) => format!("hook: {name}"),
            Self::Tool(name, _) => format!("MCP: `{name}`"),
        }
    }
}

impl Project {
    fn new(bench: &Bench, size: Size) -> Self {
        let dir = with_transcripts(bench, size.sessions, TURNS_A_SESSION);
        let top = dir.path();
        Run { command: git(top, &["fast-import", "--quiet"]), input: code_history(size).into() }.seconds();
        run(git(top, &["reset", "--quiet", "--hard"]));
        for number in 1..size.worktrees {
            let (branch, folder) = (format!("topic-{number}"), format!(".git/topics/{number}"));
            run(git(top, &["worktree", "add", "--quiet", "-b", &branch, &folder]));
        }
        for number in 0..size.other_transcripts {
            let file =
                format!(".claude/projects/-other-{}/{}.jsonl", number / 10, session_id(1_000_000 + number));
            Transcript::new(home(top).join(file), number as u64).add_turn(NOW);
        }
        run(git(top, &["clone", "--quiet", "--bare", ".", ".git/remote.git"]));
        run(git(top, &["remote", "add", "origin", top.join(".git/remote.git").to_str().unwrap()]));
        run(bench.atwz(top, &["import", "--sessions"]));
        run(bench.atwz(top, &["onboard", "billing", "--role", "Sends the invoices"]));
        Run {
            command: bench.atwz(top, &["checkpoint", "--as", "billing"]),
            input: Writer::new().checkpoint().into(),
        }
        .seconds();

        let number = size.sessions + 1;
        let mut session = Session::plain(bench, top, number, NOW);
        for _ in 1..size.turns_in_line {
            session.transcript.add_turn(NOW);
        }
        session.first_turn();
        fs::write(top.join("src/0/1.rs"), "// Not committed\n").unwrap();
        run(bench.atwz(top, &["sync", "origin"]));
        settle(bench, top);
        Self { dir, session, id: session_id(number), writer: Writer::new() }
    }

    fn prepare(&mut self, bench: &Bench, work: &Work) -> Run {
        match *work {
            Work::Command(line) => self.command(bench, line),
            Work::After(first, line) => {
                self.command(bench, first).seconds();
                self.command(bench, line)
            }
            Work::Hook(_, hook) => hook(&mut self.session),
            Work::Tool(name, argument) => {
                let mut arguments = json!({ "agent": "billing" });
                if let Some((key, text)) = argument {
                    arguments[key] = text.replace("TEXT", &self.writer.words(8)).into();
                }
                let client = json!({ "name": "bench", "version": "1" });
                let hello =
                    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
                let messages = [
                    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello }),
                    json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
                    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } }),
                ];
                let input = messages.map(|message| format!("{message}\n")).concat();
                Run { input: input.into(), ..self.command(bench, "mcp") }
            }
        }
    }

    fn command(&mut self, bench: &Bench, line: &str) -> Run {
        let text = self.writer.words(8);
        let word = |word| match word {
            "SESSION" => self.id.as_str(),
            "TEXT" => &text,
            word => word,
        };
        bench.atwz(self.dir.path(), &Vec::from_iter(line.split_whitespace().map(word))).into()
    }
}

/// For `git fast-import`: the first commit adds every file, and each later one changes one.
fn code_history(size: Size) -> String {
    let mut stream = String::new();
    for commit in 0..size.commits {
        let time = 1_700_000_000 + 60 * commit;
        write!(
            stream,
            "commit refs/heads/main\ncommitter bench <bench@example.com> {time} +0000\ndata 7\nChange\n"
        )
        .unwrap();
        let files =
            if commit == 0 { 0..size.files } else { commit * 7 % size.files..commit * 7 % size.files + 1 };
        if commit == 0 {
            stream.push_str("from refs/heads/main^0\n");
        }
        for file in files {
            let content = format!("pub const VERSION_{file}: usize = {commit};\n");
            write!(stream, "M 644 inline src/{}/{file}.rs\ndata {}\n{content}", file / 100, content.len())
                .unwrap();
        }
    }
    stream
}

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{self, ExitCode};

use anyhow::Result;

use crate::cli::{Context, logging, output};
use crate::hooks::run::{self, HookRequest};

/// Answer an agent client's hook, whose event is on standard input
///
/// `atwz install` registers this command. It never fails: `atwz doctor` shows what went wrong.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz hook < event.json")]
pub struct Args {
    /// The client that sends the event (default: claude)
    #[arg(long)]
    client: Option<String>,
}

/// Reached only when a global option comes first.
pub fn run(args: Args, context: &Context) -> Result<()> {
    process::exit(
        respond(&HookRequest { client: args.client.as_deref(), dir: Some(context.dir()), unknown: None })
            .into(),
    )
}

/// `atwz hook`, without the argument parser, which is slow to build and exits with a status that blocks.
pub fn hook() -> ExitCode {
    let words: Vec<String> = env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
    let mut request = HookRequest::default();
    while let Some(word) = words.next() {
        match word {
            "--json" => {}
            "--client" => request.client = words.next(),
            unknown => request.unknown = request.unknown.or(Some(unknown)),
        }
    }
    respond(&request).into()
}

/// Cursor and Copilot CLI run Claude Code's hooks, and may leave out their arguments. They must get no page, and no failure.
pub fn unannounced() -> Option<ExitCode> {
    let (sender, receiver) = std::sync::mpsc::channel();
    (!io::stdin().is_terminal())
        .then(|| std::thread::spawn(move || sender.send(io::read_to_string(io::stdin()))))?;
    let input = receiver.recv_timeout(std::time::Duration::from_millis(200)).ok()?.ok()?;
    input
        .contains("\"hook_event_name\"")
        .then(|| answer(&HookRequest::default(), &mut input.as_bytes()).into())
}

fn respond(request: &HookRequest<'_>) -> u8 {
    if io::stdin().is_terminal() {
        output::note("`atwz hook` is for an agent client to call; `atwz install` sets that up");
        return 0;
    }
    answer(request, &mut io::stdin().lock())
}

fn answer(request: &HookRequest<'_>, input: &mut dyn io::Read) -> u8 {
    logging::to_file();
    let output = run::answer(request, crate::clients::ALL, input);
    // If the client has stopped listening, nobody is left to tell.
    if !output.json.is_null() {
        let _ = io::stdout().write_all(format!("{}\n", output.json).as_bytes());
    }
    let Some(reason) = output.blocks else { return 0 };
    let _ = writeln!(io::stderr(), "{reason}");
    2
}

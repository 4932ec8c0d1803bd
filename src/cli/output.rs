//! Where output goes: standard output or a pager, and standard error.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use anyhow::Result;
use serde_json::json;

use crate::error::{self, ErrorKind};
use crate::os;
use crate::page::{Page, Screen, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paging {
    Yes,
    No,
}

pub fn to_stdout(paging: Paging, render: impl FnOnce(&mut Page) -> Result<()>) -> Result<()> {
    let screen = screen(io::stdout().is_terminal(), os::terminal_width(io::stdout()));
    let mut pager = (paging == Paging::Yes && screen.is_some()).then(pager).flatten();
    let out: Box<dyn Write> = match pager.as_mut().and_then(|pager| pager.stdin.take()) {
        Some(pipe) => Box::new(pipe),
        None => Box::new(io::stdout()),
    };
    let mut page = Page::new(out, screen);
    let outcome = render(&mut page).and(page.finish());
    if let Some(mut pager) = pager {
        pager.wait()?;
    }
    outcome
}

/// Has this process say for whom it waits, and tell those who wait for it which command it is.
pub fn introduce(agent: Option<&str>, is_command: fn(&str) -> bool) {
    // The other words may be a secret.
    let command =
        env::args_os().skip(1).filter_map(|word| word.into_string().ok()).find(|word| is_command(word));
    let owner = agent.map(|agent| format!(" of {agent}")).unwrap_or_default();
    os::lock::introduce(format!("`atwz {}`{owner}", command.unwrap_or_default()), note);
}

/// Something worth knowing about a command that succeeded.
pub fn note(notice: &str) {
    to_stderr(|page| page.styled(Style::Warning, "note:").text(" ").hang().line(notice));
}

pub fn error(error: &anyhow::Error, as_json: bool) {
    let (what, hint) = (format!("{error:#}"), error::hint(error));
    to_stderr(|page| {
        if as_json {
            let _ = page.json(&json!({ "error": what, "hint": hint, "kind": ErrorKind::of(error) }));
            return;
        }
        page.styled(Style::Error, "error:").text(" ").hang().line(what);
        if let Some(hint) = hint {
            page.styled(Style::Warning, "hint:").text(" ").hang().line(hint);
        }
    });
}

pub fn to_stderr(render: impl FnOnce(&mut Page)) {
    let mut page = Page::new(
        Box::new(io::stderr()),
        screen(io::stderr().is_terminal(), os::terminal_width(io::stderr())),
    );
    render(&mut page);
    // There is nowhere left to report a failure to.
    let _ = page.finish();
}

fn screen(is_terminal: bool, width: Option<usize>) -> Option<Screen> {
    is_terminal.then(|| {
        let plain = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Screen {
            width: width.unwrap_or(80),
            colour: !plain && env::var_os("TERM").is_none_or(|term| term != "dumb"),
        }
    })
}

/// The user's pager, or `less` if there is one. An empty setting turns paging off.
fn pager() -> Option<Child> {
    let mut command = Command::new("less");
    if let Some(chosen) = ["ATWZ_PAGER", "GIT_PAGER", "PAGER"].iter().find_map(env::var_os) {
        if chosen.is_empty() {
            return None;
        }
        command = os::process::shell(&chosen);
    }
    if env::var_os("LESS").is_none() {
        command.env("LESS", "FRX");
    }
    command.stdin(Stdio::piped()).spawn().ok()
}

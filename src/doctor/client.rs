//! Claude Code's version, against the one that atwz was tested with.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::check::{Check, Visit};
use crate::clients::claude::TESTED_CLIENT;

/// The client gets this many pauses to answer in.
const PAUSES: u32 = 500;
const PAUSE: Duration = Duration::from_millis(20);

pub fn check(check: &mut Check, visit: &Visit) -> Result<()> {
    let Some(version) = ask_version(visit)? else {
        check.warning("`claude --version` gave no version", "if you use Claude Code here, put it on PATH");
        return Ok(());
    };
    let (found, tested) = (numbers(&version), numbers(TESTED_CLIENT));
    if found < tested {
        check.warning(
            format!("Claude Code {version} is older than {TESTED_CLIENT}, which atwz was tested with"),
            "run `claude update`",
        );
    } else if found.first() != tested.first() {
        check.warning(
            format!(
                "Claude Code {version} is a major version past {TESTED_CLIENT}, which atwz was tested with"
            ),
            "look for a newer atwz",
        );
    }
    check.otherwise_ok(format!("Claude Code {version} (tested with {TESTED_CLIENT})"));
    Ok(())
}

fn ask_version(visit: &Visit) -> Result<Option<String>> {
    let mut command = Command::new("claude");
    command.arg("--version").env("PATH", visit.search_path);
    let Ok(mut client) = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    else {
        return Ok(None);
    };
    for _ in 0..PAUSES {
        if client.try_wait()?.is_some() {
            let answer = client.wait_with_output()?.stdout;
            let answer = String::from_utf8_lossy(&answer);
            return Ok(answer.split_whitespace().find(|word| numbers(word).len() > 1).map(String::from));
        }
        thread::sleep(PAUSE);
    }
    client.kill()?;
    client.wait()?;
    Ok(None)
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

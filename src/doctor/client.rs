//! A client's version, against the one that atwz was tested with.

use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::check::{Check, Inspection};
use crate::clients::install::Installer;
use crate::os::process;

/// The client gets this many pauses to answer in.
const PAUSES: u32 = 500;
const PAUSE: Duration = Duration::from_millis(20);

pub fn check(check: &mut Check, inspection: &Inspection, client: &dyn Installer) -> Result<()> {
    let (name, title) = (client.name(), client.title());
    let Some(version) = ask_version(inspection, name)? else {
        check.warning(
            format!("`{name} --version` gave no version"),
            format!("if you use {title} here, put it on PATH"),
        );
        return Ok(());
    };
    let all_tested = client.tested_versions();
    let is_no_newer = |tested: &&&str| numbers(tested).first() <= numbers(&version).first();
    let tested = all_tested.iter().rfind(is_no_newer).unwrap_or(&all_tested[0]);
    if numbers(&version) < numbers(tested) {
        check.warning(
            format!("{title} {version} is older than {tested}, which atwz was tested with"),
            format!("update {title}"),
        );
    } else if numbers(&version).first() != numbers(tested).first() {
        check.warning(
            format!("{title} {version} is a major version past {tested}, which atwz was tested with"),
            "look for a newer atwz",
        );
    }
    check.otherwise_ok(format!("{title} {version} (tested with {tested})"));
    Ok(())
}

fn ask_version(inspection: &Inspection, program: &str) -> Result<Option<String>> {
    let Some(program) = process::find(program, inspection.search_path) else { return Ok(None) };
    let mut command = Command::new(program);
    command.arg("--version").env("PATH", inspection.search_path);
    let Ok(mut client) = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    else {
        return Ok(None);
    };
    for _ in 0..PAUSES {
        if client.try_wait()?.is_some() {
            let answer = client.wait_with_output()?.stdout;
            let answer = String::from_utf8_lossy(&answer);
            let mut words = answer.split_whitespace().map(|word| word.trim_start_matches('v'));
            return Ok(words.find(|word| numbers(word).len() > 1).map(String::from));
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

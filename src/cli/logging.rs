//! `ATWZ_LOG=debug`: a line for each decision that a user may ask about.
//!
//! Without the variable no logger is set, and `log::debug!` costs one comparison. The lines name sessions,
//! agents and files. They never quote what was said, because `forget` does not reach them.

use std::fs::{self, File};
use std::io::{self, Write};

use env_logger::{Builder, Target};
use log::LevelFilter;

use crate::{caller, os};

/// For a command.
pub fn to_stderr() {
    if caller::switch("ATWZ_LOG") == Some(true) {
        start(Target::Stderr);
    }
}

/// For a hook. Its client parses standard output, and may show standard error to the model.
pub fn to_file() {
    if caller::switch("ATWZ_LOG") == Some(true)
        && let Ok(file) = open_hook_log()
    {
        start(Target::Pipe(Box::new(file)));
    }
}

/// The log is in the user's home, so that it can also say why a hook found no project.
fn open_hook_log() -> io::Result<File> {
    let dir = os::user_state_dir().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(&dir)?;
    let file = File::options().create(true).append(true).open(dir.join("hooks.log"))?;
    os::make_private(&file)?;
    Ok(file)
}

fn start(target: Target) {
    Builder::new()
        .filter_module("atwz", LevelFilter::Debug)
        .target(target)
        .format(|out, record| {
            let now = chrono::Local::now().format("%F %T%.3f");
            writeln!(out, "{now} [{}] {}: {}", std::process::id(), record.target(), record.args())
        })
        .init();
}

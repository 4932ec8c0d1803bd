//! Three days of a small team, played through the real commands.

mod stage;
mod story;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use self::stage::Stage;
use self::story::Beat;
use crate::caller::Caller;
use crate::error::refuse;
use crate::os;

#[derive(Serialize)]
pub struct Played {
    pub dir: PathBuf,
    pub steps: Vec<ShownCommand>,
}

#[derive(Serialize)]
pub struct ShownCommand {
    pub narration: Option<&'static str>,
    pub machine: &'static str,
    pub command: String,
    pub input: String,
    pub output: String,
}

/// Plays the story in a new or empty folder, or else in a temporary one.
pub fn run(caller: &Caller, folder: Option<&Path>) -> Result<Played> {
    let dir = match folder {
        Some(folder) => empty_folder(&caller.dir().join(folder))?,
        None => tempfile::Builder::new().prefix("atwz-demo-").tempdir()?.keep(),
    };
    Ok(Played { steps: play(Stage::new(&dir, caller.now()))?, dir })
}

fn empty_folder(dir: &Path) -> Result<PathBuf> {
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    if fs::read_dir(dir)?.next().is_some() {
        return Err(refuse(format!("{} is not empty", dir.display()), "name a new folder, or none"));
    }
    Ok(os::real_path(dir)?)
}

fn play(mut stage: Stage) -> Result<Vec<ShownCommand>> {
    let mut names = vec![("day1", stage.date(1).to_string()), ("day2", stage.date(2).to_string())];
    let (mut steps, mut narration) = (Vec::new(), None);
    for beat in story::beats()? {
        match beat {
            Beat::Scene { machine, day, time } => stage.set(machine, day, time)?,
            Beat::Narration(words) => narration = Some(words),
            Beat::Run(run) => {
                let command = names.iter().fold(run.line.to_owned(), |line, (name, value)| {
                    line.replace(&format!("{{{name}}}"), value)
                });
                let output = stage.run(&command, &run.input)?;
                if let Some(name) = run.keep_as {
                    names.push((
                        name,
                        first_id(&output).with_context(|| format!("`{command}` printed no id"))?,
                    ));
                }
                if run.in_view {
                    steps.push(ShownCommand {
                        narration: narration.take(),
                        machine: stage.machine,
                        command,
                        input: run.input,
                        output,
                    });
                }
            }
        }
    }
    Ok(steps)
}

fn first_id(output: &str) -> Option<String> {
    let mut words = output.split(|c: char| !c.is_ascii_alphanumeric());
    words.find(|word| word.len() == 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())).map(str::to_owned)
}

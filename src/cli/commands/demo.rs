use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::cli::demo::stage::Stage;
use crate::cli::demo::story::{self, Beat};
use crate::cli::{Context, Page, Style};
use crate::error::refuse;

/// Play three days of a small team in a new folder, and leave it to explore
///
/// The team works, loses everything, comes back, is audited and moves to a second machine, all
/// through the real commands. Nothing outside the folder is touched.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz demo")]
pub struct Args {
    /// A new or empty folder [default: a temporary one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

#[derive(Serialize)]
struct Output {
    dir: PathBuf,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    narration: Option<&'static str>,
    machine: &'static str,
    command: String,
    input: String,
    output: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let dir = match args.folder {
        Some(folder) => empty_folder(&context.dir().join(folder))?,
        None => tempfile::Builder::new().prefix("atwz-demo-").tempdir()?.keep(),
    };
    let output = Output { steps: play(Stage::new(&dir, context.now()))?, dir };
    let program = env::current_exe()?;
    context.print(&output, |page| {
        output.steps.iter().for_each(|step| show(step, page));
        page.end_line();
        page.styled(Style::Heading, "# It is all still there. Explore it:").end_line();
        page.line(format!("alias atwz={}", quoted(&program)));
        page.line(format!("cd {}", quoted(&output.dir.join("laptop"))));
        page.line("atwz status; atwz blame shop-api; atwz search backfill; atwz report --open");
    })
}

fn empty_folder(dir: &Path) -> Result<PathBuf> {
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    if fs::read_dir(dir)?.next().is_some() {
        return Err(refuse(format!("{} is not empty", dir.display()), "name a new folder, or none"));
    }
    Ok(dir.canonicalize()?)
}

fn play(mut stage: Stage) -> Result<Vec<Step>> {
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
                    steps.push(Step {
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

fn show(step: &Step, page: &mut Page) {
    if let Some(narration) = step.narration {
        page.end_line();
        page.styled(Style::Heading, format!("# {narration}")).end_line();
    }
    page.styled(Style::Dim, format!("{}$ ", step.machine)).styled(Style::Agent, &step.command).end_line();
    for line in step.input.lines() {
        page.styled(Style::Dim, format!("> {line}")).end_line();
    }
    page.text(&step.output);
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned()
}

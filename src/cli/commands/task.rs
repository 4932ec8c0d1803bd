use std::collections::BTreeMap;

use anyhow::Result;

use crate::cli::{Context, Style};
use crate::model::text;
use crate::ops::lists::listed;
use crate::zone::Scope;
use crate::zone::lists::tasks::{self, OpenTask};

/// Keep your list of tasks
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  atwz task add \"Cache tax rates\" --as billing")]
pub enum Args {
    /// Add a task to your TODO.md
    #[command(after_help = "Example:\n  atwz task add \"Cache tax rates\" --as billing")]
    Add {
        /// What is to be done
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Tick a task, and log it as finished
    #[command(after_help = "Example:\n  atwz task done \"tax rates\" --files src/tax.rs --as billing")]
    Done {
        /// The task's id, or some of its words
        task: String,
        /// The files that it changed
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        files: Vec<String>,
    },
    /// List open tasks: yours, for a lead the team's, for the user everybody's
    #[command(after_help = "Example:\n  atwz task list billing")]
    List {
        /// Only this agent's
        #[arg(value_name = "AGENT")]
        whose: Option<String>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let (task, verb) = match args {
        Args::Add { text } => (tasks::add(&zone, &text)?, "open"),
        Args::Done { task, files } => (tasks::finish(&zone, &task, &files)?, "done"),
        Args::List { whose } => return list(context, whose.as_deref()),
    };
    context.print(&task, |page| page.line(format!("task {} is {verb}", text::abbreviate(&task.id))))
}

fn list(context: &Context, whose: Option<&str>) -> Result<()> {
    let zone = context.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let mut open = Vec::new();
    for agent in listed(&zone, &tree, whose, |book, actor| book.under(actor))? {
        open.extend(tasks::open_tasks(&tree, &agent)?);
    }
    context.page(&BTreeMap::from([("tasks", &open)]), |page| {
        let row = |task: &OpenTask| {
            vec![text::abbreviate(&task.id).to_owned(), task.agent.to_string(), task.text.clone()]
        };
        page.table(&[Style::Id, Style::Agent], &open.iter().map(row).collect::<Vec<_>>());
        if open.is_empty() {
            page.line("no open tasks");
        }
    })
}

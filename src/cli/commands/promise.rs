use std::collections::BTreeMap;

use anyhow::Result;

use crate::cli::{Context, Style};
use crate::model::text;
use crate::ops::lists::listed;
use crate::zone::Scope;
use crate::zone::lists::promises::{self, Owed, Verdict};

/// Keep your promises to others
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  atwz promise add \"Publish the schema\" --to shop-ui --as shop-api")]
pub enum Args {
    /// Record a promise
    ///
    /// It stays in your brief until it is done or voided, and is overdue after 14 days.
    #[command(after_help = "Example:\n  atwz promise add \"Publish the schema\" --to shop-ui --as shop-api")]
    Add {
        /// What you will do
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Whom you promise (default: a teammate's lead, else the user)
        #[arg(long, value_name = "AGENT")]
        to: Option<String>,
    },
    /// Record that a promise is fulfilled
    #[command(after_help = "Example:\n  atwz promise done schema --as shop-api")]
    Done {
        /// The promise's id, or some of its words
        promise: String,
    },
    /// Keep a promise open for 14 more days (the lead or the user)
    #[command(after_help = "Example:\n  atwz promise keep 3f2a9c1 --as shop")]
    Keep {
        /// The promise's id, or some of its words
        promise: String,
    },
    /// Release an agent from a promise (the lead or the user)
    #[command(after_help = "Example:\n  atwz promise void 3f2a9c1 --why \"The schema is dropped\" --as shop")]
    Void {
        /// The promise's id, or some of its words
        promise: String,
        /// The reason
        #[arg(
            long,
            alias = "reason",
            value_name = "TEXT",
            allow_hyphen_values = true,
            default_value = "no longer needed"
        )]
        why: String,
    },
    /// List open promises: yours, for a lead the team's, for the user everybody's
    #[command(after_help = "Example:\n  atwz promise list --as shop")]
    List {
        /// Only this agent's
        #[arg(value_name = "AGENT")]
        whose: Option<String>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let (owed, outcome) = match args {
        Args::Add { text, to } => (promises::add(&zone, to.as_deref(), &text)?, "open"),
        Args::Done { promise } => (promises::judge(&zone, &promise, &Verdict::Done)?, "done"),
        Args::Keep { promise } => (promises::judge(&zone, &promise, &Verdict::Keep)?, "kept open"),
        Args::Void { promise, why } => {
            (promises::judge(&zone, &promise, &Verdict::Void { why: &why })?, "void")
        }
        Args::List { whose } => return list(context, whose.as_deref()),
    };
    let id = text::abbreviate(&owed.promise.id);
    context.print(&owed, |page| page.line(format!("promise {id} of {} is {outcome}", owed.agent)))
}

fn list(context: &Context, whose: Option<&str>) -> Result<()> {
    let zone = context.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let agents = listed(&zone, &tree, whose, |book, actor| book.ever_under(actor))?;
    let owed = promises::owed(&tree, &agents, zone.now())?;
    context.page(&BTreeMap::from([("promises", &owed)]), |page| {
        let row = |Owed { agent, promise, overdue }: &Owed| {
            vec![
                text::abbreviate(&promise.id).to_owned(),
                format!("{agent}{}", promise.to.as_ref().map(|to| format!(" → {to}")).unwrap_or_default()),
                promise.made.map_or("undated".to_owned(), |day| day.to_string()),
                if *overdue { "overdue" } else { "" }.to_owned(),
                promise.text.clone(),
            ]
        };
        page.table(
            &[Style::Id, Style::Agent, Style::Dim, Style::Warning],
            &owed.iter().map(row).collect::<Vec<_>>(),
        );
        if owed.is_empty() {
            page.line("no open promises");
        }
    })
}

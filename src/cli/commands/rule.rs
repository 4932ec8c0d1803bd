use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Context, Style};
use crate::zone::lists::rules::{self, Issued};
use crate::zone::{Scope, staff};

/// Issue and acknowledge a team's rules
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  atwz rule issue \"Never push to main\" --as shop")]
pub enum Args {
    /// Issue a rule to a team (the lead or the user)
    ///
    /// Each member finds it in its inbox and its brief until it acknowledges it, even one who joins later.
    #[command(after_help = "Example:\n  atwz rule issue \"Never push to main\" --as shop")]
    Issue {
        /// The rule (default: --file, else standard input)
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// A short title (default: its first words)
        #[arg(long)]
        title: Option<String>,
        /// The rule that this one changes
        #[arg(long, value_name = "ID")]
        amends: Option<String>,
        /// The team (default: yours)
        #[arg(long)]
        team: Option<String>,
        /// Read the rule from this file
        #[arg(long, conflicts_with = "text")]
        file: Option<PathBuf>,
    },
    /// Acknowledge rules that you have read
    #[command(after_help = "Example:\n  atwz rule ack R-20270203-48213 --as shop-api")]
    Ack {
        /// The rules (default: all that you have not acknowledged, which are then printed)
        #[arg(value_name = "ID")]
        ids: Vec<String>,
    },
    /// List a team's rules, and who has yet to acknowledge each
    #[command(after_help = "Example:\n  atwz rule list --team shop")]
    List {
        /// The team (default: yours)
        #[arg(long)]
        team: Option<String>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    match args {
        Args::Issue { text, title, amends, team, file } => {
            let team = staff::team_meant(&zone, team.as_deref())?;
            let text = text.map_or_else(|| context.text(file.as_deref()), Ok)?;
            let issued = rules::issue(&zone, &team, &text, title.as_deref(), amends.as_deref())?;
            context
                .print(&issued, |page| page.line(format!("issued {}{}", issued.rule.id, awaiting(&issued))))
        }
        Args::Ack { ids } => {
            let rules = rules::acknowledge(&zone, &ids)?;
            context.print(&BTreeMap::from([("rules", &rules)]), |page| {
                for rule in &rules {
                    let text = if ids.is_empty() { &rule.text } else { &rule.title };
                    page.line(format!("acknowledged {}: {text}", rule.id));
                }
                if rules.is_empty() {
                    page.line("no rule awaits you");
                }
            })
        }
        Args::List { team } => {
            let team = staff::team_meant(&zone, team.as_deref())?;
            let all = rules::issued(&zone.present(&Scope::Paths(vec![team.ledger()]))?, &team)?;
            context.page(&BTreeMap::from([("rules", &all)]), |page| {
                for issued in &all {
                    let amends =
                        issued.rule.amends.as_ref().map(|id| format!(" amends {id}")).unwrap_or_default();
                    page.styled(Style::Id, &issued.rule.id)
                        .text(amends)
                        .styled(Style::Warning, awaiting(issued))
                        .end_line();
                    issued.rule.text.lines().for_each(|line| page.line(format!("  {line}")));
                }
                if all.is_empty() {
                    page.line(format!("{team} has no rules"));
                }
            })
        }
    }
}

fn awaiting(issued: &Issued) -> String {
    let names: Vec<String> = issued.awaiting.iter().map(ToString::to_string).collect();
    if names.is_empty() { String::new() } else { format!("; not yet acknowledged by {}", names.join(", ")) }
}

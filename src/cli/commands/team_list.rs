use anyhow::Result;
use serde_json::json;

use crate::cli::{Context, Page, Style};
use crate::model::team::readme;
use crate::zone::staff::{Lineup, Member};
use crate::zone::{Directory, Scope};

/// List the teams and their members
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team list shop")]
pub struct Args {
    /// Only this team
    team: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let directory = Directory::read(&tree)?;
    let teams = match &args.team {
        Some(name) => vec![directory.team(name)?],
        None => directory.teams(),
    };
    let lineups: Vec<Lineup> = teams.iter().map(|team| Lineup::read(&tree, team)).collect::<Result<_>>()?;
    context.try_page(&json!({ "teams": lineups }), |page| {
        if lineups.is_empty() {
            page.line("no teams yet; start one with `atwz onboard NAME --team --role TEXT`");
        }
        for lineup in &lineups {
            let roles = lineup.members.iter().map(|member| Ok(readme::summary(&member.role(&tree)?)));
            show(page, lineup, roles.collect::<Result<_>>()?);
        }
        Ok(())
    })
}

fn show(page: &mut Page, lineup: &Lineup, roles: Vec<String>) {
    page.styled(Style::Heading, &lineup.team).line(format!(", led by {}", lineup.team.lead()));
    let row = |(member, role): (&Member, String)| {
        let revived = match (member.revived_count, member.confirmed_by.as_deref()) {
            (0, _) => String::new(),
            (count, Some(by @ ("lead" | "user"))) => format!("revived {count}× ({by}'s word)"),
            (count, _) => format!("revived {count}×"),
        };
        let model = member.model.clone().unwrap_or_default();
        vec![member.agent.to_string(), member.standing.as_str().to_owned(), model, revived, role]
    };
    let rows: Vec<Vec<String>> = lineup.members.iter().zip(roles).map(row).collect();
    page.table(&[Style::Agent], &rows);
    if rows.is_empty() {
        page.line(format!(
            "no members yet; add one with `atwz team add {} NAME --role TEXT`",
            lineup.team.slug()
        ));
    }
    if !lineup.left.is_empty() {
        let left: Vec<String> = lineup.left.iter().map(ToString::to_string).collect();
        page.styled(Style::Dim, format!("left: {}", left.join(", "))).end_line();
    }
    if let Some(problem) = lineup.problem() {
        page.styled(Style::Warning, problem).end_line();
    }
}

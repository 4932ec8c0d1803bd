use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::page::{Page, Style};
use crate::teams::{self, ListedTeam};
use crate::zone::directory::roster::Member;

/// List the teams and their members
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team list shop")]
pub struct Args {
    /// Only this team
    team: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let teams = teams::list(context, args.team.as_deref())?;
    context.page(&json!({ "teams": teams }), |page| {
        if teams.is_empty() {
            page.line("no teams yet; start one with `atwz onboard NAME --team --role TEXT`");
        }
        teams.iter().for_each(|team| show(page, team));
    })
}

fn show(page: &mut Page, ListedTeam { roster, roles }: &ListedTeam) {
    page.styled(Style::Heading, &roster.team).line(format!(", led by {}", roster.team.lead()));
    let row = |(member, role): (&Member, String)| {
        let revived = match (member.revived_count, member.confirmed_by.as_deref()) {
            (0, _) => String::new(),
            (count, Some(by @ ("lead" | "user"))) => format!("revived {count}× ({by}'s word)"),
            (count, _) => format!("revived {count}×"),
        };
        let model = member.model.clone().unwrap_or_default();
        vec![member.agent.to_string(), member.status.as_str().to_owned(), model, revived, role]
    };
    let rows: Vec<Vec<String>> = roster.members.iter().zip(roles.clone()).map(row).collect();
    page.table(&[Style::Agent], &rows);
    if rows.is_empty() {
        page.line(format!(
            "no members yet; add one with `atwz team add {} NAME --role TEXT`",
            roster.team.slug()
        ));
    }
    if !roster.left.is_empty() {
        let left: Vec<String> = roster.left.iter().map(ToString::to_string).collect();
        page.styled(Style::Dim, format!("left: {}", left.join(", "))).end_line();
    }
    if let Some(problem) = roster.problem() {
        page.styled(Style::Warning, problem).end_line();
    }
}

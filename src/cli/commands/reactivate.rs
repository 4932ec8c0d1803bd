use std::ffi::OsString;

use anyhow::Result;

use crate::cli::{Context, Page, Style};
use crate::error::refuse;
use crate::model::{Agent, time};
use crate::ops::reactivate::{self, Comeback, Launch, Outcome, Request};
use crate::os::process;
use crate::session::comeback;
use crate::zone::Returning;

/// Bring back a team, an agent or a session
///
/// Fetches what other machines did, collects what killed sessions left behind, checks out the zone, and prints how to spawn each
/// teammate. In Claude Code it makes the session the lead; run it again to see who is back.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz reactivate shop --launch")]
pub struct Args {
    /// Whom to bring back (default: the session's own team, else everyone, else the latest session)
    #[arg(value_name = "TEAM|AGENT|SESSION")]
    name: Option<String>,
    /// Start the client in the project's root, and have it bring them back
    #[arg(long)]
    launch: bool,
    /// Go on even if they are still running; the old sessions are told to stop
    #[arg(long)]
    take_over: bool,
    /// The client to launch: claude, codex, gemini or opencode (default: the session's own, else claude)
    #[arg(long, requires = "launch")]
    client: Option<String>,
    /// More arguments for the client
    #[arg(last = true, requires = "launch", value_name = "CLIENT_ARGS")]
    arguments: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let launch = args.launch.then_some(Launch { client: args.client.as_deref(), arguments: &args.arguments });
    match reactivate::reactivate(
        context,
        &Request { name: args.name.as_deref(), take_over: args.take_over, launch },
    )? {
        Outcome::Here(comeback) => context.print(&comeback, |page| render(page, &comeback)),
        Outcome::Session(it) => context.print(&it, |page| match it.offered {
            true => {
                let end = if it.session.mid_turn { ", in the middle of a turn" } else { "" };
                page.line(format!(
                    "The latest session stopped {} ago{end}: {}",
                    time::age(it.session.last, context.now()),
                    it.session.title
                ));
                page.line(format!(
                    "Carry on with `atwz reactivate {} --launch`; `atwz sessions` lists the others.",
                    it.name
                ));
            }
            false => page.line(it.brief.trim_end()),
        }),
        Outcome::Launch(client, mut command) => {
            context.finish();
            let (error, program) = (process::exec(&mut command), command.get_program().display());
            let hint = format!("install {}, and put `{program}` on your PATH", client.title());
            Err(refuse(format!("cannot start {program}: {error}"), hint))
        }
    }
}

fn render(page: &mut Page, comeback: &Comeback) {
    let (agents, own_brief) = (&comeback.reactivation.agents, comeback.own_brief.as_deref());
    let is_running = |member: &Returning| comeback.running.iter().any(|running| running.name == member.agent);
    if let Some(brief) = own_brief {
        page.line(brief);
    }
    let mut introduced = false;
    for returning in agents.iter().filter(|returning| !is_running(returning)) {
        if !matches!(returning.agent, Agent::Member(..)) {
            introduced = false;
            if own_brief.is_none() && comeback.running.is_empty() {
                page.line(&returning.brief);
            }
            continue;
        }
        if !std::mem::replace(&mut introduced, true) {
            page.styled(Style::Heading, "Spawn each teammate with the Agent tool and these arguments.")
                .end_line();
            page.line(match comeback.hooks {
                true => "A hook adds its role and brief. Only its own message shows that it is back.",
                false => {
                    "No hook is active: pass the text below them as its prompt. When a teammate's own\n\
                     message arrives, record that with `atwz team confirm NAME`."
                }
            });
        }
        render_spawn(page, comeback, returning);
    }

    for (label, receipt) in [("Back", true), ("Spawned, but not heard from", false)] {
        let named = comeback.running.iter().filter(|running| running.receipt == receipt);
        list(page, label, named.map(|running| running.name.to_string()).collect());
    }
    let damaged = agents.iter().filter(|returning| returning.damage.is_some());
    list(
        page,
        "Newest checkpoint unreadable, as the brief says",
        damaged.map(|it| it.agent.to_string()).collect(),
    );
    let asleep = comeback.reactivation.asleep.iter().map(|member| member.agent.to_string());
    list(page, "Benched or failed, and woken only by `atwz reactivate NAME`", asleep.collect());
    if agents.is_empty() {
        page.line("Nobody works here yet. After `atwz install`, every session is recorded.");
        page.line("For an agent with a name: `atwz onboard NAME --role TEXT`.");
    }
}

fn render_spawn(page: &mut Page, comeback: &Comeback, member: &Returning) {
    if comeback.hooks {
        return page.line(comeback.client.spawn_call(member, Some(comeback::short_prompt(member))));
    }
    page.end_line();
    page.styled(Style::Heading, comeback.client.spawn_call(member, None)).end_line();
    page.line(comeback::whole_prompt(member));
}

fn list(page: &mut Page, label: &str, names: Vec<String>) {
    if !names.is_empty() {
        page.line(format!("{label}: {}", names.join(", ")));
    }
}

use anyhow::Result;
use serde::Serialize;

use super::reactivate::refuse_rivals;
use crate::cli::Context;
use crate::clients::claude;
use crate::error::refuse;
use crate::model::{Agent, Team};
use crate::ops::binding;

/// Make this Claude Code session act as an agent
///
/// The session is then recorded in that agent's journal, and its commands carry the agent's name.
/// With no name, say who is acting and whether the hooks are active.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz use billing")]
pub struct Args {
    /// The agent, or a team for its lead
    #[arg(value_name = "AGENT")]
    name: Option<String>,
    /// Replace a session that is still running as that agent
    #[arg(long, requires = "name")]
    take_over: bool,
}

#[derive(Serialize)]
struct Standing {
    agent: Option<Agent>,
    team: Option<Team>,
    hooks: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let agent = match &args.name {
        None => zone.actor()?.agent().cloned(),
        Some(name) => {
            let agent = zone.find(name)?;
            let Some(session) = binding::own(context, &zone) else {
                return Err(match context.session(zone.store().location()) {
                    Some(_) => {
                        refuse("a teammate cannot become another agent", "see who you are with `atwz use`")
                    }
                    None => refuse(
                        "`use` binds a Claude Code session, and this is not one",
                        format!("add `--as {0}` to a command, or `export ATWZ_AGENT={0}`", agent.address()),
                    ),
                });
            };
            claude::recover(&zone);
            let mut rivals = claude::running(&zone, &agent, Some(&session)).1;
            rivals.retain(|rival| agent.is_lead() || rival.agent().as_ref() == Some(&agent));
            refuse_rivals(&zone, &rivals, args.take_over, &format!("atwz use {}", agent.address()))?;
            binding::bind_session(&zone, &session, &agent)?;
            Some(agent)
        }
    };
    let hooks = context.session(zone.store().location()).is_some_and(|session| session.has_hooks());
    let standing = Standing { team: agent.as_ref().and_then(Agent::team).cloned(), agent, hooks };
    context.print(&standing, |page| {
        match &standing.agent {
            Some(agent @ Agent::Solo(_)) => page.line(format!("You are {agent}.")),
            Some(agent @ Agent::Lead(team)) => page.line(format!("You are {agent}, the lead of {team}.")),
            Some(agent @ Agent::Member(team, _)) => {
                page.line(format!("You are {agent}, a teammate in {team}."))
            }
            None => page.line("You act as the user: no agent is bound."),
        }
        page.line(if hooks {
            "The hooks are active."
        } else {
            "The hooks are not active, so nothing is recorded for you."
        });
        if args.name.is_some() {
            page.line("`atwz brief` prints your saved state.");
        }
    })
}

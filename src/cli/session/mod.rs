//! Commands that concern a Claude Code session, and what the others ask about it.

mod hook;
mod launch;
mod reactivate;
mod r#use;

use std::{env, fs};

use anyhow::Result;

pub use self::hook::hook;
use super::{Context, output};
use crate::clients::claude::{Process, Session, Sessions};
use crate::model::Agent;
use crate::store::Location;
use crate::zone::Zone;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Use(r#use::Args),
    Reactivate(reactivate::Args),
    Hook(hook::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Use(args) => r#use::run(args, context),
            Self::Reactivate(args) => reactivate::run(args, context),
            Self::Hook(args) => hook::run(args, context),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn client_pid() -> Option<i32> {
    variable("CLAUDE_PID")?.parse().ok()
}

/// The Claude Code session that runs this command, whether or not anything is known of it yet.
fn current(location: &Location) -> Option<Session> {
    let key = variable("CLAUDE_CODE_SESSION_ID")?;
    Some(Sessions::of(location).get(&key).unwrap_or(Session { key, ..Session::default() }))
}

/// The same, unless the caller is a teammate: an in-process one runs in its lead's session.
fn own(context: &Context, zone: &Zone) -> Option<Session> {
    let by_teammate = context.explicit_agent().is_some()
        && zone.actor().is_ok_and(|actor| matches!(actor.agent(), Some(Agent::Member(..))));
    current(zone.store().location()).filter(|session| session.teammate.is_none() && !by_teammate)
}

/// The agent that this session is bound to.
pub fn bound_agent(location: &Location) -> Option<String> {
    let session = current(location)?;
    if !session.has_hooks() && Zone::is_enabled(location) && hooks_are_installed(location) {
        output::note(
            "the hooks are not active in this session, so nothing is recorded; start Claude Code in the project's root",
        );
    }
    Some(session.agent()?.address())
}

fn hooks_are_installed(location: &Location) -> bool {
    let settings = |file| fs::read_to_string(location.worktree().join(".claude").join(file));
    ["settings.json", "settings.local.json"]
        .into_iter()
        .flat_map(settings)
        .any(|text| text.contains("atwz hook"))
}

/// What tells one run of a team from the next: the session in which its lead was bound.
pub fn id(zone: &Zone) -> Option<String> {
    Some(current(zone.store().location())?.run_id().to_owned())
}

/// Makes this session the agent's. Outside Claude Code, and for a teammate, it does nothing.
pub fn bind(context: &Context, zone: &Zone, agent: &Agent) {
    if let Some(session) = own(context, zone)
        && let Err(error) = bind_session(zone, &session, agent)
    {
        zone.notice(format!("this session is not bound to {agent}: {error:#}"));
    }
}

fn bind_session(zone: &Zone, session: &Session, agent: &Agent) -> Result<Session> {
    Sessions::of(zone.store().location()).update(&session.key, |session| {
        session.bind(agent, zone.now());
        session.open(client_pid().map(Process::here).or(session.process.clone()));
    })
}

/// Keeps running sessions with an agent that was renamed or promoted.
pub fn follow(zone: &Zone, old: &Agent, new: &Agent) {
    if let Err(error) = Sessions::of(zone.store().location()).follow(old, new) {
        zone.notice(format!("running sessions still know {new} as {old}: {error:#}"));
    }
}

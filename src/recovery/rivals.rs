//! Making a session an agent while other sessions may still be running as it.

use anyhow::Result;

use crate::caller::Caller;
use crate::caller::binding::{self, Acting, own};
use crate::error::{ErrorKind, refuse};
use crate::format::Agent;
use crate::recorder::Trigger;
use crate::recorder::client::Clients;
use crate::recorder::session::{Session, Sessions};
use crate::zone::Zone;

/// Makes the caller's session act as `name`. With no name, only says who is acting.
pub fn act_as(caller: &Caller, name: Option<&str>, take_over: bool) -> Result<Acting> {
    let zone = caller.zone()?;
    let agent = match name {
        None => zone.actor()?.agent().cloned(),
        Some(name) => {
            let agent = zone.find(name)?;
            let session =
                own(caller, &zone).ok_or_else(|| match caller.session(zone.store().location()) {
                    Some(_) => ErrorKind::Forbidden.refuse(
                        "a teammate or a subagent cannot become another agent",
                        "see who you are with `atwz use`",
                    ),
                    None => refuse(
                        "`use` binds a session of an agent client, such as Claude Code, and this is not one",
                        format!("add `--as {0}` to a command, or `export ATWZ_AGENT={0}`", agent.address()),
                    ),
                })?;
            super::recover(&zone, caller.clients());
            let mut rivals = binding::running(&zone, &agent, Some(&session)).1;
            rivals.retain(|rival| agent.is_lead() || rival.agent().as_ref() == Some(&agent));
            refuse_rivals(caller, &zone, &rivals, take_over, &format!("atwz use {}", agent.address()))?;
            binding::bind_session(caller, &zone, &session, &agent)?;
            Some(agent)
        }
    };
    let hooks = caller.session(zone.store().location()).is_some_and(|session| session.has_hooks());
    Ok(Acting { team: agent.as_ref().and_then(Agent::team).cloned(), agent, hooks })
}

/// Refuses to duplicate running sessions, unless told to take over from them.
pub fn refuse_rivals(
    caller: &Caller,
    zone: &Zone,
    rivals: &[Session],
    take_over: bool,
    command: &str,
) -> Result<()> {
    let describe = |rival: &Session| {
        let place =
            rival.process.as_ref().map(|process| format!("process {} on {}", process.pid, process.host));
        Some(format!(
            "{} ({})",
            rival.agent()?,
            place.unwrap_or(format!("in {}", caller.clients().of(rival).title()))
        ))
    };
    let mut running: Vec<String> = rivals.iter().filter_map(describe).collect();
    running.sort();
    running.dedup();
    let running = running.join(", ");
    if rivals.is_empty() {
        Ok(())
    } else if take_over {
        zone.notice(format!("took over from {running}; end those processes yourself"));
        displace(zone, caller.clients(), rivals)
    } else {
        Err(refuse(
            format!("still running: {running}"),
            format!("go back to that session (`tmux attach`), or replace it with `{command} --take-over`"),
        ))
    }
}

/// Records what the rivals have done so far, and then no more. Their processes are not touched.
pub fn displace(zone: &Zone, clients: Clients, rivals: &[Session]) -> Result<()> {
    super::conclude(zone, clients, rivals, Trigger::Recovery)?;
    let sessions = Sessions::of(zone.store().location());
    for rival in rivals {
        sessions.update(&rival.key, Session::displace)?;
    }
    Ok(())
}

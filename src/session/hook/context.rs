//! What a session is told when it starts, resumes or has been compacted.

use anyhow::Result;

use crate::model::journal::Owner;
use crate::model::{Agent, text, time};
use crate::session::client::Limit;
use crate::session::comeback;
use crate::session::state::Sessions;
use crate::zone::staff::{Lineup, Member};
use crate::zone::{Directory, Zone, digest, sessions};

const STILL_OF_INTEREST: chrono::TimeDelta = chrono::TimeDelta::days(14);

const LONGEST_ROSTER: usize = 2_000;
const LONGEST_LIST: usize = 300;

pub const NEUTRAL: &str =
    "atwz: if you have a workstation in this project, `atwz brief YOUR-NAME` prints your saved state.";

/// A brief and, for a lead, its roster.
pub fn brief(zone: &Zone, owner: &Owner, limit: Limit) -> Result<String> {
    let heading = "Your saved state, from atwz:\n";
    let roster = roster(zone, owner)?;
    let brief =
        comeback::brief_within(zone, owner, limit.after(&format!("{heading}{roster}")).unwrap_or(limit))?;
    Ok(format!("{heading}{brief}{roster}"))
}

/// The brief says what each member is for, if it has room. This names them all, and says who is alive.
fn roster(zone: &Zone, owner: &Owner) -> Result<String> {
    let Owner::Agent(agent @ Agent::Lead(team)) = owner else {
        return Ok(String::new());
    };
    let running = comeback::running(zone, agent, None).1;
    let describe = |member: &Member| {
        let state = match running.iter().any(|session| session.agent().as_ref() == Some(&member.agent)) {
            true => "running",
            false if member.standing.is_awake() => "not running",
            false => member.standing.as_str(),
        };
        format!("{} ({state})", member.agent)
    };
    let members: Vec<String> = Lineup::read(&zone.snapshot()?, team)?.members.iter().map(describe).collect();
    let members = if members.is_empty() { "nobody yet".into() } else { members.join(", ") };
    Ok(format!("\nRoster (`atwz status`): {}\n", text::cut(&members, LONGEST_ROSTER)))
}

/// At most three lines for a new session: on the work that was left unfinished on its branch, and on who works here.
pub fn welcome(zone: &Zone) -> Result<Option<String>> {
    let lines: Vec<String> = unfinished(zone)?.into_iter().chain(teams(zone)?).collect();
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn unfinished(zone: &Zone) -> Result<Option<String>> {
    let (tree, branch, local) =
        (zone.snapshot()?, zone.store().code_branch(), Sessions::of(zone.store().location()));
    let mut recent =
        sessions::recent(&tree)?.take_while(|(_, card)| zone.now() - card.last < STILL_OF_INTEREST);
    let is_over = |id: &str| !local.get(id).is_some_and(|session| session.is_running());
    let Some((dir, card)) =
        recent.find(|(dir, card)| card.branch == branch && card.agent.is_none() && is_over(dir.id()))
    else {
        return Ok(None);
    };
    let how = match card.mid_turn {
        true => "in the middle of a turn".to_owned(),
        false => match digest::of(&tree, &Owner::from(&dir))?.tasks.len() {
            0 => return Ok(None),
            open => format!("with {}", text::count(open, "open task")),
        },
    };
    let (age, id) = (time::age(card.last, zone.now()), dir.short_id());
    Ok(Some(text::untagged(&format!(
        "atwz: a session on this branch stopped {age} ago, {how}. It was asked: {:?}\nIf the user wants that carried on, run `atwz reactivate {id}`.",
        card.title
    ))))
}

fn teams(zone: &Zone) -> Result<Option<String>> {
    let tree = zone.snapshot()?;
    let directory = Directory::read(&tree)?;
    let head = |agent: &Agent| match agent {
        Agent::Solo(name) => Some(name.to_string()),
        Agent::Lead(team) => Some(team.to_string()),
        Agent::Member(..) => None,
    };
    let heads: Vec<String> = directory.agents().iter().filter_map(head).collect();
    Ok((!heads.is_empty()).then(|| {
        format!(
            "atwz keeps the state of {} here. This session is none of them; if the user asks, `atwz reactivate NAME` brings one back.",
            text::cut(&heads.join(", "), LONGEST_LIST)
        )
    }))
}

pub fn resumed(agent: &Agent, open_elsewhere: bool) -> String {
    match agent {
        _ if open_elsewhere => {
            format!("atwz: this session is also open in another client, where {agent} is still running.")
        }
        Agent::Lead(team) => format!(
            "atwz: you are still {agent}, the lead of {team}. A resumed session has no teammates: `atwz reactivate {agent}` brings them back."
        ),
        _ => format!("atwz: you are still {agent}. `atwz brief` prints your saved state."),
    }
}

pub fn displaced(agent: &Agent) -> String {
    format!(
        "atwz: another session has taken over as {agent}. This one is no longer recorded: stop its work, and say so."
    )
}

//! What a session is told when it starts, resumes or has been compacted.

use anyhow::Result;

use super::rules;
use crate::brief::{self, Audience, spawn};
use crate::caller::binding;
use crate::format::{Agent, SessionDir, text, time};
use crate::recorder::client::{Limit, StartKind};
use crate::recorder::session::{Session, Sessions};
use crate::teams;
use crate::work::{Among, LineOfWork, Outline, RecordedSession, Work};
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workstation::notes;
use crate::zone::{Directory, Zone};

const STILL_OF_INTEREST: chrono::TimeDelta = chrono::TimeDelta::days(14);

const LONGEST_ROSTER: usize = 2_000;
const LONGEST_LIST: usize = 300;

/// In characters: all pins together, and the least that one is cut to.
const LONGEST_PINS: usize = 3_000;
const SHORTEST_PIN: usize = 200;
/// How many lines that are still running are passed over in search of one that has stopped.
const MOST_RUNNING: usize = 8;

pub const NEUTRAL: &str =
    "atwz: if you have a workstation in this project, `atwz brief YOUR-NAME` prints your saved state.";

/// A brief, an agent's rules and, for a lead, its roster.
pub fn brief(zone: &Zone, line: &LineOfWork, limit: Limit, start: StartKind) -> Result<String> {
    let heading = "Your saved state, from atwz:\n";
    let rules = line.agent.as_ref().map(|agent| format!("\n{}\n", rules::of(agent))).unwrap_or_default();
    let ending = rules + &roster(zone, line)?;
    let room = limit.after(&format!("{heading}{ending}")).unwrap_or(limit);
    let audience = if start == StartKind::Compacted { Audience::AfterCompaction } else { Audience::Newcomer };
    let brief = spawn::brief_within(zone, line, room, audience)?;
    Ok(format!("{heading}{brief}{ending}"))
}

/// What a conversation that the client has resumed does not know yet.
pub fn changes(zone: &Zone, line: &LineOfWork) -> Result<String> {
    let brief = brief::brief(zone, line, brief::BUDGET)?;
    let news = [brief.code, brief.changed].concat();
    Ok(match news.is_empty() {
        true => "atwz: nothing that you worked on has changed since you stopped.".into(),
        false => text::untagged(&text::cut(
            &format!("atwz: since you stopped:\n{}", news.join("\n")),
            LONGEST_ROSTER,
        )),
    })
}

/// The brief says what each member is for, if it has room. This names them all, and says who is alive.
fn roster(zone: &Zone, line: &LineOfWork) -> Result<String> {
    let Some(agent @ Agent::Lead(team)) = &line.agent else {
        return Ok(String::new());
    };
    let running = binding::running(zone, agent, None).1;
    let describe = |member: &Member| {
        let state = match running.iter().any(|session| session.agent().as_ref() == Some(&member.agent)) {
            true => "running",
            false if member.status.is_awake() => "not running",
            false => member.status.as_str(),
        };
        format!("{} ({state})", member.agent)
    };
    let members: Vec<String> = Roster::read(&zone.snapshot()?, team)?.members.iter().map(describe).collect();
    let members = if members.is_empty() { "nobody yet".into() } else { members.join(", ") };
    Ok(format!("\nRoster (`atwz status`): {}\n", text::cut(&members, LONGEST_ROSTER)))
}

/// For a new session: two lines on the work before it, one on who works here, and the pins.
pub fn welcome(zone: &Zone, work: &Work, session: &Session) -> Result<String> {
    let before = match &session.cleared {
        Some(line) => cleared_away(work, line)?,
        None => unfinished(zone, work)?,
    };
    Ok(Vec::from_iter(before.into_iter().chain(teams(zone)?)).join("\n") + &pins(work, None)?)
}

/// What is pinned, for a session that gets no brief. It starts with a line break, unless it is empty.
pub fn pins(work: &Work, agent: Option<&Agent>) -> Result<String> {
    let pinned = notes::pinned(work, agent)?;
    if pinned.is_empty() {
        return Ok(String::new());
    }
    let share = (LONGEST_PINS / pinned.len()).max(SHORTEST_PIN);
    let lines: String = pinned.iter().map(|pin| format!("\n- {}", text::cut(pin, share))).collect();
    Ok(text::untagged(&text::printable(&format!("\nPinned, from atwz:{}", text::cut(&lines, LONGEST_PINS)))))
}

fn cleared_away(work: &Work, line: &str) -> Result<Option<String>> {
    Ok(work
        .outline(&work.line(line)?)?
        .map(|outline| pointer("the session before /clear was asked", &outline)))
}

fn pointer(lead_in: &str, outline: &Outline) -> String {
    let (title, name) = (&outline.title, outline.name());
    text::untagged(&format!(
        "atwz: {lead_in}: {title:?}\nIf the user wants that carried on, run `atwz reactivate {name}`."
    ))
}

/// The user's last line of work on this branch, if it was left unfinished.
fn unfinished(zone: &Zone, work: &Work) -> Result<Option<String>> {
    let (branch, local) = (zone.store().code_branch(), Sessions::of(zone.store().location()));
    let among = branch.as_deref().map_or(Among::Since(zone.now() - STILL_OF_INTEREST), Among::Branch);
    let is_mine = |session: &RecordedSession| session.is_plain() && work.is_mine(session);
    let is_over = |outline: &Outline| {
        !local
            .get(SessionDir::conversation(&outline.last.card.id))
            .is_some_and(|session| session.is_running())
    };
    let latest = work.recent(among, MOST_RUNNING, is_mine)?.into_iter().find(is_over);
    let Some(outline) = latest.filter(|it| zone.now() - it.last.card.last < STILL_OF_INTEREST) else {
        return Ok(None);
    };
    let how = match outline.last.card.mid_turn {
        true => "in the middle of a turn".to_owned(),
        false => match work.digest(&outline.line)?.tasks.len() {
            0 => return Ok(None),
            open => format!("with {}", text::count(open, "open task")),
        },
    };
    let age = time::age(outline.last.card.last, zone.now());
    Ok(Some(pointer(&format!("a session on this branch stopped {age} ago, {how}. It was asked"), &outline)))
}

fn teams(zone: &Zone) -> Result<Option<String>> {
    let tree = zone.snapshot()?;
    let directory = Directory::read(&tree)?;
    let head = |agent: &Agent| match agent {
        Agent::Solo(name) => Some(name.to_string()),
        Agent::Lead(team) if !teams::is_disbanded(&tree, agent).unwrap_or(false) => Some(team.to_string()),
        _ => None,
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

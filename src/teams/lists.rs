//! An agent's tasks, promises and notes, and its team's rules.

use anyhow::Result;

use crate::caller::Caller;
use crate::documents::rules::{self, Issued};
use crate::format::team::ledger::Rule;
use crate::format::{Agent, Team, ZonePath};
use crate::work::Work;
use crate::zone::directory::{AddressBook, team_meant};
use crate::zone::workdir::Scope;
use crate::zone::workstation::notes;
use crate::zone::workstation::promises::{self, Owed, Verdict};
use crate::zone::workstation::tasks::{self, OpenTask};

pub fn note(caller: &Caller, topic: &str, text: &str) -> Result<ZonePath> {
    notes::note(&*caller.zone()?, topic, text)
}

pub fn pin_privately(caller: &Caller, text: &str) -> Result<()> {
    notes::pin_privately(&*caller.zone()?, text)
}

pub fn unpin(caller: &Caller, words: &str) -> Result<String> {
    notes::unpin(&*caller.zone()?, words)
}

pub fn add_task(caller: &Caller, text: &str) -> Result<OpenTask> {
    tasks::add(&*caller.zone()?, text)
}

/// Ticks the task with that id or those words.
pub fn finish_task(caller: &Caller, task: &str, files: &[String]) -> Result<OpenTask> {
    tasks::finish(&*caller.zone()?, task, files)
}

/// The named agent's, or else those of everyone under the caller.
pub fn open_tasks(caller: &Caller, whose: Option<&str>) -> Result<Vec<OpenTask>> {
    let zone = caller.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let agents = match whose {
        Some(name) => vec![zone.find(name)?],
        None => {
            let own_line = zone.writer().ok().filter(Agent::is_person);
            own_line.into_iter().chain(AddressBook::read(&tree)?.under(&zone.actor()?)).collect()
        }
    };
    let work = Work::open(&tree)?;
    let lists = agents.iter().map(|agent| tasks::tasks_of_line(&work, agent));
    Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn promise(caller: &Caller, to: Option<&str>, text: &str) -> Result<Owed> {
    promises::add(&*caller.zone()?, to, text)
}

pub fn judge_promise(caller: &Caller, promise: &str, verdict: &Verdict) -> Result<Owed> {
    promises::judge(&*caller.zone()?, promise, verdict)
}

/// The named agent's, or else those of everyone who is or was under the caller.
pub fn open_promises(caller: &Caller, whose: Option<&str>) -> Result<Vec<Owed>> {
    let zone = caller.zone()?;
    let tree = zone.present(&Scope::Live)?;
    let agents = match whose {
        Some(name) => vec![zone.find(name)?],
        None => AddressBook::read(&tree)?.ever_under(&zone.actor()?),
    };
    promises::owed(&tree, &agents, zone.now())
}

pub fn issue_rule(
    caller: &Caller,
    team: Option<&str>,
    text: &str,
    title: Option<&str>,
    amends: Option<&str>,
) -> Result<Issued> {
    let zone = caller.zone()?;
    rules::issue(&zone, &team_meant(&zone, team)?, text, title, amends)
}

/// With no ids, all that await the caller.
pub fn acknowledge_rules(caller: &Caller, ids: &[String]) -> Result<Vec<Rule>> {
    rules::acknowledge(&*caller.zone()?, ids)
}

/// The named team, or the caller's, and its rules.
pub fn rules(caller: &Caller, team: Option<&str>) -> Result<(Team, Vec<Issued>)> {
    let zone = caller.zone()?;
    let team = team_meant(&zone, team)?;
    let tree = zone.present(&Scope::Paths(vec![team.ledger()]))?;
    let work = Work::open(&tree)?;
    let signed = |issued: Issued| Ok(Issued { rule: issued.rule.signed(&work)?, ..issued });
    let issued = rules::issued(&tree, &team)?.into_iter().map(signed).collect::<Result<_>>()?;
    Ok((team, issued))
}

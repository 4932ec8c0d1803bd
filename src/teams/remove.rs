//! Removing a teammate, or disbanding a whole team, without losing what is owed.

use anyhow::Result;
use serde::Serialize;

use super::members;
use crate::caller::Caller;
use crate::documents::{Document, Rooms, archive, mark, readdress};
use crate::error::refuse;
use crate::format::lists::promises::{self, Promise, PromiseUpdate};
use crate::format::lists::tasks;
use crate::format::team::ledger;
use crate::format::{Action, Actor, Agent, Kind, Team, Time, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::AddressBook;
use crate::zone::directory::roster::Roster;
use crate::zone::workdir::Scope;
use crate::zone::workstation::promises::open_promises;
use crate::zone::workstation::tasks::{AgentTask, open_tasks};

/// What becomes of a departing teammate's open work.
pub enum OpenWorkPolicy<'a> {
    Reassign(&'a str),
    Drop,
}

/// A removed teammate, and the work that was open.
#[derive(Debug, Serialize)]
pub struct Departure {
    pub name: Agent,
    /// Who took the work on. With nobody, it was dropped.
    pub heir: Option<Agent>,
    pub documents: Vec<Document>,
    pub promises: Vec<Promise>,
    pub tasks: Vec<AgentTask>,
}

/// Takes a teammate off the roster. Its folder and its history stay.
pub fn remove(
    caller: &Caller,
    name: &str,
    reason: &str,
    open_work: Option<&OpenWorkPolicy<'_>>,
) -> Result<Departure> {
    let zone = &*caller.zone()?;
    let (team, leaver) = members::teammate(zone, name)?;
    let (actor, now) = (zone.lead_or_user(&team, "remove a teammate")?, zone.now());
    let reason = zone.redacted_line(reason);
    let saved = zone.write(&Scope::Live, |tree| {
        let mut action = Action::new(actor.clone(), Kind::Team, summary(&format!("remove {leaver}"), &reason));
        let departure = depart(tree, &leaver, open_work, &mut action, now)?;
        if open_work.is_none() && !action.body.is_empty() {
            let address = leaver.address();
            return Err(refuse(
                format!("{leaver} has open work:\n  {}", departure.open_work().join("\n  ")),
                format!("pass it on with `atwz team remove {address} --reassign {team}/lead` (or another agent), or drop it with --drop"),
            ));
        }
        offboard(tree, &team, &departure.name, &reason, now)?;
        Ok((action, departure))
    })?;
    Ok(saved.value)
}

/// Removes every teammate, settles the lead's open work too, and marks the team as over. All of its files stay.
pub fn disband(
    caller: &Caller,
    team: &str,
    reason: &str,
    open_work: Option<&OpenWorkPolicy<'_>>,
) -> Result<(Team, Vec<Departure>)> {
    let zone = &*caller.zone()?;
    let team = &zone.team(Some(team))?;
    let (actor, now) = (zone.lead_or_user(team, "disband the team")?, zone.now());
    let reason = zone.redacted_line(reason);
    let saved = zone.write(&Scope::Live, |tree| {
        let mut action = Action::new(actor.clone(), Kind::Team, summary(&format!("disband {team}"), &reason));
        if let Some(OpenWorkPolicy::Reassign(heir)) = open_work
            && AddressBook::read(tree)?.agent(heir, Some(team))?.team() == Some(team)
        {
            return Err(refuse(format!("{heir} leaves with {team}"), "name an agent outside the team"));
        }
        let mut departures = Vec::new();
        for member in Roster::read(tree, team)?.members {
            departures.push(depart(tree, &member.agent, open_work, &mut action, now)?);
            offboard(tree, team, &member.agent, &reason, now)?;
        }
        departures.push(depart(tree, &team.lead(), open_work, &mut action, now)?);
        if open_work.is_none() && !action.body.is_empty() {
            return Err(refuse(
                format!("{team} has open work:\n  {}", action.body.replace('\n', "\n  ")),
                format!(
                    "drop it with `atwz team disband {team} --drop`, or pass it on with --reassign AGENT"
                ),
            ));
        }

        Roster::edit(tree, team, now, |roster| roster.set_disbanded(Some(now)))?;
        Ok((action, departures))
    })?;
    Ok((team.clone(), saved.value))
}

/// Puts a team that was disbanded back to work, with only its lead.
pub fn revive(zone: &Zone, team: &Team) -> Result<()> {
    if is_disbanded(&zone.snapshot()?, &team.lead())? {
        zone.write(&Scope::Paths(vec![team.roster()]), |tree| {
            Roster::edit(tree, team, zone.now(), |roster| roster.set_disbanded(None))?;
            Ok((Action::new(team.lead(), Kind::Team, format!("bring back {team}")), ()))
        })?;
    }
    Ok(())
}

/// Whether the agent belongs to a team that was disbanded, and has not been brought back since.
pub fn is_disbanded(tree: &Snapshot, agent: &Agent) -> Result<bool> {
    Ok(agent.team().map(|team| Roster::read(tree, team)).transpose()?.is_some_and(|roster| roster.disbanded))
}

fn summary(deed: &str, reason: &str) -> String {
    if reason.is_empty() { deed.to_owned() } else { format!("{deed}: {reason}") }
}

/// Passes on or drops all of an agent's open work, and lists that in the action's body.
fn depart(
    tree: &mut Snapshot,
    leaver: &Agent,
    open_work: Option<&OpenWorkPolicy<'_>>,
    action: &mut Action,
    now: Time,
) -> Result<Departure> {
    let rooms = Rooms::read(tree, *now.offset())?;
    let leaver = rooms.book.agent(&leaver.address(), None)?;
    let as_actor = Actor::from(&leaver);
    let is_open = |document: &&Document| {
        document.awaits(&as_actor) || (document.sender.is(&as_actor) && !document.is_finished())
    };
    let departure = Departure {
        heir: heir(&rooms.book, &leaver, open_work)?,
        documents: rooms.documents.iter().filter(is_open).cloned().collect(),
        promises: open_promises(tree, &leaver)?,
        tasks: open_tasks(tree, &leaver)?,
        name: leaver,
    };
    departure.settle_documents(tree, &rooms, &action.actor, now)?;
    departure.settle_lists(tree, &action.actor, now)?;
    action.body =
        action.body.lines().map(str::to_owned).chain(departure.open_work()).collect::<Vec<_>>().join("\n");
    action.documents.extend(departure.documents.iter().map(|document| document.id.clone()));
    for document in
        rooms.documents.iter().filter(|document| document.sender.is(&as_actor) && document.is_finished())
    {
        archive::move_to_archive(tree, document, action)?;
    }
    Ok(departure)
}

fn offboard(tree: &mut Snapshot, team: &Team, leaver: &Agent, reason: &str, now: Time) -> Result<()> {
    let name = leaver.name().as_str();
    Roster::edit(tree, team, now, |roster| roster.offboard(name, reason, now))?;
    // A later bearer of the name has read none of the rules.
    tree.edit(&team.ledger(), |bytes| ledger::rename_member(bytes, name, &format!("{leaver} (left)")))?;
    members::log_in_recipe(tree, "remove-teammate", leaver, now)
}

fn heir(book: &AddressBook, leaver: &Agent, open_work: Option<&OpenWorkPolicy<'_>>) -> Result<Option<Agent>> {
    let Some(OpenWorkPolicy::Reassign(word)) = open_work else { return Ok(None) };
    match book.agent(word, leaver.team())? {
        heir if heir == *leaver => {
            Err(refuse(format!("{leaver} cannot inherit its own work"), "name another agent"))
        }
        heir => Ok(Some(heir)),
    }
}

impl Departure {
    /// A line for each piece of work that was open.
    pub fn open_work(&self) -> Vec<String> {
        let line = |noun: &str, id: &str, text: &str| {
            format!("{noun} {}  {}", text::abbreviate(id), text::cut(text, 60))
        };
        let documents = self.documents.iter().map(|document| match document.sender.agent() {
            Some(sender) if *sender == self.name => line("sent    ", &document.id, &document.subject),
            _ => line("document", &document.id, &document.subject),
        });
        let promises = self.promises.iter().map(|promise| line("promise ", &promise.id, &promise.text));
        documents
            .chain(promises)
            .chain(self.tasks.iter().map(|task| line("task    ", &task.id, &task.text)))
            .collect()
    }

    fn outcome(&self) -> String {
        match &self.heir {
            Some(heir) => format!("{} left, and {heir} took this over", self.name),
            None => format!("{} left, and this was dropped", self.name),
        }
    }

    fn settle_lists(&self, tree: &mut Snapshot, actor: &Actor, now: Time) -> Result<()> {
        let (why, at) = (self.outcome(), now.format("%Y-%m-%d %H:%M").to_string());
        let void = PromiseUpdate::Void { why: &why };
        tree.edit(&self.name.file(promises::FILE), |bytes| {
            promises::update(bytes, &self.promises, &void, actor, now.date_naive())
        })?;
        let mut open = Vec::new();
        for path in tasks::FILES.map(|file| self.name.file(file)) {
            // Read afresh: a withdrawn handoff gives its tasks back, and a list shows only so many.
            let listed: Vec<_> = tasks::all_open(&tree.text(&path)?.unwrap_or_default()).collect();
            tree.edit(&path, |bytes| match &self.heir {
                Some(heir) => tasks::hand_off(
                    bytes,
                    &listed,
                    heir.name().as_str(),
                    &at,
                    heir.file(tasks::TODO).as_str(),
                ),
                None => tasks::cancel(bytes, &listed, &format!("{} left", self.name)),
            })?;
            open.extend(listed);
        }
        let Some(heir) = &self.heir else { return Ok(()) };
        tree.edit(&heir.file(promises::FILE), |bytes| {
            tasks::append(bytes, self.promises.iter().map(Promise::render))
        })?;
        let inherited = open.iter().map(|task| format!("{} (from {})", task.text, self.name));
        tree.edit(&heir.file(tasks::TODO), |bytes| tasks::add(bytes, inherited))
    }

    /// What it sent stays open unless the work is dropped: the lead stands in as its sender.
    fn settle_documents(&self, tree: &mut Snapshot, rooms: &Rooms, actor: &Actor, now: Time) -> Result<()> {
        for document in &self.documents {
            if document.awaits(&Actor::from(&self.name)) {
                readdress::release(tree, rooms, document, &self.name, self.heir.as_ref())?;
            } else if self.heir.is_none() {
                readdress::withdraw(tree, document)?;
            } else {
                continue;
            }
            mark::add_note(tree, document, actor, &self.outcome(), now)?;
        }
        Ok(())
    }
}

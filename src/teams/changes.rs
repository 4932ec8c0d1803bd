//! Changes to a teammate who stays: the bench, and its model, scope or role.

use anyhow::Result;

use crate::error::refuse;
use crate::format::team::readme;
use crate::format::team::roster::MemberStatus;
use crate::format::{Action, Agent, Kind, Team, Time, WorkFile, text, time};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::roster::{Member, update};
use crate::zone::directory::{AddressBook, lead_or_user};
use crate::zone::workdir::Scope;
use crate::zone::workstation::notes::required;

/// New values for a teammate. Those that are not given stay.
#[derive(Debug, Default)]
pub struct Terms {
    pub role: Option<String>,
    pub model: Option<String>,
    pub scope: Option<String>,
}

/// Puts a teammate to sleep: a reactivation passes it over unless it is named.
pub fn bench(tree: &mut Snapshot, agent: &Agent, reason: Option<&str>, now: Time) -> Result<()> {
    let reason = reason.map(|reason| tree.store().redact_text(reason));
    update(tree, agent, now, |entry| {
        if entry.status() != MemberStatus::Benched {
            entry.set_status(MemberStatus::Benched);
            entry.set("benched_at", time::stamp(now));
            entry.set("bench_reason", "");
        }
        if let Some(reason) = reason {
            entry.set("bench_reason", text::one_line(&reason));
        }
    })
}

/// Takes a teammate off the bench without counting a revival.
pub fn wake(tree: &mut Snapshot, agent: &Agent, now: Time) -> Result<()> {
    update(tree, agent, now, |entry| entry.set_status(MemberStatus::Active))
}

/// Benches a teammate on the word of the lead or the user.
pub fn order_bench(zone: &Zone, name: &str, reason: Option<&str>) -> Result<Member> {
    manage(zone, name, "bench a teammate", |tree, agent| {
        bench(tree, agent, reason, zone.now())?;
        Ok(format!("bench {agent}{}", reason.map(|reason| format!(": {reason}")).unwrap_or_default()))
    })
}

pub fn set_terms(zone: &Zone, name: &str, new: &Terms) -> Result<Member> {
    manage(zone, name, "change a teammate", |tree, agent| {
        let role = new.role.as_deref().map(|role| tree.store().redact_text(role));
        if let Some(role) = &role {
            required(role, "the role", "say what the teammate is for")?;
            tree.put(&agent.file(WorkFile::README), readme::render(agent.name(), role))?;
        }
        update(tree, agent, zone.now(), |entry| {
            for (key, value) in [("model", &new.model), ("scope", &new.scope)] {
                value
                    .iter()
                    .for_each(|value| entry.set(key, text::one_line(&zone.store().redact_text(value))));
            }
            role.iter().for_each(|role| entry.describe(&readme::summary(role)));
        })?;
        let given = [("role", &new.role), ("model", &new.model), ("scope", &new.scope)];
        let changed: Vec<&str> =
            given.iter().filter(|(_, value)| value.is_some()).map(|(key, _)| *key).collect();
        Ok(format!("set {} of {agent}", changed.join(", ")))
    })
}

/// One change to the named teammate, by its lead or the user. `change` returns the commit's summary.
pub fn manage(
    zone: &Zone,
    name: &str,
    deed: &str,
    change: impl FnOnce(&mut Snapshot, &Agent) -> Result<String>,
) -> Result<Member> {
    let (team, agent) = teammate(zone, name)?;
    let actor = lead_or_user(zone, &team, deed)?;
    let saved = zone.write(&Scope::Paths(vec![team.roster(), agent.dir()]), |tree| {
        // Under the lock again, in case it has been removed or renamed meanwhile.
        let agent = AddressBook::read(tree)?.agent(&agent.address(), None)?;
        let summary = change(tree, &agent)?;
        let entry = update(tree, &agent, zone.now(), |entry| entry.clone())?;
        Ok((Action::new(actor, Kind::Team, summary), Member::new(agent, entry)))
    })?;
    Ok(saved.value)
}

/// The teammate that `name` means to the actor, and its team.
pub fn teammate(zone: &Zone, name: &str) -> Result<(Team, Agent)> {
    let agent = AddressBook::read(&zone.snapshot()?)?.agent(name, zone.actor()?.team())?;
    match &agent {
        Agent::Member(team, _) => Ok((team.clone(), agent)),
        _ => Err(refuse(format!("{agent} is not a teammate"), "see the teammates with `atwz team list`")),
    }
}

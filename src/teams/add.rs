//! `team add`: new teammates, whether the lead adds one, a recipe brings several, or a client spawns one.

use anyhow::Result;
use serde_json::{Value, json};

use super::confirm::TeamStart;
use super::onboard::{AgentHome, ROLE_HINT};
use super::{members, names, reused_names};
use crate::caller::{Caller, binding};
use crate::error::refuse;
use crate::format::lists::{promises, tasks};
use crate::format::team::readme;
use crate::format::team::recipe::MemberProfile;
use crate::format::team::roster::{MOST_MEMBERS, MemberStatus, RosterEntry};
use crate::format::{Action, Actor, Agent, Kind, Name, Team, WorkFile};
use crate::store::{Snapshot, Transaction};
use crate::zone::Zone;
use crate::zone::directory::Roster;
use crate::zone::workdir::Scope;

/// Above this many members that are awake, a lead spends more on coordination than it gains.
const ADVISED_MEMBERS: u64 = 5;
const POLICY: &str = "model_policy.json";

/// Who adds teammates to which team, and when.
pub struct Joining<'a> {
    pub team: &'a Team,
    pub actor: &'a Actor,
    /// The run in which they join. Their first receipt in it is no revival.
    pub run: TeamStart,
    /// Whether they join because the lead's client spawned them.
    pub by_spawn: bool,
}

/// Adds a teammate, which only the lead or the user may do.
pub fn add(caller: &Caller, team: &str, profile: MemberProfile) -> Result<(Team, AgentHome)> {
    let zone = &*caller.zone()?;
    let team = zone.team(Some(team))?;
    let actor = zone.lead_or_user(&team, "add a teammate")?;
    let agent = team.member(Name::parse(&profile.name)?);
    let summary = zone.required_line(&profile.role, "the role", ROLE_HINT)?;
    let run = TeamStart::now(zone.store(), &team, binding::id(caller, zone).as_deref());
    let paths = vec![team.roster(), team.recipes(), team.dir().join(POLICY), agent.dir()];
    zone.transact(&Scope::Paths(paths), |tx| {
        Joining { team: &team, actor: &actor, run, by_spawn: false }.add_all(zone, tx, &[profile])?;
        members::log_in_recipe(tx, "add-teammate", &agent, zone.now())?;
        warn_if_crowded(zone, tx, &team)?;
        zone.commit(tx, Action::new(actor, Kind::Team, format!("add {agent}: {summary}")))
    })?;
    Ok((team, agent.into()))
}

impl Joining<'_> {
    /// Writes the new teammates' files and roster entries, for the caller to commit.
    pub fn add_all(
        &self,
        zone: &Zone,
        tx: &mut Transaction,
        profiles: &[MemberProfile],
    ) -> Result<Vec<Agent>> {
        let team = self.team;
        let agents = profiles.iter().map(|profile| Ok(team.member(Name::parse(&profile.name)?)));
        let agents: Vec<Agent> = agents.collect::<Result<_>>()?;
        reused_names::retire_leavers(zone, tx, self.actor, &agents)?;
        names::claim_all(tx, &team.teammates(), &agents, None)?;
        if Roster::read(tx, team)?.members.len() + agents.len() > MOST_MEMBERS {
            return Err(refuse(format!("{team} is full, at {MOST_MEMBERS} members"), "start another team"));
        }
        let mut entries = Vec::new();
        for (agent, profile) in agents.iter().zip(profiles) {
            entries.push(self.write_workstation(zone, tx, agent, profile)?);
        }
        Roster::edit(tx, team, zone.now(), |roster| roster.admit(entries))?;
        Ok(agents)
    }

    /// Writes one new teammate's files, and returns its entry for the roster.
    fn write_workstation(
        &self,
        zone: &Zone,
        tree: &mut Snapshot,
        agent: &Agent,
        profile: &MemberProfile,
    ) -> Result<RosterEntry> {
        let name = agent.name();
        let role = zone.store().redact_text(&profile.role);
        tree.put(&agent.file(WorkFile::README), readme::render(name, &role))?;
        let checkpoint = format!("# Working Context — {name}\n_Initialized at spawn._\n");
        tree.put(&agent.file(WorkFile::CHECKPOINT), checkpoint)?;
        for file in [tasks::TODO, tasks::COMPLETED, promises::FILE] {
            tree.put(&agent.file(file), "")?;
        }
        reused_names::write_id(tree, agent, zone.now())?;

        let mut entry = RosterEntry::new(name.as_str(), zone.now());
        let source = match &profile.subagent {
            Some(subagent) => json!({ "type": "subagent", "subagent_name": subagent }),
            None => json!({ "type": "inline", "inline_description": readme::summary(&role) }),
        };
        entry.set("role_source", source);
        // A teammate that was spawned runs on its model already, whatever the policy asks for.
        let default = if self.by_spawn { Value::Null } else { policy(tree, self.team, "member_model")? };
        entry.set(
            "model",
            profile.model.as_deref().or(default.as_str()).map(|model| zone.redacted_line(model)),
        );
        entry.set("plan_mode_gating", profile.plan_approval);
        entry.set("scope", zone.redacted_line(profile.scope.as_deref().unwrap_or_default()));
        if self.by_spawn {
            entry.set("enrolled", "spawn");
        }
        self.run.record(&mut entry);
        Ok(entry)
    }
}

pub fn warn_if_crowded(zone: &Zone, tree: &Snapshot, team: &Team) -> Result<()> {
    let advised = policy(tree, team, "max_members")?.as_u64().unwrap_or(ADVISED_MEMBERS);
    let members = Roster::read(tree, team)?.members;
    let count = members.iter().filter(|member| member.status != MemberStatus::Benched).count();
    if count as u64 > advised {
        zone.notice(format!(
            "{team} has {count} members, and more than {advised} are hard to lead; `atwz team bench NAME` frees a seat"
        ));
    }
    Ok(())
}

/// A setting of the original's `model_policy.json`, or null. atwz never writes that file.
fn policy(tree: &Snapshot, team: &Team, key: &str) -> Result<Value> {
    let file = tree.text(&team.dir().join(POLICY))?.unwrap_or_default();
    Ok(serde_json::from_str::<Value>(&file).unwrap_or_default()[key].clone())
}

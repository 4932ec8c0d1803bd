//! A team's life as the tool calls show it: spawns, receipts and shutdowns.

use anyhow::Result;

use super::{Hook, rules};
use crate::brief::spawn;
use crate::recorder::client::{Answer, Spawn, ToolResult};
use crate::recorder::session::{Lifecycle, RosterUpdate, Session};
use crate::recovery::{self, rivals};
use crate::teams::enrolment::{self, Role};

impl Hook<'_> {
    /// Adds the team's rules to a spawn, and a known member's role and brief, so that the lead never reads them.
    pub fn before_spawn(&self, lead: &Session, spawn: Spawn<'_>) -> Result<Answer> {
        // Only an interactive lead can start teammates: anyone else gets a subagent.
        let (Some(name), None, true) = (spawn.name, lead.teammate_name(), self.event.attended) else {
            return Ok(Answer::Nothing);
        };
        let zone = self.zone()?;
        recovery::recover(zone, self.clients);
        let forget = |lead: &mut Session| lead.drop_alias(name);
        let team = self.team_of(lead);
        let listed = team
            .as_ref()
            .map(|team| team.teammates.iter().any(|teammate| teammate.name.eq_ignore_ascii_case(name)));
        let lead =
            &if listed == Some(false) { self.sessions.update(&lead.key, forget)? } else { lead.clone() };
        let tree = zone.snapshot()?;
        let Some(member) = enrolment::member_meant(zone, self.client, &tree, lead, name)? else {
            return Ok(rules_alone());
        };
        // A second bearer of a name is another agent, unless the first has failed or gone.
        let bearers: Vec<Session> = self
            .teammates_of(lead)
            .filter(|it| it.is_running() && it.agent().as_ref() == Some(&member.agent))
            .collect();
        if listed != Some(false) && bearers.iter().any(|bearer| !bearer.failed) {
            return Ok(rules_alone());
        }
        if listed == Some(true) {
            rivals::displace(zone, self.clients, &bearers)?;
            if let Some(given) = team.and_then(|team| self.client.second_name(name, &team)) {
                self.sessions.update(&lead.key, |now| now.add_alias(given, lead.asked_for(name)))?;
            }
        }
        let briefing = format!("{}\n{}", spawn::briefing(zone, &tree, &member)?, rules::of_a_teammate());
        Ok(Answer::Spawn { briefing, model: member.model })
    }

    pub fn after_spawn(&self, lead: &Session, spawn: Spawn<'_>, result: ToolResult<'_>) -> Result<()> {
        let ToolResult::Spawned { name, id, team, model, role } = result else {
            return Ok(());
        };
        let lead = self.sessions.update(&lead.key, |lead| {
            lead.lead_team(team);
            lead.note_spawn(name, spawn.description);
        })?;
        let role = Role {
            prompt: role.into(),
            model: model.map(str::to_owned),
            subagent_type: spawn.subagent_type.map(str::to_owned),
        };
        let zone = self.zone()?;
        let Some(agent) = enrolment::admit(zone, self.client, &lead, name, Some(role))? else {
            return Ok(());
        };
        // One with a session of its own shows itself when it starts.
        let Some(id) = id else { return enrolment::wake(zone, &agent) };
        let teammate =
            enrolment::bind(zone, self.client, &lead.key, &self.open_within(id, name, team)?, &agent)?;
        enrolment::report(zone, &teammate, RosterUpdate::Wake)
    }

    pub fn receipt(&self, session: &Session) -> Result<()> {
        if session.active_agent().is_some() && session.is_teammate() && !session.spoke {
            let session = self.sessions.update(&session.key, Session::note_receipt)?;
            enrolment::report(self.zone()?, &session, RosterUpdate::Receipt)?;
        }
        Ok(())
    }

    /// The teammate has agreed to shut down.
    pub fn leaves(&self, session: &Session) -> Result<()> {
        match session.teammate_name() {
            Some(name) if session.life == Lifecycle::Open => self.shut_down(session, name),
            _ => Ok(()),
        }
    }

    /// The lead has stopped a task. Given a task's id, the client reports only its description.
    pub fn stopped(&self, lead: &Session, name: &str, description: Option<&str>) -> Result<()> {
        if self.teammates_of(lead).any(|session| session.teammate_name() == Some(name)) {
            return self.shut_down(lead, name);
        }
        let mut described = lead.spawned.iter().filter(|(_, spawned_as)| description == Some(spawned_as));
        match (described.next(), described.next()) {
            (Some((name, _)), None) => self.shut_down(lead, name),
            _ => Ok(()),
        }
    }

    /// `/clear` leaves an in-process teammate with several sessions, which all end.
    fn shut_down(&self, colleague: &Session, name: &str) -> Result<()> {
        let mut bound = None;
        for session in self.teammates_of(colleague).filter(|it| it.teammate_name() == Some(name)) {
            if session.life == Lifecycle::Open {
                self.sessions.update(&session.key, Session::end)?;
            }
            bound = bound.or(session.active_agent().map(|_| session));
        }
        bound.map_or(Ok(()), |session| enrolment::report(self.zone()?, &session, RosterUpdate::Bench))
    }

    fn teammates_of<'s>(&self, colleague: &'s Session) -> impl Iterator<Item = Session> + 's {
        self.sessions
            .all()
            .into_iter()
            .filter(|session| session.is_teammate() && session.runs_with(colleague))
    }
}

/// What a teammate that has no past is spawned with.
fn rules_alone() -> Answer {
    Answer::Spawn { briefing: rules::of_a_teammate(), model: None }
}

//! A team's life as the tool calls show it: spawns, receipts and shutdowns.

use anyhow::Result;

use super::{Answer, Hook};
use crate::clients::ALL;
use crate::clients::claude::client;
use crate::clients::claude::transcript::{self, BRIEF_CLOSE, BRIEF_OPEN};
use crate::session::enrolment::{self, Role};
use crate::session::state::{Life, Session};
use crate::session::{Spawn, comeback, recovery};

impl Hook<'_> {
    /// Adds a known member's role and brief to its spawn, so that the lead never reads them.
    pub(super) fn before_spawn(&self, lead: &Session, spawn: Spawn<'_>) -> Result<Answer> {
        // Only an interactive lead can start teammates: anyone else gets a subagent.
        let (Some(name), None, false) = (spawn.name, &lead.teammate, self.surroundings.headless) else {
            return Ok(Answer::Nothing);
        };
        let zone = self.zone()?;
        recovery::recover(zone, ALL);
        let tree = zone.snapshot()?;
        let Some(member) = enrolment::member_meant(zone, &tree, lead, name)? else {
            return Ok(Answer::Nothing);
        };
        // The client gives a second bearer of a name another name, and it is another agent.
        let taken = match self.client_team_of(lead) {
            Some(team) => team.teammates().any(|teammate| teammate.name.eq_ignore_ascii_case(name)),
            None => self
                .teammates_of(lead)
                .any(|it| it.is_running() && it.agent().as_ref() == Some(&member.agent)),
        };
        if taken {
            return Ok(Answer::Nothing);
        }

        let briefing = comeback::briefing(zone, &tree, &member)?.replace(BRIEF_CLOSE, "");
        let prompt = transcript::without_brief(spawn.prompt);
        let mut input = self.payload.whole_input()?;
        input["prompt"] = format!("{prompt}\n\n{BRIEF_OPEN}\n{}\n{BRIEF_CLOSE}", briefing.trim_end()).into();
        if let (None, Some(model)) = (spawn.model, member.model.as_deref().and_then(client::model_family)) {
            input["model"] = model.into();
        }
        Ok(Answer::Rewrite(input))
    }

    pub(super) fn after_spawn(&self, lead: &Session, spawn: Spawn<'_>) -> Result<()> {
        let response = &self.payload.tool_response;
        let Some(name) = response.name.as_str().filter(|_| *response.status == "teammate_spawned") else {
            return Ok(());
        };
        let client_team = response.team_name.as_str();
        let lead = self.sessions.update(&lead.key, |lead| {
            lead.client_team = client_team.map(str::to_owned);
            lead.spawned.retain(|(earlier, _)| earlier != name);
            lead.spawned.push((name.into(), spawn.description.into()));
        })?;
        let role = Role {
            prompt: transcript::without_brief(spawn.prompt).into(),
            model: spawn.model.or(response.model.as_str()).map(str::to_owned),
            subagent_type: spawn.subagent_type.map(str::to_owned),
        };
        let zone = self.zone()?;
        let Some(agent) = enrolment::admit(zone, &lead, name, Some(role))? else {
            return Ok(());
        };
        // A tmux teammate's session shows itself when it starts.
        if let Some(id) = response.agent_id.as_str().filter(|id| client::teammate_in_id(id).is_some()) {
            let teammate = self.in_process_session(id, name, client_team)?;
            enrolment::bind(zone, &lead.key, &teammate, &agent)?;
        }
        enrolment::wake(zone, &agent)
    }

    pub(super) fn receipt(&self, session: &Session) -> Result<()> {
        if let Some(agent) = session.active_agent().filter(|_| session.teammate.is_some() && !session.spoke) {
            enrolment::receipt(self.zone()?, &agent, session.run_id())?;
            self.sessions.update(&session.key, |session| session.spoke = true)?;
        }
        Ok(())
    }

    /// The teammate has agreed to shut down.
    pub(super) fn leaves(&self, session: &Session) -> Result<()> {
        match &session.teammate {
            Some(name) if session.life == Life::Open => self.shut_down(session, name),
            _ => Ok(()),
        }
    }

    /// The lead has stopped a task. Given a task's id, the client reports only its description.
    pub(super) fn stopped(&self, lead: &Session, task: &str) -> Result<()> {
        let name = transcript::addressee(task);
        if self.teammates_of(lead).any(|session| session.teammate.as_deref() == Some(name)) {
            return self.shut_down(lead, name);
        }
        let response = &self.payload.tool_response;
        let of_teammate = response.task_type.as_str().is_some_and(|kind| kind.contains("teammate"));
        let mut described =
            lead.spawned.iter().filter(|(_, description)| response.command.as_str() == Some(description));
        match (described.next(), described.next()) {
            (Some((name, _)), None) if of_teammate => self.shut_down(lead, name),
            _ => Ok(()),
        }
    }

    /// `/clear` leaves an in-process teammate with several sessions, which all end.
    fn shut_down(&self, colleague: &Session, name: &str) -> Result<()> {
        let mut agent = None;
        for session in self.teammates_of(colleague).filter(|it| it.teammate.as_deref() == Some(name)) {
            agent = agent.or(session.active_agent());
            if session.life == Life::Open {
                self.sessions.update(&session.key, |session| session.life = Life::Ended)?;
            }
        }
        agent.map_or(Ok(()), |agent| enrolment::bench(self.zone()?, &agent))
    }

    fn teammates_of<'s>(&self, colleague: &'s Session) -> impl Iterator<Item = Session> + 's {
        self.sessions
            .all()
            .into_iter()
            .filter(|session| session.teammate.is_some() && session.runs_with(colleague))
    }
}

//! Works out which conversation an event comes from, and whose it is.

use std::path::Path;

use anyhow::{Context, Result};

use super::Hook;
use super::payload::Event;
use crate::clients::claude::Claude;
use crate::clients::claude::client::{self, ClientTeam, Meta};
use crate::clients::claude::transcript::Opening;
use crate::session::enrolment::{self, Role};
use crate::session::state::{Life, Session, Sessions};
use crate::zone::Zone;

pub enum Who {
    Conversation(Box<Session>),
    /// A plain subagent, with the session that it runs in.
    Subagent(Option<Box<Session>>),
}

impl Hook<'_> {
    pub(super) fn identify(&self, event: Event) -> Result<Who> {
        if event == Event::SessionStart && self.payload.source.as_deref() == Some("clear") {
            self.inherit_binding()?;
        }
        let session = match self.payload.agent_id.as_deref() {
            None => self.main_conversation(event)?,
            Some(id) => match client::teammate_in_id(id) {
                Some(name) => self.in_process(id, name, event)?,
                None => return Ok(Who::Subagent(self.sessions.get(&self.payload.session_id).map(Box::new))),
            },
        };
        Ok(Who::Conversation(Box::new(session)))
    }

    /// The transcript of the client's session: for an in-process teammate, its lead's.
    pub(super) fn main_transcript(&self) -> Result<&Path> {
        self.payload.transcript_path.as_deref().context("the payload has no transcript_path")
    }

    /// A lead, a solo agent, a tmux teammate or an unbound session.
    fn main_conversation(&self, event: Event) -> Result<Session> {
        let known = self.sessions.get(&self.payload.session_id);
        let named = self.payload.teammate_name.clone().filter(|_| self.payload.agent_id.is_none());
        if let Some(known) = &known
            && known.confirmed
            && (known.life == Life::Open || event == Event::SessionStart)
            && (known.home.is_some() || (known.teammate.is_none() && named.is_none()))
        {
            return Ok(known.clone());
        }

        let transcript = self.main_transcript()?;
        let opening = Opening::read(transcript);
        let certain =
            named.zip(self.payload.team_name.clone()).or(opening.as_ref().and_then(|it| it.teammate.clone()));
        let confirmed = certain.is_some() || opening.is_some();
        let teammate = if confirmed { certain } else { self.presume_teammate(transcript) };
        let session = self.sessions.update(&self.payload.session_id, |session| {
            if confirmed || teammate.is_some() {
                set_teammate(session, teammate, confirmed);
            }
            session.transcript = Some(transcript.to_owned());
            // A start has to see how the session's last process ended.
            if event != Event::SessionStart {
                session.open(self.process());
            }
            session.fix_start(&Claude);
        })?;

        if session.teammate.is_some() && session.home.is_none() {
            let lead = self.lead_of(&session, transcript)?;
            return match lead {
                Some(lead) => self.seat(&lead, session, event),
                None => Ok(session),
            };
        }
        if known.is_none_or(|known| known.transcript.is_none()) && event != Event::SessionStart {
            return self.adopt_team(session);
        }
        Ok(session)
    }

    fn in_process(&self, id: &str, name: &str, event: Event) -> Result<Session> {
        let key = Session::key_of_teammate(&self.payload.session_id, id);
        let known = self.sessions.get(&key).filter(|session| session.home.is_some());
        let woken = event == Event::SubagentStart;
        match known {
            Some(session) if session.life == Life::Open || (session.life == Life::Ended && !woken) => {
                Ok(session)
            }
            Some(_) => {
                let run = self.sessions.get(&self.payload.session_id).and_then(|lead| lead.run);
                let session = self.sessions.update(&key, |session| {
                    session.open(self.process());
                    (session.run, session.spoke) = (run, false);
                })?;
                if let Some(agent) = session.active_agent() {
                    enrolment::wake(self.zone()?, &agent)?;
                }
                Ok(session)
            }
            None => {
                // A busy teammate's first hook after `/clear` may come before its lead's.
                if self.surroundings.pid.is_some() && self.sessions.get(&self.payload.session_id).is_none() {
                    self.inherit_binding()?;
                }
                let lead = self.main_conversation(Event::SubagentStart)?;
                let session = self.in_process_session(id, name, lead.client_team.as_deref())?;
                match session.home {
                    Some(_) => Ok(session),
                    None => self.seat(&lead, session, event),
                }
            }
        }
    }

    fn seat(&self, lead: &Session, teammate: Session, event: Event) -> Result<Session> {
        let (zone, name) = (self.zone()?, teammate.teammate.as_deref().unwrap_or_default());
        match enrolment::admit(zone, lead, name, self.role_of(&teammate, event))? {
            Some(agent) => enrolment::bind(zone, &lead.key, &teammate, &agent),
            None => Ok(teammate),
        }
    }

    pub(super) fn in_process_session(&self, id: &str, name: &str, team: Option<&str>) -> Result<Session> {
        let transcript = match &self.payload.agent_transcript_path {
            Some(given) if self.payload.agent_id.as_deref() == Some(id) => given.clone(),
            _ => client::transcript_of(id, self.main_transcript()?),
        };
        self.sessions.update(&Session::key_of_teammate(&self.payload.session_id, id), |session| {
            (session.teammate, session.client_team) = (Some(name.into()), team.map(str::to_owned));
            (session.transcript, session.confirmed) = (Some(transcript), true);
            session.open(self.process());
        })
    }

    /// A tmux teammate starts before its transcript exists. Until then its pane is the only sign.
    fn presume_teammate(&self, transcript: &Path) -> Option<(String, String)> {
        let pane = self.surroundings.tmux_pane.as_ref()?;
        let teams = ClientTeam::all(transcript);
        let mut found = teams.iter().filter(|team| team.lead().is_running()).filter_map(|team| {
            let here = |cwd: &Path| self.payload.cwd.as_deref().is_none_or(|own| own.starts_with(cwd));
            let member = team.teammates().find(|it| it.tmux_pane_id == *pane && here(&it.cwd))?;
            Some((member.name.clone(), team.name.clone()))
        });
        found.next().filter(|_| found.next().is_none())
    }

    /// The session of a tmux teammate's lead, which may never have run a hook.
    fn lead_of(&self, teammate: &Session, transcript: &Path) -> Result<Option<Session>> {
        let mut leads = self.sessions.all();
        leads.retain(|session| {
            let team = session.client_team.clone().unwrap_or_else(|| client::team_of_session(session.id()));
            session.teammate.is_none() && Some(team) == teammate.client_team
        });
        if let Some(lead) = leads.into_iter().min_by_key(|lead| lead.life != Life::Open) {
            return Ok(Some(lead));
        }
        let Some(team) = self.client_team(|team| Some(&team.name) == teammate.client_team.as_ref()) else {
            return Ok(None);
        };
        let lead = self.sessions.update(&team.lead_session_id, |lead| {
            lead.transcript
                .get_or_insert(transcript.with_file_name(format!("{}.jsonl", team.lead_session_id)));
            lead.process.get_or_insert(team.lead());
        })?;
        self.adopt_team(lead).map(Some)
    }

    pub(super) fn client_team(&self, wanted: impl Fn(&ClientTeam) -> bool) -> Option<ClientTeam> {
        ClientTeam::all(self.main_transcript().ok()?).into_iter().find(wanted)
    }

    pub(super) fn client_team_of(&self, lead: &Session) -> Option<ClientTeam> {
        self.client_team(|team| {
            team.lead_session_id == lead.id() || lead.process.as_ref().is_some_and(|it| *it == team.lead())
        })
    }

    /// Takes in a team that was already running when the hooks first saw its lead.
    fn adopt_team(&self, lead: Session) -> Result<Session> {
        let (Some(team), Some(transcript)) = (self.client_team_of(&lead), &lead.transcript) else {
            return Ok(lead);
        };
        for member in team.teammates() {
            let Some((session_id, agent_id, transcript)) = team.conversation(&member.name, transcript) else {
                continue;
            };
            let key = agent_id.map_or(session_id.clone(), |id| Session::key_of_teammate(&session_id, &id));
            let session = self.sessions.update(&key, |session| {
                set_teammate(session, Some((member.name.clone(), team.name.clone())), true);
                session.transcript = Some(transcript);
                // A tmux teammate's own process is learnt at its next hook.
                session.confirmed &= key != session_id;
                session.process = session.process.take().or(lead.process.clone());
            })?;
            if session.home.is_none() {
                self.seat(&lead, session, Event::TeammateIdle)?;
            }
        }
        self.sessions.update(&lead.key, |now| {
            now.client_team = Some(team.name.clone());
            // The teammates' transcripts are read whole, so the other side of their messages must be too.
            if lead.home.is_none() && now.home.is_some() {
                now.progress = 0.into();
            }
        })
    }

    /// What a teammate was spawned as, if it is certain to be one and its spawn was not seen.
    fn role_of(&self, session: &Session, event: Event) -> Option<Role> {
        // A teammate that is only starting is enrolled by its lead's hook, which sees the whole call.
        let starting = matches!(event, Event::SubagentStart | Event::SessionStart);
        let transcript = session.transcript.as_ref().filter(|_| !starting)?;
        let prompt = Opening::read(transcript).map(|opening| opening.prompt);
        if let Some(meta) = Meta::of_teammate(transcript) {
            return Some(Role { prompt: prompt?, model: meta.model, subagent_type: meta.custom_agent_type });
        }
        let team = self.client_team(|team| Some(&team.name) == session.client_team.as_ref());
        let member = team
            .as_ref()
            .and_then(|team| team.teammates().find(|it| Some(&it.name) == session.teammate.as_ref()));
        let certain = member.is_some() || event == Event::TeammateIdle || session.key == session.id();
        Some(Role {
            prompt: prompt.filter(|_| certain)?,
            model: member.and_then(|it| it.model.clone()),
            subagent_type: member.and_then(|it| it.agent_type.clone()),
        })
    }
}

/// Undoes a wrong presumption, binding and all.
fn set_teammate(session: &mut Session, teammate: Option<(String, String)>, confirmed: bool) {
    let (name, team) = teammate.unzip();
    if session.teammate.is_some() && session.teammate != name {
        *session =
            Session { key: session.key.clone(), process: session.process.take(), ..Session::default() };
    }
    session.client_team = team.or(session.client_team.take());
    (session.teammate, session.confirmed) = (name, confirmed);
}

/// Checks the presumed identity of a session that died before its next hook could.
pub fn confirm_posthumously(zone: &Zone, session: Session) -> Result<Session> {
    match session.transcript.as_deref().and_then(Opening::read) {
        Some(opening) if session.teammate.is_some() => Sessions::of(zone.store().location())
            .update(&session.key, |session| set_teammate(session, opening.teammate, true)),
        _ => Ok(session),
    }
}

//! Works out which conversation an event comes from, and whose it is.

use anyhow::Result;
use chrono::TimeDelta;

use super::Hook;
use crate::recorder::client::{ClientTeam, EventKind, Speaker, StartKind, TeamPlace};
use crate::recorder::session::{Lifecycle, RosterUpdate, Session};
use crate::teams::enrolment::{self, Role};

/// With no process to watch, the time of the last hook is kept this fresh.
const GRAIN: TimeDelta = TimeDelta::minutes(1);

impl Hook<'_> {
    /// A lead, a solo agent, a plain session, or a teammate that has a session of its own.
    pub fn main_conversation(&self, kind: EventKind<'_>) -> Result<Session> {
        if kind == EventKind::Started(StartKind::Cleared) {
            self.inherit_binding()?;
        }
        if let Some(moved) = self.event.predecessor.as_ref().and_then(|id| self.sessions.get(id)) {
            self.succeed(&moved, false)?;
            self.sessions.update(&moved.key, Session::end)?;
        }
        let (event, starting) = (self.event, matches!(kind, EventKind::Started(_)));
        let known = self.sessions.get(event.session);
        let named = match &event.speaker {
            Speaker::Named(place) => Some(place.clone()),
            _ => None,
        };
        if let Some(known) = &known
            && known.role.is_confirmed()
            && (known.life == Lifecycle::Open || starting)
            && (known.home.is_some() || (!known.is_teammate() && named.is_none()))
            && (event.transcript.is_none() || event.transcript == known.transcript)
            && (event.pid.is_some() || known.heard.is_some_and(|at| (self.now - at).abs() < GRAIN))
        {
            return Ok(known.clone());
        }

        let first_message =
            event.transcript.as_deref().and_then(|transcript| self.client.first_message(transcript));
        let confirmed = named.is_some() || first_message.is_some() || event.transcript.is_none();
        let place =
            if confirmed { named.or_else(|| first_message?.place) } else { self.client.presume(event) };
        let session = self.sessions.update(event.session, |session| {
            if (confirmed || place.is_some()) && (!session.role.is_confirmed() || place.is_some()) {
                session.set_role(place, confirmed);
            }
            session.place_in(self.client.name(), event.transcript.clone());
            session.note_heard(event.pid.is_none().then_some(self.now));
            // A start has to see how the session's last process ended.
            if !starting || known.is_none() {
                session.keep_open(self.process());
            }
            session.fix_start(self.client);
        })?;

        if session.is_teammate() && session.home.is_none() {
            return match self.lead_of(&session)? {
                Some(lead) => Ok(self.try_to_seat(&lead, session, kind)),
                None => Ok(session),
            };
        }
        if known.is_none_or(|known| known.transcript.is_none()) && !starting {
            return self.adopt_team(session);
        }
        Ok(session)
    }

    /// A teammate that shares its lead's session.
    pub fn within_session(&self, id: &str, name: &str) -> Result<Session> {
        let key = Session::key_of_teammate(self.event.session, id);
        let known = self.sessions.get(&key).filter(|session| session.home.is_some());
        let woken = self.event.kind == EventKind::Woken;
        match known {
            Some(session)
                if session.life == Lifecycle::Open || (session.life == Lifecycle::Ended && !woken) =>
            {
                Ok(session)
            }
            Some(_) => {
                let run = self.sessions.get(self.event.session).and_then(|lead| lead.run.clone());
                let session = self.sessions.update(&key, |session| session.wake(self.process(), run))?;
                self.log_failure(enrolment::report(self.zone()?, &session, RosterUpdate::Wake));
                Ok(session)
            }
            None => {
                // A busy teammate's first hook after `/clear` may come before its lead's.
                if self.event.pid.is_some() && self.sessions.get(self.event.session).is_none() {
                    self.inherit_binding()?;
                }
                let lead = self.main_conversation(EventKind::Woken)?;
                let session = self.open_within(id, name, lead.client_team.as_deref())?;
                match session.home {
                    Some(_) => Ok(session),
                    None => Ok(self.try_to_seat(&lead, session, self.event.kind)),
                }
            }
        }
    }

    pub fn open_within(&self, id: &str, name: &str, team: Option<&str>) -> Result<Session> {
        let transcript = match &self.event.speaker {
            Speaker::Teammate { transcript: Some(given), .. } => Some(given.clone()),
            _ => self.event.transcript.as_deref().and_then(|lead| self.client.transcript_within(id, lead)),
        };
        self.sessions.update(&Session::key_of_teammate(self.event.session, id), |session| {
            session.name_teammate(name, team);
            session.place_in(self.client.name(), transcript);
            session.open(self.process());
        })
    }

    /// If the store is busy, its next hook tries again. Meanwhile its commands are signed with its bare name.
    fn try_to_seat(&self, lead: &Session, teammate: Session, kind: EventKind<'_>) -> Session {
        self.seat(lead, teammate.clone(), kind).unwrap_or_else(|error| {
            self.log_failure(Err(error));
            teammate
        })
    }

    fn seat(&self, lead: &Session, teammate: Session, kind: EventKind<'_>) -> Result<Session> {
        let (zone, name) = (self.zone()?, teammate.teammate_name().unwrap_or_default());
        match enrolment::admit(zone, self.client, lead, name, self.role_of(&teammate, kind))? {
            Some(agent) => enrolment::bind(zone, self.client, &lead.key, &teammate, &agent),
            None => Ok(teammate),
        }
    }

    /// The session of a teammate's lead, which may never have run a hook.
    fn lead_of(&self, teammate: &Session) -> Result<Option<Session>> {
        let mut leads = self.sessions.all();
        leads
            .retain(|session| !session.is_teammate() && self.client.team_of(session) == teammate.client_team);
        if let Some(lead) = leads.into_iter().min_by_key(|lead| lead.life != Lifecycle::Open) {
            return Ok(Some(lead));
        }
        let Some(team) = self.team(|team| Some(&team.name) == teammate.client_team.as_ref()) else {
            return Ok(None);
        };
        let lead = self.sessions.update(&team.lead, |lead| {
            lead.place_in(self.client.name(), None);
            lead.presume(Some(team.lead_transcript), Some(team.lead_process));
        })?;
        self.adopt_team(lead).map(Some)
    }

    fn team(&self, wanted: impl Fn(&ClientTeam) -> bool) -> Option<ClientTeam> {
        self.client.teams(self.event.transcript.as_deref()?).into_iter().find(wanted)
    }

    pub fn team_of(&self, lead: &Session) -> Option<ClientTeam> {
        self.team(|team| team.lead == lead.id() || lead.process.as_ref() == Some(&team.lead_process))
    }

    /// Takes in a team that was already running when the hooks first saw its lead.
    fn adopt_team(&self, lead: Session) -> Result<Session> {
        let (Some(team), Some(transcript)) = (self.team_of(&lead), &lead.transcript) else {
            return Ok(lead);
        };
        for teammate in team.teammates {
            let place = TeamPlace { name: teammate.name, team: team.name.clone() };
            let Some((key, transcript)) = self.client.conversation(&place, transcript) else {
                continue;
            };
            let session = self.sessions.update(&key, |session| {
                // The process of one with a session of its own is learnt at its next hook.
                session.set_role(Some(place), session.key != session.id());
                session.place_in(self.client.name(), Some(transcript));
                session.presume(None, lead.process.clone());
            })?;
            if session.home.is_none() {
                self.seat(&lead, session, EventKind::Idle)?;
            }
        }
        self.sessions.update(&lead.key, |now| {
            now.lead_team(Some(&team.name));
            // The teammates' transcripts are read whole, so the other side of their messages must be too.
            if lead.home.is_none() && now.home.is_some() {
                now.record_from_the_start();
            }
        })
    }

    /// What a teammate was spawned as, if it is certain to be one and its spawn was not seen.
    fn role_of(&self, session: &Session, kind: EventKind<'_>) -> Option<Role> {
        // A teammate that is only starting is enrolled by its lead's hook, which sees the whole call.
        let starting = matches!(kind, EventKind::Woken | EventKind::Started(_));
        let first_message = self.client.first_message(session.transcript.as_ref().filter(|_| !starting)?)?;
        let listed = || {
            let team = self.team(|team| Some(&team.name) == session.client_team.as_ref())?;
            team.teammates.into_iter().find(|teammate| Some(&*teammate.name) == session.teammate_name())
        };
        let certain = kind == EventKind::Idle || session.key == session.id();
        let teammate = first_message.teammate.or_else(listed).or_else(|| certain.then(Default::default))?;
        Some(Role { prompt: first_message.prompt, model: teammate.model, subagent_type: teammate.kind })
    }
}

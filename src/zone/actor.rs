//! Who is acting, whom the names that it types mean, and which team it may manage.

use anyhow::Result;

use super::workdir::Scope;
use super::{Directory, Zone};
use crate::error::{ErrorKind, refuse};
use crate::format::{Actor, Agent, Name, Team};
use crate::work::Work;

impl Zone {
    /// Who is acting. It is never guessed: with no caller, it is the user.
    pub fn actor(&self) -> Result<Actor> {
        if !self.suspects.is_empty() {
            return Err(ErrorKind::Forbidden.refuse(
                format!("cannot tell who is acting: this command may come from {}", self.suspects.join(" or ")),
                "add `--as YOUR-NAME`, or set ATWZ_AGENT for a script; a subagent leaves this to whoever started it",
            ));
        }
        match self.caller.as_deref() {
            Some(name) if !name.eq_ignore_ascii_case(Actor::User.name()) => {
                self.lookup(name, None).map(Actor::Agent)
            }
            _ => Ok(Actor::User),
        }
    }

    /// The acting agent, for what only an agent can do.
    pub fn acting_agent(&self) -> Result<Agent> {
        match self.actor()? {
            Actor::Agent(agent) => Ok(agent),
            Actor::User => Err(refuse(
                "no agent given",
                format!("add `--as AGENT`; {}", Directory::read(&self.snapshot()?)?.choices()),
            )),
        }
    }

    /// Whose checkpoint, tasks and notes the caller writes: the acting agent's, or its plain line of work's.
    pub fn writer(&self) -> Result<Agent> {
        match (self.actor()?, &self.plain_session) {
            (Actor::User, Some(session)) => Work::open(&self.snapshot()?)?.folder_for(session),
            _ => self.acting_agent(),
        }
    }

    /// The same for a decision, which a person at a terminal can make too.
    pub fn decider(&self) -> Result<Agent> {
        match (self.actor()?, &self.plain_session) {
            (Actor::User, None) => Ok(Agent::Person(Name::of_person(&self.store.person()), None)),
            _ => self.writer(),
        }
    }

    /// The agent that the caller means by `name`: in its own team, if that has one.
    pub fn find(&self, name: &str) -> Result<Agent> {
        self.lookup(name, if self.suspects.is_empty() { self.actor()? } else { Actor::User }.team())
    }

    fn lookup(&self, name: &str, near: Option<&Team>) -> Result<Agent> {
        // A workstation made by hand counts before it is saved.
        let saved = Directory::read(&self.snapshot()?)?.find(name, near);
        saved.or_else(|_| Directory::read(&self.present(&Scope::Live)?)?.find(name, near))
    }

    /// The actor, if it may manage this team. `deed` completes "only its lead or the user can".
    pub fn lead_or_user(&self, team: &Team, deed: &str) -> Result<Actor> {
        match self.actor()? {
            Actor::Agent(agent) if agent != team.lead() => Err(ErrorKind::Forbidden.refuse(
                format!("{agent} cannot {deed}: only the lead of {team} or the user can"),
                format!("ask the lead: `atwz send --to {team}/lead --subject \"Please {deed}\"`"),
            )),
            actor => Ok(actor),
        }
    }

    /// The named team; else the actor's own; else the only one that there is.
    pub fn team(&self, named: Option<&str>) -> Result<Team> {
        let directory = Directory::read(&self.snapshot()?)?;
        if let Some(name) = named {
            return directory.team(name);
        }
        if let Some(team) = self.actor()?.team() {
            return Ok(team.clone());
        }
        match &directory.teams()[..] {
            [only] => Ok(only.clone()),
            [] => Err(ErrorKind::NotFound
                .refuse("there is no team yet", "start one with `atwz onboard NAME --team --role TEXT`")),
            [first, ..] => Err(ErrorKind::Ambiguous
                .refuse("there are several teams", format!("say which, as in `--team {first}`"))),
        }
    }
}

//! What an agent is called today, so that a rename or a promotion does not split its lane.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;

use crate::audit::History;
use crate::format::{Agent, text};
use crate::zone::directory::Party;
use crate::zone::{Directory, Zone};

pub struct Names<'a> {
    history: &'a History<'a>,
    directory: Directory<'a>,
    successors: RefCell<HashMap<Agent, Agent>>,
    /// Who once bore each name that nobody bears now.
    bearers: RefCell<HashMap<String, Option<Agent>>>,
}

impl<'a> Names<'a> {
    pub fn new(zone: &'a Zone, history: &'a History<'a>) -> Result<Self> {
        Ok(Self {
            history,
            directory: Directory::read(&zone.snapshot()?)?,
            successors: RefCell::default(),
            bearers: RefCell::default(),
        })
    }

    pub fn today(&self, agent: &Agent) -> Result<Agent> {
        if let Some(successor) = self.successors.borrow().get(agent) {
            return Ok(successor.clone());
        }
        let home = self.history.trace(&agent.dir())?;
        let successor = home.as_ref().and_then(Agent::of_dir).unwrap_or_else(|| agent.clone());
        self.successors.borrow_mut().insert(agent.clone(), successor.clone());
        Ok(successor)
    }

    /// Derives from the agent's first home, so it is the same before and after a rename.
    pub fn key(&self, agent: &Agent) -> Result<String> {
        let home = self.today(agent)?.dir();
        let (first, tenancy) = self.history.origin(&home)?.unwrap_or((home, -1));
        Ok(text::short_id(&[first.as_str(), &tenancy.to_string()]))
    }

    pub fn of_party(&self, party: &Party) -> Result<String> {
        let agent = match party {
            Party::Unknown(word) => self.bearer(word)?,
            _ => party.agent().cloned(),
        };
        agent.map_or(Ok(party.to_string()), |agent| self.of(&agent))
    }

    fn bearer(&self, word: &str) -> Result<Option<Agent>> {
        if let Some(bearer) = self.bearers.borrow().get(word) {
            return Ok(bearer.clone());
        }
        let bearer = self.history.former_agent(word)?;
        self.bearers.borrow_mut().insert(word.to_owned(), bearer.clone());
        Ok(bearer)
    }

    pub fn of(&self, agent: &Agent) -> Result<String> {
        Ok(self.directory.spelling(&self.today(agent)?))
    }
}

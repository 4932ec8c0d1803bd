//! What an agent is called today, so that a rename or a promotion does not split its lane.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;

use crate::audit::History;
use crate::model::Agent;
use crate::zone::{Directory, Zone};

pub struct Names<'a> {
    history: &'a History<'a>,
    directory: Directory<'a>,
    successors: RefCell<HashMap<Agent, Agent>>,
}

impl<'a> Names<'a> {
    pub fn new(zone: &'a Zone, history: &'a History<'a>) -> Result<Self> {
        Ok(Self { history, directory: Directory::read(&zone.snapshot()?)?, successors: RefCell::default() })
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

    pub fn of(&self, agent: &Agent) -> Result<String> {
        Ok(self.directory.spelling(&self.today(agent)?))
    }
}

//! The checkpoints that a walk through history meets, each parsed once.

use std::collections::HashMap;
use std::rc::Rc;

use crate::audit::contribution::head;
use crate::format::checkpoint::Topic;
use crate::format::{Agent, Checkpoint};

/// A checkpoint, with the lists that the index compares from version to version.
pub struct ParsedCheckpoint {
    text: String,
    pub checkpoint: Checkpoint,
    pub blockers: Vec<String>,
    pub completed: Vec<String>,
}

/// The last version that was read of each agent's. The walk goes back in time, so the earlier side
/// of one commit is the later side of that agent's next.
#[derive(Default)]
pub struct RecentCheckpoints(HashMap<Agent, Rc<ParsedCheckpoint>>);

impl RecentCheckpoints {
    pub fn parse(&mut self, agent: &Agent, file: &str) -> Rc<ParsedCheckpoint> {
        let text = head(file);
        if let Some(known) = self.0.get(agent).filter(|known| known.text == text) {
            return known.clone();
        }
        let checkpoint = Checkpoint::parse(text);
        let (blockers, completed) = (checkpoint.blockers(), checkpoint.items(Topic::Completed));
        let parsed = Rc::new(ParsedCheckpoint { text: text.to_owned(), checkpoint, blockers, completed });
        self.0.insert(agent.clone(), parsed.clone());
        parsed
    }
}

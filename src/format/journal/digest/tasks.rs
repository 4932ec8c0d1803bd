//! The client's tasks that are not done.

use serde::{Deserialize, Serialize};

use super::clock::{Moment, WithdrawnTurns};
use crate::format::journal::{Line, TaskState, Verb};
use crate::format::text;

const MOST_TASKS: usize = 60;
const LONGEST_TASK: usize = 300;
/// How many turns that changed the list a rewind can undo.
const MOST_VERSIONS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTask {
    id: String,
    pub text: String,
    pub started: bool,
}

/// The list as it was before each of the last turns that changed it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TaskHistory(Vec<(Moment, Vec<OpenTask>)>);

impl TaskHistory {
    /// Changes `tasks` as the line says.
    pub fn take(&mut self, tasks: &mut Vec<OpenTask>, line: &Line, moment: Moment) {
        if self.0.last().is_none_or(|(changed, _)| changed.turn != moment.turn) {
            if self.0.len() == MOST_VERSIONS {
                self.0.remove(0);
            }
            self.0.push((moment, tasks.clone()));
        }
        if let Verb::Task(id, state) = &line.verb {
            let index = tasks.iter().position(|task| task.id == *id);
            let known = index.map(|index| tasks.remove(index).text).filter(|_| line.text.is_empty());
            let index = index.unwrap_or(tasks.len());
            tasks.splice(index..index, open(id, *state, known.as_ref().unwrap_or(&line.text)));
        } else {
            *tasks = line.tasks().into_iter().filter_map(|(state, task)| open("", state, task)).collect();
        }
        tasks.drain(..tasks.len().saturating_sub(MOST_TASKS));
    }

    pub fn withdraw(&mut self, tasks: &mut Vec<OpenTask>, turns: &WithdrawnTurns) {
        while let Some((_, before)) = self.0.pop_if(|(changed, _)| turns.has(*changed)) {
            *tasks = before;
        }
    }
}

fn open(id: &str, state: TaskState, task: &str) -> Option<OpenTask> {
    let text = text::cut(&text::one_line(task), LONGEST_TASK);
    let is_open = matches!(state, TaskState::Open | TaskState::Started) && !text.is_empty();
    is_open.then(|| OpenTask { id: id.into(), text, started: state == TaskState::Started })
}

//! Adding and finishing tasks.

use anyhow::Result;
use serde::Serialize;

use super::notes::pick;
use crate::error::refuse;
use crate::format::lists::tasks;
use crate::format::{Action, Agent, Kind, ZonePath, text};
use crate::store::Snapshot;
use crate::work::Work;
use crate::zone::Zone;
use crate::zone::directory::AddressBook;
use crate::zone::workdir::Scope;

/// A task, and the file that holds it.
#[derive(Clone, Debug, Serialize)]
pub struct AgentTask {
    #[serde(flatten)]
    pub task: tasks::Task,
    pub agent: Agent,
    pub path: ZonePath,
}

impl std::ops::Deref for AgentTask {
    type Target = tasks::Task;

    fn deref(&self) -> &tasks::Task {
        &self.task
    }
}

/// An agent's tasks: its active jobs, then those still to do.
pub fn open_tasks(tree: &Snapshot, agent: &Agent) -> Result<Vec<AgentTask>> {
    let mut open = Vec::new();
    for path in tasks::FILES.map(|file| agent.file(file)) {
        let text = tree.text(&path)?.unwrap_or_default();
        open.extend(tasks::open(&text).into_iter().map(|task| AgentTask {
            task,
            agent: agent.clone(),
            path: path.clone(),
        }));
    }
    Ok(open)
}

/// The same, with those that the agent's line of work had before it became that agent.
pub fn tasks_of_line(work: &Work, agent: &Agent) -> Result<Vec<AgentTask>> {
    let mut open = open_tasks(work.zone(), agent)?;
    if let Some(earlier) = work.plain_folder(&work.line_of_agent(agent)?)?.filter(|folder| folder != agent) {
        open.extend(open_tasks(work.zone(), &earlier)?);
    }
    Ok(open)
}

/// The open tasks of the named agent, or else of the caller and everyone it answers for.
pub fn list(zone: &Zone, whose: Option<&str>) -> Result<Vec<AgentTask>> {
    let tree = zone.present(&Scope::Live)?;
    let agents = match whose {
        Some(name) => vec![zone.find(name)?],
        None => {
            let own_line = zone.writer().ok().filter(Agent::is_person);
            own_line.into_iter().chain(AddressBook::read(&tree)?.under(&zone.actor()?)).collect()
        }
    };
    let work = Work::open(&tree)?;
    let lists = agents.iter().map(|agent| tasks_of_line(&work, agent));
    Ok(lists.collect::<Result<Vec<_>>>()?.concat())
}

/// The agent's open task that `word` names, if any does.
pub fn find_task(tree: &Snapshot, agent: &Agent, word: &str) -> Result<Option<AgentTask>> {
    pick(open_tasks(tree, agent)?, word, "task", |task| (&task.id, &task.text))
}

/// Adds a task for the acting agent, unless it has that one already.
pub fn add(zone: &Zone, task: &str) -> Result<AgentTask> {
    let agent = zone.writer()?;
    let hint = "say what to do, as in `atwz task add \"Cache tax rates\"`";
    let task = zone.required_line(task, "the task", hint)?;
    let saved = zone.write(&scope(&agent), |tree| {
        let listed = |tree: &Snapshot| -> Result<Option<AgentTask>> {
            Ok(open_tasks(tree, &agent)?.into_iter().find(|open| open.text == task))
        };
        if listed(tree)?.is_none() {
            tree.edit(&agent.file(tasks::TODO), |bytes| tasks::add(bytes, [&task]))?;
        }
        let Some(added) = listed(tree)? else {
            return Err(match open_tasks(tree, &agent)?.len() {
                tasks::MOST_OPEN.. => refuse(
                    format!("{agent} has {} open tasks, the most that a list shows", tasks::MOST_OPEN),
                    "finish some with `atwz task done ID`",
                ),
                _ => refuse(format!("{task:?} would not read as a task"), hint),
            });
        };
        Ok((Action::new(&agent, Kind::Task, format!("add: {task}")), added))
    })?;
    Ok(saved.value)
}

/// Ticks a task of the acting agent, and logs it as finished along with the files it changed.
pub fn finish(zone: &Zone, word: &str, files: &[String]) -> Result<AgentTask> {
    let agent = zone.writer()?;
    let saved = zone.write(&scope(&agent), |tree| {
        let listed = tasks_of_line(&Work::open(tree)?, &agent)?;
        let task = pick(listed, word, "task", |task| (&task.id, &task.text))?.ok_or_else(|| {
            refuse(format!("{agent} has no open task like {word:?}"), "see them with `atwz task list`")
        })?;
        let mut line =
            format!("- {} | {} | {}", zone.now().date_naive(), text::abbreviate(&task.id), task.text);
        if !files.is_empty() {
            line += &format!(" | files: {}", zone.redacted_line(&files.join(", ")));
        }
        tree.edit(&task.path, |bytes| tasks::tick(bytes, &task))?;
        tree.edit(&completed_file(&agent), |bytes| tasks::append(bytes, [line]))?;
        Ok((Action::new(&agent, Kind::Task, format!("done: {}", task.text)), task))
    })?;
    Ok(saved.value)
}

/// The file in which an agent logs finished work.
pub fn completed_file(agent: &Agent) -> ZonePath {
    agent.file(if matches!(agent, Agent::Member(..)) { tasks::COMPLETED } else { tasks::COMPLETED_JOBS })
}

fn scope(agent: &Agent) -> Scope {
    Scope::Paths(vec![agent.file(tasks::TODO), agent.file(tasks::ACTIVE), completed_file(agent)])
}

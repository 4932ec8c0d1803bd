//! What the readers of Codex, Gemini CLI and OpenCode share in making steps.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::format::Time;
use crate::format::journal::{Outcome, Verb};
use crate::recorder::client::json::BoundedValue;
use crate::recorder::client::{Activity, Excerpt, Position, Step, subagent_work};

/// How many levels of subagents are followed. It also ends the reading of one that names itself.
pub const DEEPEST_SUBAGENT: usize = 4;
const LONGEST_PLAN: u64 = 1 << 20;

/// A step for each activity of the record `id`. A record that grows may only add to its list.
pub fn numbered(id: &str, at: Option<Time>, activities: impl IntoIterator<Item = Activity>) -> Vec<Step> {
    let step = |(index, activity)| Step::new(format!("{id} {index}"), at, activity);
    activities.into_iter().enumerate().map(step).collect()
}

/// The id that [`numbered`] gives a record's first step.
pub fn first_step(id: &str) -> String {
    format!("{id} 0")
}

/// What a session keeps of all the excerpts that `read` gives of a subagent's transcript.
///
/// One that cannot be read does not keep the session itself from being recorded.
pub fn work_of_subagent<E>(read: impl Fn(Position) -> Result<Excerpt, E>) -> Vec<Step> {
    let mut from = Some(Position::default());
    let excerpts = std::iter::from_fn(|| {
        let excerpt = read(from?).ok()?;
        from = excerpt.more.then_some(excerpt.next);
        Some(excerpt.steps)
    });
    subagent_work(excerpts.flatten())
}

/// What lies between the first `start` and the last `end` after it.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.rsplit_once(end)?.0.trim())
}

/// JSON from a client or one of its tools, with its long lists cut short. It is null if it is malformed.
pub fn parsed(json: &str) -> Value {
    serde_json::from_str::<BoundedValue>(json).unwrap_or_default().0
}

pub fn result(id: &str, outcome: Outcome) -> Activity {
    Activity::Result { call: id.into(), outcome }
}

pub fn refused(id: &str) -> Activity {
    Activity::Refused { call: id.into() }
}

pub fn report(subagent: &str, text: &str) -> Activity {
    let name = if subagent.is_empty() { "subagent" } else { subagent };
    Activity::line(Verb::Report(name.into()), text)
}

/// An approved plan that the client keeps in a Markdown file. If that is gone, its name is all there is.
pub fn plan_in(file: &Path) -> Activity {
    let is_plan = file.extension().is_some_and(|extension| extension == "md")
        && file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() <= LONGEST_PLAN);
    let text = if is_plan { fs::read_to_string(file).ok() } else { None };
    Activity::line(Verb::Plan, text.unwrap_or_else(|| format!("The plan in {}", file.display())))
}

//! What an agent is told before its first edit of a file: others' decisions about it, and who else is at it.

use anyhow::Result;
use chrono::TimeDelta;

use super::Hook;
use crate::brief::decision_line;
use crate::format::{ZONE_DIR, text, time};
use crate::recorder::session::Session;
use crate::zone::workstation::decisions;
use crate::{os, recorder};

const JUST_NOW: TimeDelta = TimeDelta::minutes(30);

/// The time of an edit is kept this fresh.
const GRAIN: TimeDelta = TimeDelta::minutes(1);

const LONGEST_LINE: usize = 400;

impl Hook<'_> {
    /// Notes an edit. If it is the session's first of that file, returns a line or two that it should know.
    pub fn forewarn(&self, session: &Session, path: &str) -> Result<Option<String>> {
        let Some(path) = self.in_project(path).filter(|_| recorder::follows(self.location, session)) else {
            return Ok(None);
        };
        let mut is_first = false;
        if session.last_edit(&path).is_none_or(|at| (self.now - at).abs() >= GRAIN) {
            self.sessions.update(&session.key, |session| is_first = session.note_edit(&path, self.now))?;
        }
        if !is_first {
            return Ok(None);
        }
        let (tree, own) = (self.zone()?.snapshot()?, session.agent());
        let everyone = tree.workstations()?;
        let decided = decisions::about(
            &tree,
            everyone.iter().filter(|other| Some(*other) != own.as_ref()),
            &[&path],
            None,
        )?;
        let more = if decided.len() > 1 { format!(" (more: `atwz why {path}`)") } else { String::new() };
        let decided = decided.first().map(|(other, it)| {
            format!(
                "atwz: about {path}, {other} decided: {}{more}",
                text::cut(&decision_line(it), LONGEST_LINE)
            )
        });
        let editor = |other: &Session| {
            let at = other.last_edit(&path).filter(|at| self.now - *at < JUST_NOW && other.is_running())?;
            Some(format!(
                "{} ({} ago)",
                other.active_agent().filter(|agent| Some(agent) != own.as_ref())?,
                time::age(at, self.now)
            ))
        };
        let editors: Vec<String> = self.sessions.all().iter().filter_map(editor).collect();
        let editors = (!editors.is_empty()).then(|| {
            format!("atwz: {path} was just edited by {}, still running.", text::some_of(&editors, 3))
        });
        let lines: Vec<String> =
            decided.into_iter().chain(editors).map(|line| text::untagged(&text::one_line(&line))).collect();
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    /// A file of the code, from the top of its worktree.
    fn in_project(&self, path: &str) -> Option<String> {
        let file = self.real_path(path);
        let inside = [self.location.worktree(), self.location.project_root()]
            .into_iter()
            .find_map(|top| file.strip_prefix(top).ok())?;
        Some(os::with_slashes(inside)).filter(|path| !path.starts_with(ZONE_DIR))
    }
}

//! Takes a session off the record when its user says so, by a variable or in a prompt.

use anyhow::Result;

use super::Hook;
use crate::caller::variable;
use crate::recorder::client::{Answer, EventKind};
use crate::recorder::{self, OFF_THE_RECORD, Trigger};

const VARIABLE: &str = "ATWZ_RECORD";

/// Any other value keeps a session off the record, so that a mistyped one leaks nothing.
const ON: [&str; 4] = ["1", "on", "true", "yes"];

impl Hook<'_> {
    /// A terminal hands its variables on to whatever it starts, so the user is always told what came of this one.
    pub fn heed_record_variable(&self) -> Result<()> {
        let Some(value) = variable(VARIABLE).filter(|value| !ON.contains(&value.to_lowercase().as_str()))
        else {
            return Ok(());
        };
        let (session, client) = (self.event.session, self.client.title());
        let remark = if recorder::is_off(self.location, session) {
            return Ok(());
        } else if !self.event.in_daemon {
            recorder::keep_off(self.location, session)?;
            format!("atwz: this session is off the record, because {VARIABLE}={value} is set.")
        } else if matches!(self.event.kind, EventKind::Started(_)) {
            format!(
                "atwz: this session IS recorded. {VARIABLE}={value} is set in the daemon of {client}, which all \
                 its sessions share. Type `atwz off` to take this one off the record."
            )
        } else {
            return Ok(());
        };
        self.remarks.borrow_mut().push(remark);
        Ok(())
    }

    /// The answer to a prompt that asks to go off the record.
    pub fn heed_off_prompt(&self) -> Result<Option<Answer>> {
        if self.event.kind != EventKind::Prompted
            || !self.event.prompt.is_some_and(recorder::is_off_asked_for)
        {
            return Ok(None);
        }
        // The last turn may have been interrupted, or have reached the transcript late. The recorder stops at the prompt.
        if let Some(session) = self.sessions.get(self.event.session) {
            self.log_failure(self.record(session, Trigger::Meanwhile).map(drop));
        }
        recorder::keep_off(self.location, self.event.session)?;
        self.remarks.borrow_mut().push(format!("atwz: {OFF_THE_RECORD}"));
        Ok(Some(Answer::Context(format!("atwz: {OFF_THE_RECORD} That is done: run no command for it."))))
    }
}

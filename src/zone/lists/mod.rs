//! An agent's own lists, and its team's rules.

pub mod promises;
pub mod rules;
pub mod tasks;

use anyhow::Result;

pub use self::promises::{absorb_promises, open_promises};
pub use self::rules::rules_for;
pub use self::tasks::open_tasks;

use super::{Scope, Zone};
use crate::error::refuse;
use crate::model::id::{self, Fit};
use crate::model::lists::notes;
use crate::model::{Action, Kind, ZonePath, text};
use crate::store::Snapshot;

/// Files a note under a topic of the acting agent's `notes.md`, and returns that file.
pub fn note(zone: &Zone, topic: &str, note: &str) -> Result<ZonePath> {
    let agent = zone.acting_agent()?;
    let topic = required(topic, "the topic", "name it, as in --topic Testing")?;
    let summary = required(
        &zone.store().redact_text(note),
        "the note",
        "give it as an argument, as in `atwz note \"Tests need Redis\"`",
    )?;
    let path = agent.file(notes::FILE);
    zone.write(&Scope::Paths(vec![path.clone()]), |tree| {
        tree.edit(&path, |bytes| notes::add(bytes, &topic, note))?;
        Ok((Action::new(&agent, Kind::Note, summary), ()))
    })?;
    Ok(path)
}

impl Snapshot<'_> {
    /// Replaces a file with what `change` makes of its bytes. A missing file counts as empty.
    pub fn edit(&mut self, path: &ZonePath, change: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<()> {
        let old = self.read(path)?.unwrap_or_default();
        let new = change(&old);
        if new != old {
            self.put(path, new)?;
        }
        Ok(())
    }
}

/// The text on one line, unless it is blank.
pub(super) fn required(text: &str, what: &str, hint: &str) -> Result<String> {
    let line = text::one_line(text);
    if line.is_empty() { Err(refuse(format!("{what} is empty"), hint)) } else { Ok(line) }
}

/// The refusal to append text that would close a comment, and so be hidden in it.
fn swallowed(path: &ZonePath) -> anyhow::Error {
    refuse(format!("{path} has a `<!--` that is never closed"), "close it with `-->`, then try again")
}

/// The item that `word` names: by its whole text, else by a prefix of its id or a part of its text.
fn pick<T>(items: Vec<T>, word: &str, noun: &str, describe: fn(&T) -> (&str, &str)) -> Result<Option<T>> {
    let word = text::fold(&required(word, &format!("the {noun}"), "give its id, or some of its words")?);
    let fit = |item: &T| {
        let (id, text) = describe(item);
        match text::fold(&text::one_line(text)) {
            text if text == word => Some(Fit::Whole),
            text => id::fit(id, &word).or(text.contains(&word).then_some(Fit::Part)),
        }
    };
    let label = |item: &T| {
        let (id, text) = describe(item);
        format!("{} ({})", text::abbreviate(id), text::cut(text, 40))
    };
    id::pick(items, (noun, &word), fit, label)
}

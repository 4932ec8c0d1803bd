//! The lists that an agent keeps in its workstation: tasks, promises and notes.

pub mod notes;
pub mod promises;
pub mod tasks;

use super::text;

/// An item's text as its id sees it: the same however an editor spaces, cases or composes it.
fn wording(item: &str) -> String {
    text::fold(&text::one_line(item))
}

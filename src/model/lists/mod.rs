//! The lists that an agent keeps in its workstation: tasks, promises and notes.

pub mod notes;
pub mod promises;
pub mod tasks;

//! What a clone keeps beside its stores, and the work that it does in the background.

pub mod hook_errors;
pub mod jobs;
pub mod local_copies;

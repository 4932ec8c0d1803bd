//! Walks over the history of the branch.

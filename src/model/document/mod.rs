//! Documents between agents.

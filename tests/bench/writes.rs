//! The write path.

pub fn rows(_bench: &crate::measure::Bench) {}

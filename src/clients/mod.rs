//! One folder for each agent client. It translates, and decides nothing.

pub mod claude;

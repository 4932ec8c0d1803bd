//! Several machines on one zone, with the real binary, real git and real transports.

mod background;
mod clones;
mod code;
mod code_keeping;
mod code_travel;
mod convergence;
mod dead_laptop;
mod forgetting;
mod machines;
mod merging;
mod rewriting;
mod safety;
mod sealing;
mod server;
mod sharing;
mod transports;
mod undo;
mod upgrading;
pub mod workers;

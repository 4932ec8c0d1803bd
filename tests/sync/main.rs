//! Several machines on one zone, with the real binary, real git and real transports.

#[path = "../sandbox/mod.rs"]
mod sandbox;

mod clones;
mod convergence;
mod forgetting;
mod machines;
mod merging;
mod rewriting;
mod safety;
mod server;
mod transports;

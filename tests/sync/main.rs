//! Several machines on one zone, with the real binary, real git and real transports.

#[path = "../sandbox/mod.rs"]
mod sandbox;

#[allow(dead_code, reason = "these tests use only a part of the client")]
#[path = "../hooks/client.rs"]
mod client;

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
mod workers;

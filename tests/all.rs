//! The tests of the real binary, with real git, in one program. `tests/faults/` has a harness of its own.

mod audit;
mod basics;
mod clients;
mod compatibility;
mod hooks;
mod install;
mod limits;
mod mcp;
mod recall;
mod recorder;
mod report;
mod sandbox;
mod secrets;
mod store;
mod sync;
mod teams;

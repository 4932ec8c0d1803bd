//! Kills and failing system calls at every step of a write, injected from outside with strace.
//!
//! `cargo test` runs a sample. `cargo test --release --test faults -- --ignored` runs everything.

#![cfg(target_os = "linux")]

#[path = "../sandbox/mod.rs"]
mod sandbox;

mod injection;
mod order;
mod scenario;
mod strace;
mod stress;

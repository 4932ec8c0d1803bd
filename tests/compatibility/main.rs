//! What every release owes to earlier ones: their stored zones open, and their JSON keeps its fields.

#[path = "../sandbox/mod.rs"]
mod sandbox;

#[allow(dead_code, reason = "these tests use only a part of the client")]
#[path = "../hooks/client.rs"]
mod client;

mod formats;
mod json;
mod library;

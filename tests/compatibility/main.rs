//! What every release owes to earlier ones: their stored zones open, and their JSON keeps its fields.

#[path = "../sandbox/mod.rs"]
mod sandbox;

mod formats;
mod json;
mod library;

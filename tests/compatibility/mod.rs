//! What every release owes to earlier ones: their stored zones open, and their JSON keeps its fields.

mod formats;
mod json;
mod library;

//! What a user can ask for. An op takes a [`Caller`] and a typed request, and gives a result that
//! can be serialised. It parses no arguments and prints nothing, so every door can call it.

pub mod archetype;
pub mod background;
pub mod binding;
pub mod brief;
pub mod caller;
pub mod code;
pub mod demo;
pub mod diff;
pub mod doctor;
pub mod forget;
pub mod hook;
pub mod install;
pub mod lists;
pub mod log;
pub mod mail;
pub mod pack;
pub mod reactivate;
pub mod report;
pub mod search;
pub mod sessions;
pub mod setup;
pub mod share;
pub mod show;
pub mod staff;
pub mod status;
pub mod target;
pub mod team;
pub mod travel;
mod upkeep;
pub mod when;
pub mod why;
pub mod work;

pub use self::caller::Caller;

//! One folder for each agent client. It translates, and decides nothing.

pub mod claude;
pub mod install;
pub mod plugin;

use crate::session::Clients;

pub const ALL: Clients = Clients(&[&claude::Claude]);

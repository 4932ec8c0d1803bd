//! One folder for each agent client. It translates, and decides nothing.

pub mod claude;

use crate::session::Clients;

pub const ALL: Clients = Clients(&[&claude::Claude]);

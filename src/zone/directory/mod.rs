//! Who is who: the agents, their teams' rosters, and the names and addresses that reach them.

mod address;
pub mod departed;
mod names;
pub mod roster;
mod teams;

pub use self::address::{AddressBook, Party};
pub use self::names::Directory;
pub use self::roster::Roster;
pub use self::teams::{lead_or_user, team_meant};

//! Who is who: the agents, their teams' rosters, and the names and addresses that reach them.

mod address;
pub mod departed;
pub mod lineup;
mod names;
mod teams;

pub use self::address::{AddressBook, Party};
pub use self::lineup::Lineup;
pub use self::names::Directory;
pub use self::teams::{lead_or_user, team_meant};

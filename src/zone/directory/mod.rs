//! Who is who: the agents, their teams' rosters, and the names and addresses that reach them.

mod address;

mod names;
pub mod roster;

pub use self::address::{AddressBook, Party};
pub use self::names::Directory;
pub use self::roster::Roster;

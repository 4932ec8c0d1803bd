//! Who is who: the agents, their teams' rosters, and the names and addresses that reach them.

mod address;
pub(super) mod lineup;
mod names;

pub use self::address::{AddressBook, Party};
pub use self::names::Directory;

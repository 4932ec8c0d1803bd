//! Who works here: onboarding, rosters, renames and departures.
//!
//! There is a file for each command. Rosters are read and written through
//! [`crate::zone::directory::Roster`], which also resolves the names that people type.

mod add;
mod confirm;
pub mod enrolment;
mod member_table;
mod members;
mod names;
mod onboard;
pub mod recipes;
mod remove;
mod rename;
mod reused_names;
mod role;
pub mod text;

pub use self::add::add;
pub use self::confirm::{TeamStart, begin_reactivation, confirm};
pub use self::member_table::align_member_table;
pub use self::members::{ListedTeam, MemberChanges, bench, list, names, set};
pub use self::onboard::onboard;
pub use self::remove::{OpenWorkPolicy, disband, is_disbanded, remove, revive};
pub use self::rename::{promote, rename, rename_in};
pub use self::role::{member, role, role_as};

//! Who works here: onboarding, rosters, promotions and departures.

pub mod changes;
mod hire;
mod members_table;
pub mod moves;
mod names;
mod namesakes;
mod profile;
mod recipe_log;
pub mod recipes;
pub mod removal;
mod revival;

pub use self::changes::{bench, wake};
pub use self::hire::{Hire, add, create, enrol, onboard};
pub use self::members_table::align_member_table;
pub use self::namesakes::{make_way, note_departed};
pub use self::profile::{member, role, role_as};
pub use self::removal::is_disbanded;
pub use self::revival::{Evidence, Occasion, begin_reactivation, confirm, take_word};

use super::directory::lineup;
pub use super::directory::lineup::{Lineup, Member, update};
pub use super::directory::{AddressBook, Party, lead_or_user, team_meant};

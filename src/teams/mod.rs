//! Who works here: onboarding, rosters, promotions and departures.

pub mod changes;
pub mod enrolment;
mod hire;
pub mod lists;
pub mod members;
mod members_table;
pub mod moves;
mod names;
mod namesakes;
mod profile;
mod recipe_log;
pub mod recipes;
pub mod removal;
pub mod requests;
mod revival;
pub mod text;
pub mod work;

pub use self::changes::{bench, wake};
pub use self::hire::{Hire, add, create, enrol, onboard};
pub use self::members_table::align_member_table;
pub use self::namesakes::make_way;
pub use self::profile::{member, role, role_as};
pub use self::removal::is_disbanded;
pub use self::revival::{Confirmation, TeamRun, begin_reactivation, confirm, take_word};

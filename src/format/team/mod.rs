//! The files that describe teams: the roster, the member table, the rules ledger and recipes.

pub mod ledger;
pub mod member_table;
pub mod readme;
pub mod recipe;
pub mod roster;

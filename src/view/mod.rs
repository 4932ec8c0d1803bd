//! How results read as text, the same in a terminal and in a model's tool.

pub mod inbox;
pub mod layout;
pub mod ledger;
mod page;
pub mod receipts;
pub mod search;
pub mod show;
pub mod told;
pub mod who;
mod origin;
mod review;
pub mod why;

pub use self::page::{Page, Screen, Style, fit};

//! How results read as text, the same in a terminal and in a model's tool.

pub mod inbox;
pub mod layout;
pub mod ledger;
mod origin;
mod page;
pub mod receipts;
mod review;
pub mod search;
pub mod show;
pub mod told;
pub mod who;
pub mod why;

pub use self::page::{Page, Screen, Style, fit};

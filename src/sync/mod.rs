//! Sharing between machines: what to fetch, merge and push; forgetting.

mod exchange;
mod lineage;
mod outgoing;

pub mod requests;

pub use self::exchange::{Exchange, SyncReport};
pub use self::outgoing::{Preview, Unpushed, note_if_all_sent, only_here, unpushed};

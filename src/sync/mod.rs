//! Sharing between machines: what to fetch, merge and push.

mod exchange;

mod outgoing;

pub mod requests;

pub use self::exchange::{Exchange, SyncReport};
pub use self::outgoing::{Preview, Unpushed, note_if_all_sent, only_here, unpushed};

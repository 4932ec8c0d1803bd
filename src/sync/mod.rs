//! Sharing the zone between machines: what to fetch, merge and push.

mod adopt;
mod background;
mod choice;
mod exchange;
mod graph;
mod lineage;
mod merge;
mod outgoing;

pub use self::adopt::adopt_from_clone;
pub use self::background::{background_failure, set_automatic, start_in_background};
pub use self::choice::{remote_to_pull, remote_to_push};
pub use self::exchange::{Exchange, Outcome};
pub use self::outgoing::{Preview, Unpushed, unpushed};

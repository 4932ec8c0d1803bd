//! Sharing between machines: what to fetch, merge and push; forgetting.

mod adopt;
pub mod background;
mod choice;
mod exchange;
pub mod forget;
mod lineage;
mod local_copies;
mod merge;
mod outgoing;
pub mod sealed;
pub mod share;
pub mod upgrade;
mod worktrees;

pub use self::adopt::adopt_from_clone;
pub use self::choice::{remembered, remote_to_pull, remote_to_push};
pub use self::exchange::{Exchange, Outcome};
pub use self::outgoing::{Preview, Unpushed, note_if_all_sent, only_here, unpushed};
pub use self::worktrees::record_worktrees;

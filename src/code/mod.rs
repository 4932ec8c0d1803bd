//! Snapshots of the code that was never pushed: every worktree, every other branch, and the stash.
//!
//! | File | Job |
//! |---|---|
//! | `capture.rs` | Reading one worktree. |
//! | `take.rs` | A round: what has changed since the last snapshots, and taking the new ones. |
//! | `keep.rs` | Which earlier snapshots stay, for how long, and in how many bytes. |
//! | `transfer.rs`, `ledger.rs` | Sealed travel, and what a remote is known to have. |
//! | `status.rs` | What `status` may claim. |
//! | `plain.rs` | The snapshots of release 0.2, which were not sealed. |
//! | `view.rs` | Comparing snapshots with this clone: what is here, and which one is wanted. |
//! | `restore.rs` | Putting one back. |
//! | `remove.rs` | Dropping snapshots, and taking a text out of them. |

mod capture;
pub mod drop;
mod keep;
mod ledger;
pub mod plain;
pub mod remove;
pub mod requests;
mod restore;
pub mod restore_request;
mod setting;
pub mod show;
pub mod status;
pub mod take;
pub mod text;
pub mod transfer;
mod view;

pub use self::keep::repair;
pub use self::setting::{is_on, remote, turn_off, turn_on};
pub use self::status::{CodeStatus, status};
pub use self::take::take;
pub use self::view::{Checkout, SnapshotView};

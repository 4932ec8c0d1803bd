//! Sealing: how what is private reaches a remote that others can read.
//!
//! A person has one key for a project. The remote holds it wrapped by a passphrase, and each of their
//! clones keeps it unwrapped. Its public half is never published, so only they can add to what it seals.
//! All cryptography is that of the `age` crate.
//!
//! | File | Job |
//! |---|---|
//! | `key.rs` | The key, and the clone's copy of it. |
//! | `vault.rs` | The sealed refs of one remote: listing, reading and replacing them. |
//! | `unlock.rs` | Getting the key for a remote, and changing it. |
//! | `ledger.rs` | What this clone knows a remote to have of the record. |
//! | `record.rs` | Taking the record in from a remote, and sending it there. |
//! | `clean.rs` | Taking what was forgotten out of the record. |

pub mod clean;
mod key;
mod ledger;
mod record;
mod unlock;
mod vault;

pub use self::clean::{RecordLoss, clean, finish_in_record};
pub use self::key::Key;
pub use self::ledger::{Unsent, forget_ledgers, unsent};
pub use self::record::{Direction, RecordTransfer, exchange_record, reset};
pub use self::unlock::{Locked, Passphrases, change_passphrase};
pub use self::vault::{Overtaken, SealedRef, Vault};

//! Durable, auditable memory for coding agents and their teams, kept on a git branch.
//!
//! This library offers the main job: give an agent a workstation, save its checkpoints and
//! decisions, and brief its successor. Everything else is in the `atwz` program, whose every
//! command prints JSON when asked.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let project = folder.path();
//! let zone = atwz::Zone::init(project)?;
//! zone.onboard("billing", "Sends the invoices")?;
//! zone.checkpoint("billing", "## Current Objective\nMake refunds idempotent.")?;
//! zone.decide("billing", "Key refunds by order id", "Retries reuse it")?;
//!
//! // The folder is only a working copy. The branch has everything.
//! std::fs::remove_dir_all(project.join("_agent_team_work_zone"))?;
//!
//! let brief = atwz::Zone::open(project)?.brief("billing")?;
//! assert!(brief.contains("Make refunds idempotent."));
//! assert!(brief.contains("Key refunds by order id"));
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod api;
mod audit;
mod brief;
mod caller;
mod cli;
mod clients;
mod code;
mod demo;
mod doctor;
mod documents;
mod error;
mod forget;
mod format;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod hooks;
mod mcp;
mod merge;
mod os;
mod page;
mod reactivate;
mod recall;
mod record;
mod recorder;
mod recovery;
mod report;
mod sealed;
mod setup;
mod share;
mod state;
mod status;
mod store;
mod sync;
mod teams;
mod undo;
mod work;
mod worker;
mod zone;

pub use crate::api::{Error, Receipt, Zone};
#[doc(hidden)]
pub use crate::cli::main;
pub use crate::error::ErrorKind;

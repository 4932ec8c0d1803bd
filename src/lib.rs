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
mod cli;
mod clients;
mod code;
mod doctor;
mod error;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod mcp;
mod model;
mod ops;
mod os;
mod record;
mod report;
mod session;
mod store;
mod sync;
mod view;
mod work;
mod workdir;
mod zone;

pub use api::{Error, Receipt, Zone};
#[doc(hidden)]
pub use cli::main;
pub use error::ErrorKind;

//! What every client's installer is made of.
//!
//! Installing and removing both first compute a [`Plan`] from the files as they are, so bad input
//! changes nothing, and a run that was killed is finished by the next one.

mod block;
pub mod hooks;
mod json;
mod plan;
mod program;
mod project;
mod settings;

pub use self::block::Block;
pub use self::json::Settings;
pub use self::plan::{Change, Plan};
pub use self::program::OnPath;
pub use self::project::Project;
pub use self::settings::SettingsFile;

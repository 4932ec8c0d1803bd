//! What every client's installer is made of.
//!
//! Installing and removing both first compute a [`Plan`] from the files as they are, so bad input
//! changes nothing, and a run that was killed is finished by the next one.

mod block;
mod hidden;
pub mod hooks;
mod json;
mod plan;
mod program;
mod project;
mod settings;

use anyhow::Result;

pub use self::block::MarkedBlock;
pub use self::json::read_leniently;
pub use self::plan::{FileChange, Plan};
pub use self::program::OnPath;
pub use self::project::Project;
pub use self::settings::SettingsFile;
use crate::recorder::client::Client;

pub trait Installer: Client {
    /// The versions that the tests run: one of each major version, the oldest first. Its program has the
    /// client's name.
    fn tested_versions(&self) -> &'static [&'static str];

    fn install(&self, project: &Project, options: Options) -> Result<Plan>;

    /// Only what a session needs to be recorded and briefed.
    fn hook_up(&self, project: &Project) -> Result<Plan> {
        self.install(project, Options::default())
    }

    /// With `local_only`, an installation for everyone stays.
    fn uninstall(&self, project: &Project, local_only: bool) -> Result<Plan>;

    fn survey(&self, project: &Project) -> Result<InstallState>;
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// For this clone only: git never sees the files.
    pub local: bool,
    /// Only recording, the brief and recall, and nothing for teams. It is for this clone only, too.
    pub solo: bool,
    /// Whether to retire the hooks, skills and instructions of the original Agent Team Work Zone.
    pub switch: bool,
}

#[derive(Default)]
pub struct InstallState {
    /// Whether our hooks are registered.
    pub installed: bool,
    pub local: bool,
    pub solo: bool,
    /// The setting that turns every hook off.
    pub disabled: Option<String>,
    /// What else may keep them from doing their job, each with its remedy.
    pub caveats: Vec<(String, String)>,
}

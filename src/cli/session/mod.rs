//! Commands: session.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {}
    }
}

pub fn bound_agent(_: &Context, _: &crate::store::Location) -> Option<String> {
    None
}

pub fn bind(_: &Context, _: &crate::zone::Zone, _: &crate::model::Agent) {}

pub fn hook() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}

//! Commands: staff.

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {}
    }
}

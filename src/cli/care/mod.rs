//! Looking after the store.

mod doctor;
mod pack;

use anyhow::Result;

pub use self::pack::pack_if_due;
use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Doctor(doctor::Args),
    #[command(hide = true)]
    Pack(pack::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Doctor(args) => doctor::run(args, context),
            Self::Pack(args) => pack::run(args, context),
        }
    }
}

//! Looking after the store.

mod pack;

use anyhow::Result;

pub use self::pack::pack_if_due;
use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(hide = true)]
    Pack(pack::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Pack(args) => pack::run(args, context),
        }
    }
}

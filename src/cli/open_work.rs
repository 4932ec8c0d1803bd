//! The flags that say what becomes of the open work of whoever leaves a team.

use crate::teams::OpenWorkPolicy;

#[derive(clap::Args)]
pub struct OpenWorkArgs {
    /// Pass the open work to this agent
    #[arg(long, value_name = "AGENT")]
    reassign: Option<String>,
    /// Withdraw open documents, void promises and drop tasks
    #[arg(long, conflicts_with = "reassign")]
    drop: bool,
}

impl OpenWorkArgs {
    pub fn policy(&self) -> Option<OpenWorkPolicy<'_>> {
        self.reassign.as_deref().map(OpenWorkPolicy::Reassign).or(self.drop.then_some(OpenWorkPolicy::Drop))
    }
}

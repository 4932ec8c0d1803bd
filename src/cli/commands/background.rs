use anyhow::{Context as _, Result};

use crate::cli::Context;
use crate::state::Job;
use crate::store::Location;
use crate::worker;

/// Do a job that is due; atwz starts this by itself
#[derive(clap::Args)]
#[command(after_help = "Example: atwz background sending")]
pub struct Args {
    /// The job
    #[arg(value_parser = Job::ALL.map(Job::name))]
    job: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let location = Location::find(context.dir()).context("there is no repository here")?;
    Job::ALL.into_iter().filter(|job| job.name() == args.job).try_for_each(|job| worker::run(&location, job))
}

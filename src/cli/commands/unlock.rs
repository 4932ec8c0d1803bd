use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::format::text;
use crate::sealed::Passphrases;
use crate::sync::requests::{self, Unlocking};

/// Open your sealed sessions here, or change their passphrase
///
/// It asks for the passphrase, or reads ATWZ_PASSPHRASE, and keeps the key in this clone. With --change
/// and --reset, ATWZ_PASSPHRASE is the new one.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz unlock")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before, else origin)
    remote: Option<String>,
    /// Choose another passphrase for the same key; your other clones need do nothing
    #[arg(long)]
    change: bool,
    /// Seal all that this clone has under a new key, if the passphrase is lost or has got out
    #[arg(long, conflicts_with = "change")]
    reset: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let how = match args {
        Args { change: true, .. } => Unlocking::Change,
        Args { reset: true, .. } => Unlocking::Reset,
        _ => Unlocking::Open,
    };
    let passphrases = Passphrases { is_sought: true, ..exchange::passphrases() };
    let unlocked =
        requests::unlock(context, args.remote.as_deref(), how, exchange::transfer_options(), &passphrases)?;
    let (remote, received) = (&unlocked.remote, text::count(unlocked.record.received, "session"));
    context.print(&unlocked, |page| {
        page.line(match how {
            Unlocking::Open => format!("Your record on {remote} is open in this clone; {received} came in"),
            Unlocking::Change => format!("Your record on {remote} has the new passphrase"),
            Unlocking::Reset => {
                format!("Your record on {remote} has a new key; run `atwz unlock` in your other clones")
            }
        })
    })
}

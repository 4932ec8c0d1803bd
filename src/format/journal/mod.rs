//! Journals: dated entries of one-line steps, and the files that say whose they are.

mod card;
pub mod chore;
pub mod digest;
mod edit;
mod entry;
mod forgotten;
mod line;
mod mark;
mod owner;
mod title;
mod turn;
mod unknown;

pub use self::card::{Card, Ending, Fork, Sharing};
pub use self::edit::{MOST_ADDITIONS, fingerprint};
pub use self::entry::{Entry, LAST_WORDS, UNDELIVERED, entries, heading, page_of};
pub use self::forgotten::Forgotten;
pub use self::line::{Line, Outcome, TaskState, Verb};
pub use self::mark::{Cursor, Mark, OWN_LINE};
pub use self::owner::Owner;
pub use self::title::{Substance, is_relaunch, is_upkeep, plan_title, title};
pub use self::turn::{Turn, turns};
pub use self::unknown::UnknownRecords;

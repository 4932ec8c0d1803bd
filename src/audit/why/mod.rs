//! From code to what lies behind it: for a file, a line, a commit or a range of commits.

mod causes;
mod credit;
mod file;
mod line;
mod origin;
mod origin_text;
pub mod request;
mod review;
mod review_text;
pub mod text;

pub use self::causes::{Cause, Link};
pub use self::credit::{Confidence, Evidence};
pub use self::file::Why;
pub use self::line::TracedLine;
pub use self::origin::Origin;
pub use self::review::{Check, CodeCommit, Review};

//! From code to what lies behind it: for a file, a line, a commit or a range of commits.

pub mod causes;
pub mod credit;
pub mod file;
pub mod line;
pub mod markdown;
pub mod origin;
pub mod request;
pub mod review;
pub mod text;
pub mod wording;

pub use self::causes::{Cause, Link};
pub use self::credit::{CodeEvidence, Confidence};
pub use self::file::TracedFile;
pub use self::line::TracedLine;
pub use self::origin::CodeOrigin;
pub use self::review::{CheckRun, CodeCommit, Review};

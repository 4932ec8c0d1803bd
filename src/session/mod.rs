//! What is the same for every agent client: who is acting, liveness, the recorder, the gate and the guards.

mod call;
mod client;
pub mod comeback;
mod cursor;
mod enrolment;
pub mod errors;
pub mod hook;
mod process;
mod recorder;
pub mod recovery;
pub mod shell;
mod state;
mod step;
mod transcript;

pub use self::call::{Call, Spawn};
pub use self::client::{Client, Clients};
pub use self::process::Process;
pub use self::shell::Purpose;
pub use self::state::{Session, Sessions};
pub use self::step::{Outcome, Step, Verb};
pub use self::transcript::{Excerpt, Transcripts};

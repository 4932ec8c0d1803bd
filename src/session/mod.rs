//! What is the same for every agent client: who is acting, liveness, the recorder, the gate and the guards.

mod answer;
mod call;
mod client;
pub mod comeback;
mod cursor;
mod enrolment;
pub mod errors;
mod event;
pub mod files;
mod gate;
pub mod hook;
mod process;
mod recorder;
pub mod recovery;
pub mod shell;
mod state;
mod step;
mod teams;
mod transcript;

pub use self::answer::Answer;
pub use self::call::{Call, Spawn};
pub use self::client::{Client, Clients, Env, Limit, Payload, Reply, Shell};
pub use self::event::{Effect, Event, Moment, Post, Start, Voice};
pub use self::process::Process;
pub use self::shell::Purpose;
pub use self::state::{Session, Sessions};
pub use self::step::{Outcome, Step, Verb};
pub use self::teams::{Beginning, Crew, Mate, Teams};
pub use self::transcript::{Excerpt, Transcripts};

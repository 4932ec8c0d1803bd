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
pub mod jsonl;
mod process;
pub mod recorder;
pub mod recovery;
pub mod shell;
mod state;
mod step;
mod summons;
mod teams;
mod transcript;

pub use self::answer::Answer;
pub use self::call::{Call, Spawn};
pub use self::client::{Client, Clients, Limit, Payload, Reply, Shell};
pub use self::event::{Effect, Event, Moment, Post, Start, Voice};
pub use self::process::Process;
pub use self::state::{Life, Session, Sessions};
pub use self::step::{Deed, Step};
pub use self::summons::Summons;
pub use self::teams::{Beginning, Crew, Mate, Teams};
pub use self::transcript::{Env, Excerpt, Position, Transcript, Transcripts};

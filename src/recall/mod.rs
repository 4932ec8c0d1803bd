//! Answering a question from the past, and speaking up when the past bears on the present.
//!
//! Journals, checkpoints, decisions and documents are cut into *passages* of a few sentences, and each
//! passage into *terms*, which are the stems of its words. An index finds the passages that share the
//! rarest terms of a question, and the best of those are quoted with their neighbours. No model is involved.

mod branch;
mod caveats;
mod conversation;
mod excerpt;
mod failure;
mod index;
mod passage;
mod question;
mod rank;
pub mod request;
mod terms;
pub mod text;
pub mod unasked;

pub use self::index::update::update_some;
pub use self::index::{RecallIndex, is_indexed};

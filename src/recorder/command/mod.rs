//! The little that a journal keeps of what a shell command printed and did. The rest is dropped here.

pub mod commit;
pub mod error;

//! The story that `atwz demo` plays, and the folder that it is played in.

pub mod stage;
pub mod story;

//! The main job, through the real binary: checkpoint, lose everything, come back.

mod adoption;
mod bad_input;
mod brief;
mod checkpoint;
mod comeback;
mod layout;
mod other_programs;
mod story;
mod working_copy;

const API: &str = "shop_team/teammates/shop-api";

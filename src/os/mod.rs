//! What differs between operating systems. Each platform's file offers the same functions.

pub mod disk;
pub mod lock;
pub mod machine;
#[cfg_attr(unix, path = "unix.rs")]
mod platform;
pub mod process;

pub use self::platform::{
    Rename, change_stamp, has_writer, host_name, is_executable, lacks_hard_links, make_private,
    open_unfollowed, path_from_bytes, rename, same_file, share, terminal_width,
};

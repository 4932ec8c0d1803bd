//! What differs between operating systems. Each platform's file offers the same functions.

pub mod disk;
pub mod lock;
pub mod machine;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod process;

pub use self::platform::{
    Rename, change_stamp, close_to_others, create_private_dir, handle_of, has_writer, host_name,
    is_executable, is_open_to_others, is_owners_alone, lacks_hard_links, make_link, make_private,
    open_unfollowed, path_from_bytes, prepare, rename, same_file, share, terminal_width, user_unless_owner,
};

/// A path with its links followed, as git and the agent clients spell it: on Windows, without `\\?\`.
pub fn real_path(path: &std::path::Path) -> std::io::Result<std::path::PathBuf> {
    dunce::canonicalize(path)
}

/// A relative path as git spells it, on every system.
pub fn with_slashes(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn home() -> Option<std::path::PathBuf> {
    std::env::home_dir()
}

/// Where atwz keeps what must outlive any one clone.
pub fn user_state_dir() -> Option<std::path::PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(std::path::PathBuf::from);
    let state = chosen.filter(|dir| dir.is_absolute()).or_else(|| Some(home()?.join(".local/state")))?;
    Some(state.join("atwz"))
}

//! Windows.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use windows_sys::Win32::Foundation::{self as codes, FILETIME, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_OPEN_REPARSE_POINT, FILE_SHARE_DELETE, FILE_SHARE_READ,
};
use windows_sys::Win32::System::Threading as threading;

pub const OPENER: &str = "explorer";

pub const PROGRAM_SUFFIXES: &[&str] = &[".exe", ".cmd", ".bat"];

/// A folder cannot be flushed. NTFS keeps the changes to names in order, in its log.
pub const SYNCS_FOLDERS: bool = false;

/// Lets the console take colours, and keeps our streams from the processes that we start: a client waits for a hook's to close.
pub fn prepare() {
    anstyle_query::windows::enable_ansi_colors();
    for stream in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: no memory is passed, and a handle that is not open only fails the call.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}

pub fn shell(line: &OsStr) -> Command {
    let mut shell = Command::new("cmd");
    shell.arg("/C").raw_arg(line);
    shell
}

pub fn is_program(path: &Path) -> bool {
    path.is_file()
}

/// A folder cannot be locked, so a temporary file that is named after it stands in.
pub fn handle_of(folder: &Path) -> io::Result<File> {
    let name = format!("atwz-{:08x}.lock", crc32fast::hash(folder.as_os_str().as_encoded_bytes()));
    File::options().write(true).create(true).truncate(false).open(env::temp_dir().join(name))
}

/// Scanners and indexers open each new file for a moment.
pub fn is_in_use(error: &io::Error) -> bool {
    has_code(
        error,
        &[codes::ERROR_ACCESS_DENIED, codes::ERROR_SHARING_VIOLATION, codes::ERROR_LOCK_VIOLATION],
    )
}

pub fn host_name() -> String {
    env::var("COMPUTERNAME").unwrap_or_else(|_| "windows".into())
}

pub fn terminal_width(stream: impl AsHandle) -> Option<usize> {
    terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into())
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)?;
    if file.metadata()?.is_symlink() { Err(io::Error::other("it is a link")) } else { Ok(file) }
}

/// An open that allows no writer fails while there is one.
pub fn has_writer(path: &Path) -> bool {
    let opened = File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path);
    opened.is_err_and(|error| has_code(&error, &[codes::ERROR_SHARING_VIOLATION]))
}

pub fn change_stamp(file: &Metadata) -> ([i64; 4], i64) {
    // Times are in tenths of a microsecond, from 1601.
    let (written, created) = (file.last_write_time().cast_signed(), file.creation_time().cast_signed());
    ([written, created, file.len().cast_signed(), 0], written.max(created) / 10_000_000 - 11_644_473_600)
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    same_file::is_same_file(a, b).unwrap_or(false)
}

pub fn lacks_hard_links(error: &io::Error) -> bool {
    has_code(
        error,
        &[codes::ERROR_INVALID_FUNCTION, codes::ERROR_NOT_SUPPORTED, codes::ERROR_NOT_SAME_DEVICE],
    )
}

#[derive(Clone, Copy)]
pub enum Rename {
    Exchange,
    NoReplace,
    Replace,
}

/// There is no exchange in one step. A second name keeps the displaced file, so no write to it is lost.
pub fn rename(from: &Path, to: &Path, how: Rename) -> io::Result<bool> {
    let replace = || super::disk::rename(from, to);
    let kept = from.with_added_extension("old");
    let linked = match how {
        Rename::Replace => return replace().map(|()| true),
        Rename::NoReplace => fs::hard_link(from, to).and_then(|()| super::disk::remove(from)),
        Rename::Exchange => fs::hard_link(to, &kept).and_then(|()| {
            replace().inspect_err(|_| drop(fs::remove_file(&kept)))?;
            super::disk::rename(&kept, from)
        }),
    };
    match linked {
        Err(error) if lacks_hard_links(&error) => replace().map(|()| false),
        linked => linked.map(|()| true),
    }
}

/// The disk has no such mode.
pub fn is_executable(_path: &Path) -> bool {
    false
}

pub fn is_owners_alone(_path: &Path) -> bool {
    false
}

/// A file takes its folder's access list.
pub fn make_private(_file: &File) -> io::Result<()> {
    Ok(())
}

/// A repository on Windows is taken to have one user.
pub fn user_unless_owner(_path: &Path) -> Option<u32> {
    None
}

/// The folder inherits the access rules of the one around it.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    std::fs::create_dir_all(dir)
}

pub fn is_open_to_others(_dir: &Path) -> bool {
    false
}

pub fn close_to_others(_dir: &Path) -> io::Result<()> {
    Ok(())
}

pub fn share(_path: &Path, _granted: u32) -> io::Result<()> {
    Ok(())
}

/// A read-only file could be neither replaced nor removed.
pub fn permissions(_mode: u32) -> Option<Permissions> {
    None
}

pub fn start_writeback(_file: &File) {}

pub fn flush(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub fn flush_drive(_file: &File) -> io::Result<()> {
    Ok(())
}

pub fn cannot_sync_folders(_error: &io::Error) -> bool {
    true
}

pub fn detach(command: &mut Command) {
    command.creation_flags(threading::CREATE_NO_WINDOW | threading::CREATE_NEW_PROCESS_GROUP);
}

pub fn end_group(id: u32) {
    let mut taskkill = Command::new("taskkill");
    let _ = taskkill
        .args(["/F", "/T", "/PID", &id.to_string()])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
}

/// As git does where links need a privilege: a file that holds the target.
pub fn make_link(target: &[u8], path: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(path_from_bytes(target), path).or_else(|_| fs::write(path, target))
}

/// No process can take another's place, so this one waits, and ends as the other does.
pub fn exec(command: &mut Command) -> io::Error {
    match run_in_front(command) {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Runs a command that takes over the console, and waits for it. Ctrl-C is left to the command.
pub fn run_in_front(command: &mut Command) -> io::Result<std::process::ExitStatus> {
    unsafe extern "system" fn ignore(_event: u32) -> i32 {
        1
    }
    // SAFETY: the handler lives as long as the program.
    unsafe { windows_sys::Win32::System::Console::SetConsoleCtrlHandler(Some(ignore), 1) };
    command.status()
}

pub fn give_way() {
    // SAFETY: no memory is passed.
    unsafe { threading::SetPriorityClass(threading::GetCurrentProcess(), threading::IDLE_PRIORITY_CLASS) };
}

pub fn is_alive(pid: i32) -> bool {
    match open_process(pid) {
        Ok(process) => {
            let mut code = 0;
            // SAFETY: the handle is open, and the call writes one number.
            unsafe {
                threading::GetExitCodeProcess(process.as_raw_handle(), &mut code) == 0
                    || code == codes::STILL_ACTIVE.cast_unsigned()
            }
        }
        Err(error) => has_code(&error, &[codes::ERROR_ACCESS_DENIED]),
    }
}

pub fn start_time(pid: i32) -> Option<String> {
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    let process = open_process(pid).ok()?;
    // SAFETY: the handle is open, and the call writes the four times.
    let is_known = unsafe {
        threading::GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user)
    } != 0;
    is_known.then(|| format!("{}.{}", created.dwHighDateTime, created.dwLowDateTime))
}

fn open_process(pid: i32) -> io::Result<OwnedHandle> {
    // SAFETY: no memory is passed, and a handle that the call returns is ours to close.
    unsafe {
        let handle =
            threading::OpenProcess(threading::PROCESS_QUERY_LIMITED_INFORMATION, 0, pid.cast_unsigned());
        if handle.is_null() {
            Err(io::Error::last_os_error())
        } else {
            Ok(OwnedHandle::from_raw_handle(handle))
        }
    }
}

fn has_code(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
}

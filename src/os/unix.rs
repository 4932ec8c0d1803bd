//! Linux, macOS and their kin.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// What shows a file in the program that the user has for it.
pub const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

pub const PROGRAM_SUFFIXES: &[&str] = &[""];

pub const SYNCS_FOLDERS: bool = true;

/// Sets the process up, before it does anything else.
pub fn prepare() {}

/// Runs a line as the user's shell scripts would.
pub fn shell(line: &OsStr) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(line);
    shell
}

pub fn is_program(path: &Path) -> bool {
    is_executable(path)
}

/// A file whose lock stands for a folder's.
pub fn handle_of(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Whether a file could not be replaced or removed only because another program has it open.
pub fn is_in_use(_error: &io::Error) -> bool {
    false
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// The columns of the terminal that a stream writes to, if it tells.
pub fn terminal_width(stream: impl AsFd) -> Option<usize> {
    rustix::termios::tcgetwinsize(stream).ok().map(|size| size.ws_col.into()).filter(|&width| width > 0)
}

/// A path as git writes it in a file or a listing.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Opens a file for reading. Fails on a symbolic link, and does not wait on a pipe.
pub fn open_unfollowed(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// Whether any process has this file open for writing. Linux tells that of a local file, to its owner.
#[cfg(target_os = "linux")]
pub fn has_writer(path: &Path) -> bool {
    const F_SETSIG: i32 = 10;
    const NFS_AND_SMB: [u32; 3] = [0x6969, 0xff53_4d42, 0xfe53_4d42];
    let Ok(file) = open_unfollowed(path) else { return false };
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(&file);
    // A lease for reading is refused while there is a writer, and ends when the file is closed.
    // A writer that comes meanwhile raises a signal, which must be one that is ignored.
    // SAFETY: the descriptor is open, and no memory is passed.
    let refused = unsafe {
        libc::fcntl(descriptor, F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(descriptor, libc::F_SETLEASE, libc::F_RDLCK) != 0
    };
    // Those file systems also refuse when the server has not delegated the file.
    refused
        && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
        && rustix::fs::fstatfs(&file).is_ok_and(|system| !NFS_AND_SMB.contains(&(system.f_type as u32)))
}

/// macOS tells which of the user's processes have a file open. That is rare, and only then is `lsof` asked how.
#[cfg(target_os = "macos")]
pub fn has_writer(path: &Path) -> bool {
    const PROCESSES_OF_USER: u32 = 4;
    const WITHOUT_WATCHERS: u32 = 2;
    unsafe extern "C" {
        fn proc_listpidspath(
            kind: u32,
            user: u32,
            path: *const libc::c_char,
            flags: u32,
            buffer: *mut libc::c_void,
            size: libc::c_int,
        ) -> libc::c_int;
    }
    let Ok(name) = std::ffi::CString::new(path.as_os_str().as_bytes()) else { return false };
    let (user, mut pids) = (rustix::process::geteuid().as_raw(), [0_i32; 64]);
    let size = size_of_val(&pids) as libc::c_int;
    // SAFETY: the name ends with a zero, and the call writes at most `size` bytes to the buffer.
    let written = unsafe {
        proc_listpidspath(
            PROCESSES_OF_USER,
            user,
            name.as_ptr(),
            WITHOUT_WATCHERS,
            pids.as_mut_ptr().cast(),
            size,
        )
    };
    if written <= 0 {
        return false;
    }
    // Each descriptor has a line with its access: `ar` to read, `aw` to write, `au` for both.
    let listing = Command::new("/usr/sbin/lsof").args(["-F", "a", "--"]).arg(path).output();
    listing.map_or(true, |listing| {
        listing.stdout.split(|&byte| byte == b'\n').any(|line| matches!(line, b"aw" | b"au"))
    })
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn has_writer(_path: &Path) -> bool {
    false
}

/// Numbers that differ whenever a file's content does, and the second in which it was last touched.
/// The change time among them cannot be set by `touch`.
pub fn change_stamp(file: &Metadata) -> ([i64; 4], i64) {
    let stamp = [file.ctime(), file.ctime_nsec(), file.len().cast_signed(), file.ino().cast_signed()];
    (stamp, file.ctime().max(file.mtime()))
}

/// Whether these are two names of one file.
pub fn same_file(a: &Path, b: &Path) -> bool {
    let identity = |path| fs::symlink_metadata(path).map(|file| (file.dev(), file.ino()));
    identity(b).is_ok_and(|b| identity(a).is_ok_and(|a| a == b))
}

/// Whether a hard link failed because the file system has none to give.
pub fn lacks_hard_links(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EPERM | libc::ENOTSUP | libc::ENOSYS | libc::EXDEV))
}

/// What a rename does about a file that has the new name already.
#[derive(Clone, Copy)]
pub enum Rename {
    /// That file takes the old name, in the same step.
    Exchange,
    /// The rename fails with `AlreadyExists`.
    NoReplace,
    Replace,
}

/// Returns false where the file system cannot do as asked, and a replacing rename stood in.
pub fn rename(from: &Path, to: &Path, how: Rename) -> io::Result<bool> {
    let flags = match how {
        Rename::Exchange => RenameFlags::EXCHANGE,
        Rename::NoReplace => RenameFlags::NOREPLACE,
        Rename::Replace => return fs::rename(from, to).map(|()| true),
    };
    match renameat_with(CWD, from, CWD, to, flags) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => fs::rename(from, to).map(|()| false),
        Err(errno) => Err(errno.into()),
    }
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Whether only its owner may read a file or a folder.
pub fn is_owners_alone(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| !found.is_symlink() && found.mode() & 0o077 == 0)
}

/// Closes a file to all but its owner.
pub fn make_private(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o600))
}

/// The number of the user that this process runs as, if another user owns `path`.
pub fn user_unless_owner(path: &Path) -> Option<u32> {
    let user = rustix::process::geteuid().as_raw();
    (fs::metadata(path).ok()?.uid() != user).then_some(user)
}

/// Makes a folder, and those above it, that only its owner may enter.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    dir.parent().map_or(Ok(()), fs::create_dir_all)?;
    std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700).recursive(true).create(dir)
}

/// Whether other users may enter this folder. A disk that keeps no permissions shows every file as
/// open to all, and nothing can be done about that.
pub fn is_open_to_others(dir: &Path) -> bool {
    let mode = |path: &Path| fs::metadata(path).map_or(0, |found| found.mode());
    let keeps_permissions =
        || tempfile::tempfile_in(dir).and_then(|file| file.metadata()).is_ok_and(|it| it.mode() & 0o111 == 0);
    mode(dir) & 0o011 != 0 && keeps_permissions()
}

pub fn close_to_others(dir: &Path) -> io::Result<()> {
    fs::set_permissions(dir, Permissions::from_mode(0o700))
}

/// Opens a file or folder to other users. `granted` is the mode that a writable file would get.
pub fn share(path: &Path, granted: u32) -> io::Result<()> {
    let file = fs::metadata(path)?;
    let (readable, writable) = (granted & 0o444, granted & 0o222);
    let added = match file.permissions().readonly() {
        // A folder is searchable by its readers, and passes its group on.
        _ if file.is_dir() => readable | writable | readable >> 2 | 0o2000,
        true => readable,
        false => readable | writable,
    };
    fs::set_permissions(path, Permissions::from_mode(file.mode() | added))
}

pub fn permissions(mode: u32) -> Option<Permissions> {
    Some(Permissions::from_mode(mode))
}

/// Starts a file on its way to the disk, without waiting. A failure surfaces in [`flush`].
pub fn start_writeback(_file: &File) {
    // SAFETY: the descriptor is open, and no memory is passed.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(_file), 0, 0, libc::SYNC_FILE_RANGE_WRITE)
    };
}

/// Hands a file to the drive. It is durable after [`flush_drive`].
pub fn flush(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

/// On macOS only `sync_all` empties the drive's cache. That is slow, and once serves all files.
pub fn flush_drive(file: &File) -> io::Result<()> {
    match cfg!(target_vendor = "apple").then(|| file.sync_all()) {
        // Some file systems, such as SMB, have no full sync. The plain one is all that they offer.
        Some(Err(error))
            if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::EINVAL | libc::ENOTTY)) =>
        {
            Ok(())
        }
        synced => synced.unwrap_or(Ok(())),
    }
}

/// Some network and shared file systems cannot sync a folder, and git never asks them to.
pub fn cannot_sync_folders(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOTSUP))
}

/// Gives a command a session of its own: it has no terminal, and outlives its parent's process group.
pub fn detach(command: &mut Command) {
    // SAFETY: it is a bare system call, which is all that may run between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Ends a process that was [detached](detach), and those that it started. They get to clear their locks away.
pub fn end_group(id: u32) {
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::TERM);
    }
}

/// Makes a symbolic link, whose target is as git stores it.
pub fn make_link(target: &[u8], path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(path_from_bytes(target), path)
}

/// Runs a command in this process's place. Returns only if it could not be started.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Runs a command that takes over the terminal, and waits for it. Ctrl-C is left to the command.
pub fn run_in_front(command: &mut Command) -> io::Result<std::process::ExitStatus> {
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call. With it, whoever ends this process ends the command too.
    unsafe {
        command.pre_exec(|| {
            Ok(rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::HUP))?)
        });
    }
    let mut child = command.spawn()?;
    // SAFETY: no handler of ours is installed, and the former ones are put back.
    let former =
        [libc::SIGINT, libc::SIGQUIT].map(|signal| (signal, unsafe { libc::signal(signal, libc::SIG_IGN) }));
    let status = child.wait();
    for (signal, handler) in former {
        // SAFETY: as above.
        unsafe { libc::signal(signal, handler) };
    }
    status
}

/// Lets any other work go before this process's. Where it may not, nothing changes.
pub fn give_way() {
    let _ = rustix::process::nice(19);
}

/// Whether a process has this number, and has not ended.
pub fn is_alive(pid: i32) -> bool {
    Pid::from_raw(pid.max(0)).is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH))
        && !status(pid).is_some_and(|(is_zombie, _)| is_zombie)
}

/// Tells a process from a later one with the same number.
pub fn start_time(pid: i32) -> Option<String> {
    status(pid).map(|(_, started)| started)
}

/// Whether a process has ended and is only waiting to be reaped, and when it started.
#[cfg(not(target_os = "macos"))]
fn status(pid: i32) -> Option<(bool, String)> {
    // The fields are those of proc_pid_stat(5). The second is the program's name, which may hold anything.
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some((fields.next()? == "Z", fields.nth(18)?.to_owned()))
}

#[cfg(target_os = "macos")]
fn status(pid: i32) -> Option<(bool, String)> {
    let size = size_of::<libc::proc_bsdinfo>() as i32;
    // SAFETY: the structure is all numbers, and the call writes at most `size` bytes to it.
    let (written, info) = unsafe {
        let mut info: libc::proc_bsdinfo = std::mem::zeroed();
        (libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size), info)
    };
    (written == size).then(|| {
        (info.pbi_status == libc::SZOMB, format!("{}.{}", info.pbi_start_tvsec, info.pbi_start_tvusec))
    })
}

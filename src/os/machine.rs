//! What tells machines, boots and process namespaces apart, where the system has a word for them.

use std::{env, fs};

/// The same for as long as the system is installed, whatever the host is called.
pub fn id() -> Option<String> {
    #[cfg(target_os = "macos")]
    {
        let (mut id, wait) = ([0u8; 16], libc::timespec { tv_sec: 1, tv_nsec: 0 });
        // SAFETY: the call writes 16 bytes.
        (unsafe { libc::gethostuuid(id.as_mut_ptr(), &wait) } == 0)
            .then(|| format!("{:032x}", u128::from_be_bytes(id)))
    }
    #[cfg(not(target_os = "macos"))]
    ["/etc/machine-id", "/var/lib/dbus/machine-id"].into_iter().find_map(line)
}

/// Changes whenever the system starts.
pub fn boot() -> Option<String> {
    #[cfg(target_os = "macos")]
    {
        let (mut id, mut length, name) = ([0u8; 64], 64, c"kern.bootsessionuuid".as_ptr());
        // SAFETY: the call writes at most `length` bytes, and sets nothing.
        let status =
            unsafe { libc::sysctlbyname(name, id.as_mut_ptr().cast(), &mut length, std::ptr::null_mut(), 0) };
        (status == 0).then(|| String::from_utf8_lossy(&id).trim_end_matches('\0').to_owned())
    }
    #[cfg(not(target_os = "macos"))]
    line("/proc/sys/kernel/random/boot_id")
}

/// The namespace that gives process numbers their meaning here. Only Linux has more than one.
pub fn pid_namespace() -> Option<String> {
    if !cfg!(target_os = "linux") {
        return Some(String::new());
    }
    Some(fs::read_link("/proc/self/ns/pid").ok()?.to_string_lossy().into_owned())
}

/// Whether an agent client has shut this process off from the machine's others.
pub fn is_sandboxed() -> bool {
    cfg!(target_os = "linux")
        && (env::var_os("SANDBOX_RUNTIME").is_some() || line("/proc/1/comm").is_some_and(|it| it == "bwrap"))
}

fn line(file: &str) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim().to_owned()).filter(|line| !line.is_empty())
}

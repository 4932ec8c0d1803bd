//! Names that every disk can hold. They are asked of what is being made, and never of what a zone has.

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::ZonePath;
use crate::error::refuse;

/// Windows takes these for devices, in any folder and with any extension.
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];

/// Why Windows cannot hold a file or a folder of this name, if it cannot.
pub fn fault(name: &str) -> Option<String> {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_lowercase();
    let is_digit = |rest: &str| matches!(rest.parse(), Ok('0'..='9' | '¹' | '²' | '³'));
    let is_numbered = NUMBERED_DEVICES.iter().filter_map(|device| stem.strip_prefix(device)).any(is_digit);
    if is_numbered || DEVICES.contains(&stem.as_str()) {
        Some(format!("Windows keeps `{stem}` for a device"))
    } else if name.ends_with(['.', ' ']) {
        Some("Windows drops a dot or a space at the end of a name".into())
    } else {
        let forbidden = name.chars().find(|&c| r#"<>:"|?*"#.contains(c));
        forbidden.map(|c| format!("Windows allows no `{c}` in a name"))
    }
}

/// Refuses a new file whose path Windows could not check out.
///
/// The folders for which `exists` holds are on the branch already, and are let be.
pub fn check(path: &ZonePath, exists: impl Fn(&ZonePath) -> bool) -> Result<()> {
    for part in path.ancestors() {
        if let Some(fault) = fault(part.file_name())
            && !exists(&part)
        {
            return Err(refuse(
                format!("{path} could not be checked out everywhere: {fault}"),
                format!("give `{}` another name", part.file_name()),
            ));
        }
    }
    Ok(())
}

/// Equal for two names that some disk would take for one.
///
/// Lower case alone would not do: `Σ` has two small forms, and `ß` is `SS` in capitals.
pub fn key(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfd()
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .nfd()
        .collect()
}

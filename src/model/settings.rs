//! `atwz.yaml`: the format version and the team's settings.

use anyhow::{Result, anyhow};

use super::{Place, ZonePath};
use crate::error::refuse;

const MEGABYTE: u64 = 1_000_000;

/// The file arrives from other machines, so it never holds a command or a remote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub format: u32,
    /// In bytes.
    pub max_file_size: u64,
    /// The idle gate asks for a checkpoint once the last one is this old.
    pub checkpoint_minutes: u32,
    pub recorder: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { format: Self::FORMAT, max_file_size: 10 * MEGABYTE, checkpoint_minutes: 15, recorder: true }
    }
}

impl Settings {
    /// The version of the format that this release writes.
    pub const FORMAT: u32 = 1;

    pub fn path() -> ZonePath {
        ZonePath::root().join(Place::SETTINGS)
    }

    /// Reads the top-level `key: value` lines that it knows, and refuses a newer format.
    pub fn parse(file: &str) -> Result<Self> {
        let mut settings = Self { format: 0, ..Self::default() };
        let mut fault = None;
        for (index, line) in file.lines().enumerate() {
            let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once(':')) else {
                continue;
            };
            let (key, value) =
                (key.trim_end().to_lowercase(), value.trim().trim_matches(['\'', '"']).to_lowercase());
            if let Err(expected) = settings.set(&key, &value) {
                fault.get_or_insert_with(|| {
                    refuse(
                        format!("atwz.yaml, line {}: {key} is {value:?}", index + 1),
                        format!("make it {expected}, then run `atwz save`"),
                    )
                });
            }
        }
        // A later format may give a key another meaning, so the version is judged first.
        match (settings.format, fault) {
            (format, _) if format > Self::FORMAT => Err(refuse(
                format!(
                    "atwz.yaml says format {format}, which is newer than this atwz reads ({})",
                    Self::FORMAT
                ),
                "upgrade atwz; nothing was changed",
            )),
            (_, Some(fault)) => Err(fault),
            (0, None) => Err(refuse(
                "atwz.yaml does not give its format",
                "add the line `format: 1`, then run `atwz save`",
            )),
            _ => Ok(settings),
        }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let number = || value.parse::<u32>().map_err(|_| anyhow!("a whole number"));
        match key {
            "format" => self.format = number()?,
            "max_file_mb" => self.max_file_size = u64::from(number()?.max(1)) * MEGABYTE,
            "checkpoint_minutes" => self.checkpoint_minutes = number()?,
            "recorder" => {
                self.recorder = match value {
                    "true" | "on" | "yes" => true,
                    "false" | "off" | "no" => false,
                    _ => return Err(anyhow!("true or false")),
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The file of a new zone.
    pub fn template() -> String {
        let Self { format, max_file_size, checkpoint_minutes, recorder } = Self::default();
        let megabytes = max_file_size / MEGABYTE;
        format!(
            "format: {format}\nmax_file_mb: {megabytes}\ncheckpoint_minutes: {checkpoint_minutes}\nrecorder: {recorder}\n"
        )
    }
}

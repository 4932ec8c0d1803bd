//! `atwz.yaml`: the format version and the team's settings.

use anyhow::{Result, anyhow};

use super::{PathKind, ZonePath};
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
    pub const FORMAT: u32 = 3;

    pub fn path() -> ZonePath {
        ZonePath::root().join(PathKind::SETTINGS)
    }

    /// Reads the top-level `key: value` lines that it knows.
    pub fn parse(file: &str) -> Result<Self> {
        Self::refuse_newer(file)?;
        let mut settings = Self { format: 0, ..Self::default() };
        for (line, key, value) in fields(file) {
            settings.set(&key, &value).map_err(|expected| {
                refuse(format!("atwz.yaml, line {line}: {key} is {value:?}"), format!("make it {expected}"))
            })?;
        }
        if settings.format == 0 {
            return Err(refuse("atwz.yaml does not give its format", "add the line `format: 1`"));
        }
        Ok(settings)
    }

    /// Refuses a zone that a later release wrote, in which any file may mean something else.
    pub fn refuse_newer(file: &str) -> Result<()> {
        let formats = fields(file).filter(|(_, key, _)| key == "format");
        match formats
            .map(|(_, _, value)| value)
            .find(|value| value.parse().is_ok_and(|format: f64| format > Self::FORMAT.into()))
        {
            None => Ok(()),
            Some(format) => Err(refuse(
                format!(
                    "atwz.yaml says format {format}, which is newer than this atwz reads (format {})",
                    Self::FORMAT
                ),
                "upgrade atwz",
            )),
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

/// Each field's line number, key and value, in lower case.
fn fields(file: &str) -> impl Iterator<Item = (usize, String, String)> {
    file.lines().zip(1..).filter_map(|(line, number)| {
        let (key, value) = line.split('#').next()?.split_once(':')?;
        Some((number, key.trim_end().to_lowercase(), value.trim().trim_matches(['\'', '"']).to_lowercase()))
    })
}

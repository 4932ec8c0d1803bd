//! `atwz.yaml`: the format version and the team's settings.

use anyhow::{Error, Result, anyhow};

use super::{PathKind, ZonePath};
use crate::error::refuse;

const MEGABYTE: u64 = 1_000_000;

const KEYS: &[&str] = &["format", "max_file_mb", "checkpoint_minutes", "recorder"];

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

    /// Reads a file that is about to be stored. Every line must be understood.
    pub fn parse(file: &str) -> Result<Self> {
        Self::refuse_newer(file)?;
        let (settings, faults) = Self::read(file);
        faults.into_iter().next().map_or(Ok(settings), Err)
    }

    /// What can be understood of a file, and what is wrong with the rest. The format is 0 if it is not given.
    pub fn read(file: &str) -> (Self, Vec<Error>) {
        let (mut settings, mut faults) = (Self { format: 0, ..Self::default() }, Vec::new());
        for (line, key, value) in fields(file) {
            if !KEYS.contains(&key.as_str()) {
                let hint = format!("write one of {} as `name: value`, or remove the line", KEYS.join(", "));
                faults.push(refuse(format!("atwz.yaml, line {line}: there is no setting {key:?}"), hint));
            } else if let Err(expected) = settings.set(&key, &value) {
                faults.push(refuse(
                    format!("atwz.yaml, line {line}: {key} is {value:?}"),
                    format!("make it {expected}"),
                ));
            }
        }
        if settings.format == 0 {
            faults.push(refuse("atwz.yaml does not give its format", "add the line `format: 1`"));
        }
        (settings, faults)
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
                // Whoever changed this line to something unreadable most likely wanted it off.
                self.recorder = false;
                self.recorder = on_or_off(value)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The line that gives today's format. It is all that the record's file holds.
    pub fn format_line() -> String {
        format!("format: {}\n", Self::FORMAT)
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

fn on_or_off(value: &str) -> Result<bool> {
    match value {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err(anyhow!("true or false")),
    }
}

/// The number, key and value of each line that says anything, in lower case. People also type `key = value`.
fn fields(file: &str) -> impl Iterator<Item = (usize, String, String)> {
    let bare = |text: &str| text.trim().trim_matches(['\'', '"']).to_lowercase();
    file.lines().zip(1..).filter_map(move |(line, number)| {
        let line = line.split('#').next()?.trim();
        if matches!(line, "" | "---" | "...") {
            return None;
        }
        let (key, value) = line.split_once([':', '=']).unwrap_or((line, ""));
        Some((number, bare(key).replace(['-', ' '], "_"), bare(value)))
    })
}

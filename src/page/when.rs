//! Times, as the caller reads them.

use chrono::Local;

use crate::format::{Time, When, text};

/// `2027-02-03 09:15`, in the reader's time zone.
pub fn minute(time: Time) -> String {
    time.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string()
}

pub fn label(when: &When) -> String {
    match when {
        When::Time(time) => minute(*time),
        When::Commit(digits) => text::abbreviate(digits).to_owned(),
    }
}

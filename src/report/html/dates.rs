//! How the page writes dates: with their year, unless that is the year in which the period ends.

use chrono::{Datelike, NaiveDate};
use maud::{Markup, html};

use crate::format::{Time, time};
use crate::report::Report;

#[derive(Clone, Copy)]
pub struct Dates {
    year: i32,
}

impl Dates {
    pub fn of(report: &Report) -> Self {
        Self { year: report.end.year() }
    }

    /// The day in a `format` that has no year.
    pub fn day(self, day: NaiveDate, format: &str) -> String {
        let year = if day.year() == self.year { String::new() } else { format!(" {}", day.year()) };
        format!("{}{year}", day.format(format))
    }

    /// `3 Feb, 09:15`.
    pub fn minute(self, at: Time) -> String {
        format!("{}, {}", self.day(at.date_naive(), "%-d %b"), at.format("%H:%M"))
    }

    pub fn moment(self, at: Time) -> Markup {
        html! { time datetime=(time::stamp(at)) title=(at.format("%Y-%m-%d %H:%M %:z")) { (self.minute(at)) } }
    }
}

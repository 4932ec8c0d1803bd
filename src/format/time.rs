//! Times as atwz writes them, and as people and models type them.

use anyhow::Result;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Utc};
use interim::{Dialect, Interval};

use crate::error::refuse;

pub type Time = DateTime<FixedOffset>;

/// No spelling of a time is longer, so longer text is not worth trying.
const LONGEST: usize = 64;
/// No word in one has more letters, and interim panics at a longer word after an hour.
const LONGEST_WORD: usize = 15;

/// `2027-02-03T09:15:00Z`: the form in which atwz stores a time to the second.
pub fn stamp(time: Time) -> String {
    time.to_utc().format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// `2027-02-03 09:15Z`: a time for a model to read, the same on every machine.
pub fn minute(time: Time) -> String {
    time.to_utc().format("%Y-%m-%d %H:%MZ").to_string()
}

/// How long ago, in its largest unit: `40s`, `12m`, `5h`, `3d`.
pub fn age(then: Time, now: Time) -> String {
    match (now - then).num_seconds().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3_600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3_600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// Reads a date, with or without a time. One that names no zone is in `local`.
pub fn parse(text: &str, local: FixedOffset) -> Option<Time> {
    parse_in(text, &local, Edge::Start)
}

/// Reads a time that atwz stored, or that someone typed in its place.
pub fn parse_utc(text: &str) -> Option<Time> {
    parse_in(text, &Utc, Edge::Start)
}

/// Reads a day. `03/02/2027` could be either of two, and is not read; `13/02/2027` is.
///
/// These are chrono's formats: interim would guess at such a day, and reads only English.
pub fn parse_day(text: &str) -> Option<NaiveDate> {
    const FORMATS: [&str; 12] = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y%m%d",
        "%Y年%m月%d日",
        "%Y년 %m월 %d일",
        "%d %B %Y",
        "%B %d, %Y",
        "%B %d %Y",
        "%d-%b-%Y",
        "%d.%m.%Y",
        "%A, %B %d, %Y",
    ];
    let read = |format: &str| {
        let day = NaiveDate::parse_from_str(text.trim(), format).ok()?;
        (1970..=9999).contains(&chrono::Datelike::year(&day)).then_some(day)
    };
    let either = |day_first: &str, month_first: &str| match (read(day_first), read(month_first)) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one.or(other),
    };
    FORMATS
        .into_iter()
        .find_map(read)
        .or_else(|| either("%d/%m/%Y", "%m/%d/%Y"))
        .or_else(|| either("%d-%m-%Y", "%m-%d-%Y"))
}

fn parse_clock(text: &str) -> Option<NaiveTime> {
    const FORMATS: [&str; 5] = ["%H:%M:%S%.f", "%H:%M", "%I:%M %p", "%I:%M:%S %p", "%H%M"];
    FORMATS.iter().find_map(|format| NaiveTime::parse_from_str(text.trim(), format).ok())
}

fn parse_naive(text: &str, edge: Edge) -> Option<NaiveDateTime> {
    let split = |(at, _): (usize, &str)| {
        let clock = parse_clock(&text[at + 1..])?;
        Some(parse_day(text[..at].trim_end_matches(','))?.and_time(clock))
    };
    let with_clock = text.match_indices([' ', 'T', 't', '_']).find_map(split);
    with_clock.or_else(|| edge.of(parse_day(text)?))
}

fn parse_in(text: &str, local: &impl TimeZone, edge: Edge) -> Option<Time> {
    let text = text.trim();
    if text.len() > LONGEST {
        return None;
    }
    if let Ok(time) = Time::parse_from_rfc3339(text).or_else(|_| Time::parse_from_rfc2822(text)) {
        return Some(time);
    }
    if let Some(naive) = parse_naive(text, edge) {
        return localize(naive, local);
    }
    if let Some(rest) = ["Z", "z", "UTC", "GMT"].iter().find_map(|zone| text.strip_suffix(zone)) {
        return localize(parse_naive(rest.trim_end(), edge)?, &Utc);
    }
    let (rest, offset) = text.split_at(text.rfind(['+', '-'])?);
    localize(parse_naive(rest.trim_end(), edge)?, &offset.parse::<FixedOffset>().ok()?)
}

/// A clock time that daylight saving skipped means the hour after it.
fn localize(naive: NaiveDateTime, zone: &impl TimeZone) -> Option<Time> {
    let read = |naive| zone.from_local_datetime(&naive).earliest();
    let time = read(naive).or_else(|| read(naive.checked_add_signed(TimeDelta::hours(1))?))?;
    Some(time.fixed_offset())
}

/// Which end of a bare day is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Start,
    End,
}

impl Edge {
    fn of(self, day: NaiveDate) -> Option<NaiveDateTime> {
        match self {
            Self::Start => day.and_hms_opt(0, 0, 0),
            Self::End => day.and_hms_opt(23, 59, 59),
        }
    }
}

/// A point in the zone's history.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum When {
    /// Seven or more hex digits of a commit's id, in lower case.
    Commit(String),
    Time(Time),
}

impl When {
    /// Reads a commit, a date, a time, `yesterday`, `last friday` or `3d`. Days are those of `now`'s zone.
    pub fn parse<Zone: TimeZone>(text: &str, edge: Edge, now: &DateTime<Zone>) -> Result<Self> {
        let word = text.trim().to_lowercase();
        if (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            // Eight digits that spell a recent day are one: a commit can be given at another length.
            if word.len() != 8 || !word.starts_with("20") || parse_day(&word).is_none() {
                return Ok(Self::Commit(word));
            }
        }
        let (zone, today) = (now.timezone(), now.date_naive());
        let time = match word.as_str() {
            "now" => Some(now.fixed_offset()),
            _ if word.split(|c: char| !c.is_ascii_alphabetic()).any(|it| it.len() > LONGEST_WORD) => None,
            _ if ["today", "yesterday"].contains(&&*word) || word.starts_with("last ") => {
                let then = interim::parse_date_string(&word, now.fixed_offset(), Dialect::Uk).ok();
                let has_clock = word.contains(|c: char| c.is_ascii_digit());
                let local = then.and_then(|then| {
                    if has_clock { Some(then.naive_local()) } else { edge.of(then.date_naive()) }
                });
                local.and_then(|local| localize(local, &zone))
            }
            _ => parse_in(text, &zone, edge)
                .or_else(|| now.fixed_offset().checked_sub_signed(span(&word)?))
                .or_else(|| {
                    let clock = if text.contains(':') { parse_clock(text) } else { None };
                    localize(today.and_time(clock?), &zone)
                }),
        };
        time.map(Self::Time).ok_or_else(|| {
            refuse(
                format!("cannot tell when {:?} is", super::text::cut(text, LONGEST)),
                "give a date as 2027-02-03, a time as \"2027-02-03 09:15\", `yesterday`, an age such as 3d or 2h, or a commit",
            )
        })
    }
}

/// `3d`, `90m`, `2 weeks ago`. interim is asked for the unit alone, as it reads no more than four digits.
fn span(text: &str) -> Option<TimeDelta> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit = match interim::parse_duration(&format!("1{}", unit.trim_end_matches("ago"))).ok()? {
        Interval::Seconds(seconds) => TimeDelta::seconds(seconds.into()),
        Interval::Days(days) => TimeDelta::days(days.into()),
        Interval::Months(months) => TimeDelta::days(i64::from(months) * 365 / 12),
    };
    unit.checked_mul(number.parse().ok()?)
}

/// The time in UTC that is so many seconds after 1970.
pub fn of_seconds(seconds: i64) -> Time {
    chrono::DateTime::from_timestamp(seconds, 0).unwrap_or_default().fixed_offset()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn when(text: &str, edge: Edge) -> String {
        let now = Time::parse_from_rfc3339("2027-02-10T08:00:00+09:00").unwrap();
        match When::parse(text, edge, &now) {
            Ok(When::Time(time)) => stamp(time),
            Ok(When::Commit(id)) => id,
            Err(_) => "refused".into(),
        }
    }

    #[test]
    fn a_bare_day_is_local_and_has_two_ends() {
        assert_eq!(when("2027-02-03", Edge::Start), "2027-02-02T15:00:00Z");
        assert_eq!(when("2027-02-03", Edge::End), "2027-02-03T14:59:59Z");
        assert_eq!(when("Yesterday", Edge::Start), "2027-02-08T15:00:00Z");
        assert_eq!(when("last friday", Edge::End), "2027-02-05T14:59:59Z");
    }

    #[test]
    fn ages_clock_times_and_commits_are_told_apart() {
        assert_eq!(when("3d", Edge::End), "2027-02-06T23:00:00Z");
        assert_eq!(when("86400 seconds ago", Edge::End), "2027-02-08T23:00:00Z");
        assert_eq!(when("07:30", Edge::End), "2027-02-09T22:30:00Z");
        assert_eq!(when("123456D", Edge::End), "123456d");
        assert_eq!(when("99999999999999999w", Edge::End), "refused");
    }

    #[test]
    fn a_long_word_after_an_hour_is_refused() {
        for text in ["last friday 3 inthelateafternoon", "2 days ago 9 InTheEarlyMorning"] {
            assert_eq!(when(text, Edge::End), "refused");
        }
    }

    #[test]
    fn other_spellings_of_a_time_read_alike() {
        for text in [
            "2027-02-13 09:15",
            "2027/2/13 9:15",
            "13 Feb 2027 09:15",
            "February 13, 2027, 9:15 AM",
            "13/02/2027 09:15",
            "2027-02-13T09:15Z",
            "2027-02-13 18:15 +09:00",
            "2027年2月13日 09:15",
            "20270213_0915",
            "2027-02-13 09:15:00 UTC",
        ] {
            assert_eq!(parse_utc(text).map(stamp).as_deref(), Some("2027-02-13T09:15:00Z"), "{text}");
        }
    }

    #[test]
    fn a_day_that_could_be_two_is_not_guessed() {
        assert_eq!(parse_day("03/02/2027"), None);
    }
}

//! A count of the records of a transcript that its reader did not understand.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::format::text;

/// These bound what a card holds. Further kinds are counted together.
const MOST_KINDS: usize = 8;
const LONGEST_KIND: usize = 60;

/// How many there were of each kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnknownRecords(BTreeMap<String, usize>);

impl UnknownRecords {
    /// `kind` is the name of the record's type, and none of its content.
    pub fn add(&mut self, kind: &str) {
        self.add_many(kind, 1);
    }

    pub fn add_all(&mut self, other: &Self) {
        for (kind, count) in &other.0 {
            self.add_many(kind, *count);
        }
    }

    fn add_many(&mut self, kind: &str, count: usize) {
        let mut kind = text::cut(&text::one_line(kind), LONGEST_KIND);
        if kind.is_empty() || (self.0.len() >= MOST_KINDS && !self.0.contains_key(&kind)) {
            kind = "other".into();
        }
        let total = self.0.entry(kind).or_default();
        *total = total.saturating_add(count);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// As in `3 records (hologram, not JSON)`.
impl fmt::Display for UnknownRecords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.0.values().fold(0, |total: usize, count| total.saturating_add(*count));
        write!(f, "{} ({})", text::count(total, "record"), text::some_of(&Vec::from_iter(self.0.keys()), 4))
    }
}

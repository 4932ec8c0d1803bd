//! One version of a record's file from two. The order of the two does not matter, and a version
//! that has all of the other's comes back unchanged, so two machines soon have nothing to send.

use std::collections::HashSet;

use anyhow::Result;

use crate::format::journal::{self, Card, Entry, Forgotten};
use crate::format::{PathKind, SessionFile, ZonePath, text};
use crate::store::Snapshot;

pub fn file(path: &ZonePath, one: &[u8], other: &[u8]) -> Vec<u8> {
    let (first, second) = (text::decode(one.min(other)), text::decode(one.max(other)));
    let merged = match PathKind::of(path) {
        PathKind::Session(_, SessionFile::Journal) => page(&first, &second),
        PathKind::Session(_, SessionFile::Card) => {
            let card =
                [&first, &second].into_iter().filter_map(|file| Card::parse(file)).reduce(Card::merged);
            card.and_then(|card| card.render().ok()).unwrap_or_else(|| second.into_owned())
        }
        PathKind::Forgotten => Forgotten::parse(&first).with(&Forgotten::parse(&second)).render(),
        _ if revision(&first) > revision(&second) => first.into_owned(),
        _ => second.into_owned(),
    };
    merged.into_bytes()
}

/// Merges another copy's version of a file into the record.
pub fn take_in(record: &mut Snapshot, path: &ZonePath, theirs: Vec<u8>) -> Result<()> {
    let merged = match record.read(path)? {
        Some(ours) => file(path, &ours, &theirs),
        None => theirs,
    };
    record.put_clean(path, merged)
}

fn page(first: &str, second: &str) -> String {
    let entries = [first, second].map(journal::entries);
    let [of_first, of_second]: [HashSet<String>; 2] =
        entries.each_ref().map(|all| all.iter().map(Entry::id).collect());
    if of_first.is_subset(&of_second) {
        second.to_owned()
    } else if of_second.is_subset(&of_first) {
        first.to_owned()
    } else {
        journal::page_of(entries.concat())
    }
}

/// That of a pin, or of a worktree's state.
fn revision(file: &str) -> Option<u64> {
    serde_json::from_str::<serde_json::Value>(file).ok()?["revision"].as_u64()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page_with(orders: &[i64]) -> String {
        let entry = |order| {
            format!(
                "### 2027-02-03T09:00:00Z — turn\n- User: {order}\n<!-- atwz {{\"order\":{order},\"session\":\"s\"}} -->\n\n"
            )
        };
        orders.iter().map(entry).collect()
    }

    #[test]
    fn pages_unite_whichever_comes_first_and_then_stay_as_they_are() {
        let path = ZonePath::parse("sessions/2027-02/s/journal/2027-02/03.md").unwrap();
        let (one, other, both) = (page_with(&[1, 3]), page_with(&[1, 2]), page_with(&[1, 2, 3]));
        for (first, second) in [(&one, &other), (&other, &one), (&both, &one), (&other, &both)] {
            assert_eq!(file(&path, first.as_bytes(), second.as_bytes()), both.as_bytes());
        }
    }
}

//! Signs that a reader has missed part of a session, in the words that `import` and `doctor` both use.

use std::collections::BTreeMap;

use super::client::Clients;
use crate::format::journal::{Card, UnknownRecords};
use crate::format::{SessionDir, text};

const MOST_NAMED: usize = 5;

/// One sentence for each kind of gap that these sessions have.
pub fn of<'a>(cards: impl IntoIterator<Item = &'a Card>, clients: Clients) -> Vec<String> {
    let (mut unprompted, mut puzzling, mut unknown) = (Vec::new(), Vec::new(), UnknownRecords::default());
    let mut newest: BTreeMap<&str, &str> = BTreeMap::new();
    for card in cards {
        let name = SessionDir::shorten(&card.id);
        if card.unprompted {
            unprompted.push(name);
        }
        if !card.unknown_records.is_empty() {
            puzzling.push(name);
            unknown.add_all(&card.unknown_records);
        }
        if let Some(version) = &card.version {
            let known = newest.entry(&card.client).or_insert(version);
            if numbers(version) > numbers(known) {
                *known = version;
            }
        }
    }

    let mut gaps = Vec::new();
    if !unprompted.is_empty() {
        gaps.push(format!("work and no prompt was found in {}", sessions(&unprompted)));
    }
    if !puzzling.is_empty() {
        gaps.push(format!("atwz did not understand {unknown} in {}", sessions(&puzzling)));
    }
    for client in clients.0 {
        let known = client.newest_known_version();
        if let Some(version) = newest.get(client.name())
            && numbers(version) > numbers(known)
        {
            gaps.push(format!(
                "{} {version} is newer than {known}, the last that atwz knows",
                client.title()
            ));
        }
    }
    gaps
}

fn sessions(names: &[&str]) -> String {
    format!("{}: {}", text::count(names.len(), "session"), text::some_of(names, MOST_NAMED))
}

/// The first three numbers of a version such as `v2.1.358-beta`.
fn numbers(version: &str) -> Vec<u64> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).take(3).collect()
}

//! Three-way merge of ordered items that have an identity: sections, fields, rows, members.

use std::collections::HashMap;
use std::hash::Hash;

use super::sides::Sides;

/// Merges item by item, and calls `both_changed` for an item that each side changed its own way.
///
/// An edit beats a deletion. The order is the winner's. An item that only the other side has
/// follows its predecessor there: the winner is the later writer, so its own additions come last.
pub fn merge<T: PartialEq + Clone, K: Hash + Eq + Clone>(
    sides: Sides<&[T]>,
    key: impl Fn(&T) -> K,
    mut both_changed: impl FnMut(Sides<&T>) -> T,
) -> Vec<T> {
    let base: HashMap<_, _> = identify(sides.base.unwrap_or_default(), &key).collect();
    let winner: Vec<_> = identify(sides.winner, &key).collect();
    let position: HashMap<_, _> = winner.iter().map(|(id, _)| id).zip(0..).collect();

    let mut counterparts = vec![None; winner.len()];
    let mut arrivals = vec![Vec::new(); winner.len() + 1];
    let mut slot = 0;
    for (id, item) in identify(sides.other, &key) {
        if let Some(&index) = position.get(&id) {
            counterparts[index] = Some(item);
            slot = index + 1;
        } else if base.get(&id) != Some(&item) {
            arrivals[slot].push(item.clone());
        }
    }

    let mut merged = Vec::new();
    for (index, (id, item)) in winner.iter().enumerate() {
        merged.append(&mut arrivals[index]);
        let base = base.get(id).copied();
        match counterparts[index] {
            Some(other) => {
                let winner = *item;
                let sides = Sides { base, winner, other };
                merged.push(sides.undisputed().cloned().unwrap_or_else(|| both_changed(sides)));
            }
            None if base == Some(item) => {}
            None => merged.push((*item).clone()),
        }
    }
    merged.append(&mut arrivals[winner.len()]);
    merged
}

/// Pairs each item with its key and the number of earlier items that have the same key.
pub fn identify<T, K: Hash + Eq + Clone>(
    items: &[T],
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = ((K, usize), &T)> {
    let mut seen = HashMap::new();
    items.iter().map(move |item| {
        let key = key(item);
        let count = seen.entry(key.clone()).or_insert(0);
        *count += 1;
        ((key, *count - 1), item)
    })
}

/// Cuts text before each line that `opens` a block. The blocks add up to the text.
pub fn blocks(text: &str, mut opens: impl FnMut(&str) -> bool) -> Vec<&str> {
    let mut blocks = Vec::new();
    let (mut start, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        if opens(line) && start < end {
            blocks.push(&text[start..end]);
            start = end;
        }
        end += line.len();
    }
    if start < end {
        blocks.push(&text[start..end]);
    }
    blocks
}

/// Merges texts that are cut into [`blocks`], each known by the `key` of its text.
pub fn merge_blocks<K: Hash + Eq + Clone>(
    sides: Sides<&str>,
    opens: impl Fn(&str) -> bool,
    key: impl Fn(&str) -> K,
    mut both_changed: impl FnMut(Sides<&str>) -> String,
) -> String {
    let cut = sides.map(|text| Block::all_in(text, &opens));
    let merged = merge(
        cut.as_ref().map(Vec::as_slice),
        |block| key(&block.text),
        |blocks| Block {
            gap: blocks.winner.gap,
            text: both_changed(blocks.map(|block| block.text.as_str())),
        },
    );
    merged.iter().flat_map(|block| [block.gap, &block.text]).collect()
}

/// A block and the blank lines above it, which come and go with its neighbours and are no edit.
#[derive(Clone)]
struct Block<'a> {
    gap: &'a str,
    text: String,
}

impl<'a> Block<'a> {
    fn all_in(text: &'a str, opens: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut all = Vec::new();
        let mut gap = "";
        for block in blocks(text, opens) {
            let words = block.trim_end().len();
            let end = block[words..].find('\n').map_or(block.len(), |at| words + at + 1);
            all.push(Self { gap, text: block[..end].to_owned() });
            gap = &block[end..];
        }
        all
    }
}

impl PartialEq for Block<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

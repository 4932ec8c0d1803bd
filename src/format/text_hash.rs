//! A salted hash by which a forgotten text is known again, though the text itself is stored nowhere.

use std::fmt;
use std::ops::Range;

use sha2::{Digest, Sha256};

/// Texts are compared with each run of white space as one space, so a line break hides none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextHash {
    salt: u64,
    /// In bytes.
    length: usize,
    /// Sixteen bits of a rolling hash, which spare nearly every place the real one.
    hint: u16,
    digest: u128,
}

impl TextHash {
    pub fn new(text: &str, salt: u64) -> Self {
        let (bytes, _) = squeezed(text.as_bytes());
        let bytes = bytes.trim_ascii();
        let rolling = bytes.iter().fold(0, |hash, &byte| rolled(hash, byte, salt));
        Self { salt, length: bytes.len(), hint: hint(rolling), digest: digest(salt, bytes) }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split_whitespace().map(|word| u128::from_str_radix(word, 16).ok());
        let mut next = || numbers.next().flatten();
        let (salt, length) =
            (next()?.try_into().ok()?, next()?.try_into().ok().filter(|length| *length > 0)?);
        Some(Self { salt, length, hint: next()?.try_into().ok()?, digest: next()? })
    }

    /// Where `content` holds any of the texts.
    pub fn find_all<'h>(hashes: impl IntoIterator<Item = &'h Self>, content: &[u8]) -> Vec<Range<usize>> {
        let mut hashes = hashes.into_iter().peekable();
        if hashes.peek().is_none() {
            return Vec::new();
        }
        let (bytes, places) = squeezed(content);
        let found = hashes.flat_map(|hash| hash.find(&bytes));
        found.map(|span| places[span.start]..places[span.end - 1] + 1).collect()
    }

    fn find(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let weight_of_first = (0..self.length).fold(1_u64, |weight, _| weight.wrapping_mul(self.salt | 1));
        let (mut rolling, mut found) = (0, Vec::new());
        for (at, &byte) in bytes.iter().enumerate() {
            if let Some(leaving) = at.checked_sub(self.length) {
                rolling = u64::wrapping_sub(rolling, weight_of_first.wrapping_mul(bytes[leaving].into()));
            }
            rolling = rolled(rolling, byte, self.salt);
            if let Some(start) = (at + 1).checked_sub(self.length)
                && hint(rolling) == self.hint
                && digest(self.salt, &bytes[start..=at]) == self.digest
            {
                found.push(start..at + 1);
            }
        }
        found
    }
}

impl fmt::Display for TextHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x} {:x} {:x} {:x}", self.salt, self.length, self.hint, self.digest)
    }
}

fn rolled(hash: u64, byte: u8, salt: u64) -> u64 {
    hash.wrapping_add(byte.into()).wrapping_mul(salt | 1)
}

fn hint(rolling: u64) -> u16 {
    (rolling >> 48) as u16
}

fn digest(salt: u64, bytes: &[u8]) -> u128 {
    let digest = Sha256::new().chain_update(salt.to_be_bytes()).chain_update(bytes).finalize();
    digest.first_chunk().copied().map_or(0, u128::from_be_bytes)
}

/// The bytes with one space for each run of white space and of a journal's `⏎`, and where each came from.
fn squeezed(content: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut bytes, mut places) = (Vec::with_capacity(content.len()), Vec::with_capacity(content.len()));
    let mut at = 0;
    while let Some(&byte) = content.get(at) {
        let is_break = content[at..].starts_with("⏎".as_bytes());
        let byte = if is_break || byte.is_ascii_whitespace() { b' ' } else { byte };
        if byte != b' ' || bytes.last() != Some(&b' ') {
            bytes.push(byte);
            places.push(at);
        }
        at += if is_break { "⏎".len() } else { 1 };
    }
    (bytes, places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_by_its_hash_across_line_breaks_and_nowhere_else() {
        let hash =
            TextHash::parse(&TextHash::new(" Ann earns  90k\n", 0x9e37_79b9_7f4a_7c15).to_string()).unwrap();
        let content = "Ann earns 90k. Ann earns 80k. So: Ann ⏎ earns\r\n90k";
        let found = TextHash::find_all([&hash], content.as_bytes());
        let found: Vec<&str> = found.into_iter().map(|span| &content[span]).collect();
        assert_eq!(found, ["Ann earns 90k", "Ann ⏎ earns\r\n90k"]);
    }
}

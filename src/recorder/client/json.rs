//! The JSON that clients write, in hook payloads and in transcripts.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// How many items and members a [`BoundedValue`] keeps, in all.
const MOST_VALUES: usize = 100_000;
/// It keeps this many members of its outermost objects in any case, down to this depth.
const SURE_MEMBERS: usize = 100;
const SURE_DEPTH: usize = 2;

static ESCAPES: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\\u"));

/// The text of `json` as serde_json takes it, with U+FFFD for each broken character.
///
/// The clients are JavaScript programs. One that shortens a text may cut between the halves of an emoji, and
/// then writes the half that is left as `\ud83d`. serde_json would refuse the whole record for that.
pub fn well_formed(json: &[u8]) -> Cow<'_, str> {
    let mut text = str::from_utf8(json).map_or_else(|_| String::from_utf8_lossy(json), Cow::Borrowed);
    let escape_at = |text: &str, at| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(distance) = ESCAPES.find(&text.as_bytes()[at..]) {
        at += distance;
        let is_escaped = text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        match (escape_at(&text, at), escape_at(&text, at + 6)) {
            _ if is_escaped => {}
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => text.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    text
}

/// The text of a value, or none if it is absent or of another type.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list, or none if it is absent or of another type.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A `Value` whose long lists and objects have been cut short. Texts are whole.
///
/// What is so long is a tool's data, which nothing here reads, and which could take 50 times its size.
#[derive(Default)]
pub struct BoundedValue(pub Value);

impl<'de> Deserialize<'de> for BoundedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut room = MOST_VALUES;
        Budget { room: &mut room, depth: 0 }.deserialize(deserializer).map(Self)
    }
}

/// Reads one value at this depth, and takes what it keeps out of `room`.
struct Budget<'a> {
    room: &'a mut usize,
    depth: usize,
}

impl Budget<'_> {
    fn for_child(&mut self) -> Budget<'_> {
        *self.room = self.room.saturating_sub(1);
        Budget { room: self.room, depth: self.depth + 1 }
    }
}

impl<'de> DeserializeSeed<'de> for Budget<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Budget<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while *self.room > 0 {
            match list.next_element_seed(self.for_child())? {
                Some(item) => items.push(item),
                None => return Ok(items.into()),
            }
        }
        IgnoredAny.visit_seq(list).map(|_| items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while *self.room > 0 || (self.depth < SURE_DEPTH && members.len() < SURE_MEMBERS) {
            let Some(key) = object.next_key()? else { return Ok(members.into()) };
            members.insert(key, object.next_value_seed(self.for_child())?);
        }
        IgnoredAny.visit_map(object).map(|_| members.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_does_not_spoil_a_record() {
        let json = well_formed(br#"["a\ud83d", "\ude00b", "\ud83d\ude00", "\\ud83d", "\\\ud83d"]"#);
        let texts: Vec<String> = serde_json::from_str(&json).unwrap();
        assert_eq!(texts, ["a\u{fffd}", "\u{fffd}b", "😀", "\\ud83d", "\\\u{fffd}"]);
    }

    #[test]
    fn what_follows_a_long_list_is_still_read() {
        let json = format!(
            r#"{{"input": {{"rows": [{}1], "path": "a"}}, "id": "b"}}"#,
            "1,".repeat(2 * MOST_VALUES)
        );
        let BoundedValue(value) = serde_json::from_str(&json).unwrap();
        assert!(items(&value["input"]["rows"]).count() < MOST_VALUES);
        assert_eq!((text(&value["input"]["path"]), text(&value["id"])), ("a", "b"));
    }
}
